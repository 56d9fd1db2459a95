"""The same models on Apache Spark: executors run nbsql's SQL in DuckDB, over Arrow batches."""

from importlib.util import find_spec

from nbsql.errors import DependencyError

for _package in ("pyspark", "pyarrow", "pandas"):
    if not find_spec(_package):
        raise DependencyError(f"nbsql.spark needs {_package}: pip install 'nbsql[spark]'")

from nbsql.spark.api import fit, predict, predict_proba, update  # noqa: E402
from nbsql.spark.cluster import session  # noqa: E402

__all__ = ["fit", "predict", "predict_proba", "session", "update"]
