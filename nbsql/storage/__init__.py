"""A model as tables and macros in its own schema."""

from nbsql.storage.metadata import Event, Metadata
from nbsql.storage.schema import ModelSchema, model_names
from nbsql.storage.stored import ModelHandle, StoredModel, stored_model

__all__ = [
    "Event",
    "Metadata",
    "ModelHandle",
    "ModelSchema",
    "StoredModel",
    "model_names",
    "stored_model",
]
