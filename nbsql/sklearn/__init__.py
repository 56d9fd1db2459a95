"""nbsql as a scikit-learn estimator."""

from importlib.util import find_spec

from nbsql.errors import DependencyError

if not (find_spec("sklearn") and find_spec("pyarrow")):
    raise DependencyError(
        "nbsql.sklearn needs scikit-learn and pyarrow: pip install 'nbsql[sklearn]'"
    )

from nbsql.sklearn.estimator import NaiveBayesClassifier

__all__ = ["NaiveBayesClassifier"]
