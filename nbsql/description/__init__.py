"""What a model has learnt, for people to read."""

from nbsql.description.summary import Description, describe
from nbsql.description.tables import ModelTables

__all__ = ["Description", "ModelTables", "describe"]
