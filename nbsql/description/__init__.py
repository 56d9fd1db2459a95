"""What a model has learnt, for people to read."""

from nbsql.description.privacy import MIN_ROWS
from nbsql.description.summary import Description, describe, importance

__all__ = ["MIN_ROWS", "Description", "describe", "importance"]
