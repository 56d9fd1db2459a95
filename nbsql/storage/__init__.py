"""A model as tables and macros in its own schema."""

from nbsql.storage.home import Home, model_names
from nbsql.storage.record import Event, Record, read_record
from nbsql.storage.writing import drop_model, save, stored_scorer

__all__ = [
    "Event",
    "Home",
    "Record",
    "drop_model",
    "model_names",
    "read_record",
    "save",
    "stored_scorer",
]
