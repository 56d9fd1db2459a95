"""What the stages hand to each other: casts of columns, rows, classes and statistics."""

from nbsql.data.casts import Cast, Variable
from nbsql.data.classes import Classes, Priors, label_type, read_label
from nbsql.data.rows import WeightedRows
from nbsql.data.statistics import Statistics

__all__ = [
    "Cast",
    "Classes",
    "Priors",
    "Statistics",
    "Variable",
    "WeightedRows",
    "label_type",
    "read_label",
]
