"""A model outside its database: as a file of data, or as a standalone SQL script."""

from nbsql.portable.files import export_model, from_bytes, import_model, to_bytes

__all__ = ["export_model", "from_bytes", "import_model", "to_bytes"]
