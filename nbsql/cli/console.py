"""Standard error: warnings, summaries, traced SQL and, on a terminal, progress."""

import logging
import os
import sys
import textwrap
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, TextIO

import click

from nbsql.wording import printable

if TYPE_CHECKING:
    from rich.live import Live
    from rich.table import Table

PATIENCE = 2.0
"""Seconds of silence before progress is shown."""

_BAR = 20
_log, _trace = logging.getLogger("nbsql"), logging.getLogger("nbsql.sql")


class Console(logging.Handler):
    """Hears the library's log. Its lock keeps messages apart from the start of progress."""

    def __init__(self) -> None:
        super().__init__()
        self._reset(show_sql=False, quiet=False)

    def _reset(self, show_sql: bool, quiet: bool) -> None:
        self.con: Any = None
        """The connection whose running query is measured."""
        self.tells, self._shows_sql = not quiet, show_sql
        self._step, self._started = "Working", time.monotonic()
        self._warned: set[str] = set()
        self._timer = threading.Timer(PATIENCE, self._start_progress)
        self._live: Live | None = None

    @property
    def step(self) -> str:
        """What is being done: the text of the progress line, and a heading in traced SQL."""
        return self._step

    @step.setter
    def step(self, text: str) -> None:
        self._step = printable(text)
        if self._shows_sql:
            self._say(self._step)

    @property
    def shows_progress(self) -> bool:
        return sys.stderr.isatty() and self.tells and not _is_dumb()

    @contextmanager
    def listening(self, show_sql: bool = False, quiet: bool = False) -> Iterator[None]:
        """For the length of one command."""
        self._reset(show_sql, quiet)
        _log.addHandler(self)
        _log.setLevel(logging.INFO)
        _trace.setLevel(logging.DEBUG if show_sql else logging.NOTSET)
        try:
            if self.shows_progress:
                self._timer.start()
            yield
        finally:
            self.end_progress()
            _log.removeHandler(self)
            for logger in (_log, _trace):
                logger.setLevel(logging.NOTSET)

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if record.name == _trace.name:
            self._write(sql_for(sys.stderr, message + "\n"))
        elif record.levelno < logging.WARNING:
            self.step = message
        elif message not in self._warned:
            self._warned.add(message)
            self._say(f"{styled('Warning:', fg='yellow')} {printable(message)}")

    def tell(self, text: str) -> None:
        """Say what was done."""
        if self.tells:
            self._say(text)

    def end_progress(self) -> None:
        """Call before writing results, which may land on the same terminal."""
        self._timer.cancel()
        if self._timer.is_alive():
            self._timer.join()
        if self._live:
            self._live.stop()
            self._live = None

    def _say(self, text: str) -> None:
        """Among traced statements, words are comments, so that the whole is still SQL."""
        self._write(textwrap.indent(text, "-- ") if self._shows_sql else text)

    def _write(self, text: str | bytes) -> None:
        with self.lock:  # type: ignore[union-attr]
            if self._live and isinstance(text, str):
                from rich.segment import Segment, Segments

                self._live.console.print(Segments([Segment(text + "\n")]), crop=False)
            else:
                click.echo(text, err=True)

    def _start_progress(self) -> None:
        from rich.console import Console as Screen
        from rich.live import Live

        with self.lock:  # type: ignore[union-attr]
            self._live = Live(
                console=Screen(stderr=True),
                get_renderable=self._progress,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start(refresh=True)
            self._live.console.show_cursor()  # Else a killed process leaves it hidden.

    def _progress(self) -> "Table":
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        percent = -1.0
        with suppress(Exception):  # No connection is open, or it is closing.
            percent = self.con.query_progress()
        seconds = time.monotonic() - self._started
        words = Text(f"{seconds:3.0f} s  {self._step}", no_wrap=True, overflow="crop")
        measure = (ProgressBar(completed=percent, width=_BAR), f"{percent:.0f}%")
        line = Table.grid(padding=(0, 2))
        line.add_row(words, *(measure if percent > 0 else ()))
        return line


def sql_for(stream: TextIO, sql: str) -> str | bytes:
    """What `click.echo` should be given: harmless text for a terminal, exact UTF-8 for a pipe."""
    if stream.isatty():
        return "\n".join(map(printable, sql.split("\n")))
    return sql.encode(errors="backslashreplace")  # From text, click would strip escape codes.


def styled(text: str, **style: Any) -> str:
    """In colour, which `click.echo` removes again in a pipe."""
    return text if os.environ.get("NO_COLOR") or _is_dumb() else click.style(text, **style)


def _is_dumb() -> bool:
    return os.environ.get("TERM") in ("dumb", "unknown")


console = Console()
