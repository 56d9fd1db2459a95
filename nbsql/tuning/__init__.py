"""The `auto` method: which features to count, and how far to trust each."""

from nbsql.tuning.tuner import tune

__all__ = ["tune"]
