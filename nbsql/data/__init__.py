"""What the stages hand to each other: readings of columns, examples, classes and statistics."""

from nbsql.data.classes import Classes, Priors, label_type, read_label
from nbsql.data.examples import Examples
from nbsql.data.reading import Reading, Variable
from nbsql.data.statistics import Statistics

__all__ = [
    "Classes",
    "Examples",
    "Priors",
    "Reading",
    "Statistics",
    "Variable",
    "label_type",
    "read_label",
]
