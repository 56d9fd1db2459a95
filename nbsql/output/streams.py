"""A query's rows on standard output, or on any other text stream."""

import os
import shutil
from collections.abc import Callable, Collection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from nbsql.errors import OptionError, OutputError
from nbsql.output.files import copy_to
from nbsql.output.terminal import table_text
from nbsql.sql import Session, Sql


def write_stream(
    session: Session,
    query: Sql,
    stream: IO[str],
    format: str,
    *,
    generated: Collection[str] = (),
    ready: Callable[[], None] = lambda: None,
) -> None:
    """Write as "csv", "json" or "table". Nothing is written unless the whole query succeeds.

    `ready` is called once it has, before the first byte.
    """
    if format not in ("csv", "json", "table"):
        raise OptionError(f"The format must be 'csv', 'json' or 'table', not {format!r}.")
    try:
        if format == "table":
            width = shutil.get_terminal_size().columns if stream.isatty() else None
            encoding = getattr(stream, "encoding", None) or "utf-8"
            text = table_text(session, query, width)
            ready()
            stream.write(text.encode(encoding, "replace").decode(encoding))
        else:
            # DuckDB's writer is the fast one, but given /dev/stdout it truncates a `>>` file.
            with TemporaryDirectory(prefix="nbsql-") as folder:
                spool = Path(folder, "rows")
                copy_to(session, query, spool, format, generated)
                ready()
                _send(spool, stream)
        stream.flush()
    except BrokenPipeError:
        # The reader has all it wants, as `head` does. Python's flush at exit must not complain.
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), stream.fileno())
    except OSError as error:
        raise OutputError(f"The output cannot be written: {error.strerror or error}.") from error


def _send(spool: Path, stream: IO[str]) -> None:
    if binary := getattr(stream, "buffer", None):  # Data is UTF-8, whatever the locale.
        stream.flush()
        with spool.open("rb") as data:
            shutil.copyfileobj(data, binary)
    else:
        with spool.open(encoding="utf-8", newline="") as text:
            shutil.copyfileobj(text, stream)
