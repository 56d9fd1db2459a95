"""What a cell means: a number, a time or a gap. Files, tables and macros all ask here."""

from nbsql.cells.parsing import as_number, as_time

__all__ = ["as_number", "as_time"]
