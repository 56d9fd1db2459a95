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
    from nbsql.api import cross_validate, drop, fit, load, models
    from nbsql.kinds import (
        Bernoulli,
        Binned,
        Categorical,
        Complement,
        Gaussian,
        KernelDensity,
        Multinomial,
        Poisson,
        Text,
    )
    from nbsql.model import Model
    from nbsql.portable import import_model
    from nbsql.sources import File

__all__ = [
    "Bernoulli",
    "Binned",
    "Categorical",
    "ColumnError",
    "Complement",
    "ConflictError",
    "DataError",
    "DatabaseError",
    "DependencyError",
    "File",
    "Gaussian",
    "KernelDensity",
    "LimitError",
    "Model",
    "ModelError",
    "ModelExistsError",
    "ModelNotFoundError",
    "Multinomial",
    "NbsqlError",
    "OptionError",
    "OutputError",
    "Poisson",
    "SourceError",
    "Text",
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
    if name in ("sklearn", "spark"):
        return import_module(f"nbsql.{name}")
    if name in __all__:
        for module in ("sources", "kinds", "api", "portable"):
            if found := getattr(import_module(f"nbsql.{module}"), name, None):
                return found
    raise AttributeError(f"module 'nbsql' has no attribute {name!r}")
