"""The `auto` method: which features to count, and how far to trust each."""

from nbsql.tuning.survey import find_group
from nbsql.tuning.tuner import tune

__all__ = ["find_group", "tune"]
