"""What a model has learnt, for people to read."""

from nbsql.description.importance import importance_query
from nbsql.description.privacy import MIN_ROWS
from nbsql.description.summary import Description, describe
from nbsql.description.tables import ModelTables

__all__ = ["MIN_ROWS", "Description", "ModelTables", "describe", "importance_query"]
