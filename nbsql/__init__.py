"""Naive Bayes that lives in the database."""

import logging
from importlib import import_module
from typing import TYPE_CHECKING, Any

from nbsql.errors import (
    ColumnError,
    ConflictError,
    DatabaseError,
    DataError,
    DependencyError,
    LimitError,
    ModelError,
    ModelExistsError,
    ModelNotFoundError,
    NbsqlError,
    OptionError,
    OutputError,
    SourceError,
)

if TYPE_CHECKING:
    from nbsql.api import compare, cross_predict, cross_validate, drop, fit, load, models
    from nbsql.description import Description
    from nbsql.kinds import (
        Bernoulli,
        Binned,
        Categorical,
        Complement,
        Gaussian,
        KernelDensity,
        Kind,
        Multinomial,
        Poisson,
        Text,
    )
    from nbsql.learning.comparison import Comparison
    from nbsql.learning.cross_validation import CrossValidation
    from nbsql.model import Model
    from nbsql.portable import import_model
    from nbsql.scoring.curve import Cutoff
    from nbsql.scoring.evaluation import Evaluation
    from nbsql.scoring.single import Prediction
    from nbsql.sources import File
    from nbsql.storage import Metadata

__all__ = [
    "Bernoulli",
    "Binned",
    "Categorical",
    "ColumnError",
    "Comparison",
    "Complement",
    "ConflictError",
    "CrossValidation",
    "Cutoff",
    "DataError",
    "DatabaseError",
    "DependencyError",
    "Description",
    "Evaluation",
    "File",
    "Gaussian",
    "KernelDensity",
    "Kind",
    "LimitError",
    "Metadata",
    "Model",
    "ModelError",
    "ModelExistsError",
    "ModelNotFoundError",
    "Multinomial",
    "NbsqlError",
    "OptionError",
    "OutputError",
    "Poisson",
    "Prediction",
    "SourceError",
    "Text",
    "compare",
    "cross_predict",
    "cross_validate",
    "drop",
    "fit",
    "import_model",
    "load",
    "models",
]

logging.getLogger("nbsql").addHandler(logging.NullHandler())


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `nbsql --help` does not wait for DuckDB.
    if name in ("sklearn", "spark", "portable", "report", "sources"):
        return import_module(f"nbsql.{name}")
    if name in __all__:
        for module in ("sources", "kinds", "api", "model", "portable"):
            if found := getattr(import_module(f"nbsql.{module}"), name, None):
                return found
    raise AttributeError(f"module 'nbsql' has no attribute {name!r}")
