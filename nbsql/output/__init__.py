"""Results written to files, tables and streams: whole or not at all."""

from nbsql.output.files import write_file
from nbsql.output.replacing import replacing
from nbsql.output.streams import write_stream
from nbsql.output.tables import write_table

__all__ = ["replacing", "write_file", "write_stream", "write_table"]
