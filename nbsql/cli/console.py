"""Standard error: warnings, summaries, traced SQL and, on a terminal, progress."""

import logging
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import click

PATIENCE = 2.0
"""Seconds of silence before progress is shown."""

_REDRAW = 0.1
_BAR = 20
_ERASE_LINE = "\r\x1b[K"
_log, _trace = logging.getLogger("nbsql"), logging.getLogger("nbsql.sql")


class Console(logging.Handler):
    """Hears the library's log. Its lock keeps messages and the progress line apart."""

    def __init__(self) -> None:
        super().__init__()
        self._reset(quiet=False)

    def _reset(self, quiet: bool) -> None:
        self.step = "Working"
        self.con: Any = None
        """The connection whose running query is measured."""
        self._quiet, self._drawn = quiet, False
        self._warned: set[str] = set()
        self._done = threading.Event()
        self._drawer = threading.Thread(target=self._draw_progress, daemon=True)

    @property
    def shows_progress(self) -> bool:
        return sys.stderr.isatty() and not self._quiet and os.environ.get("TERM") != "dumb"

    @property
    def tells(self) -> bool:
        return not self._quiet

    @contextmanager
    def listening(self, show_sql: bool = False, quiet: bool = False) -> Iterator[None]:
        """For the length of one command."""
        self._reset(quiet)
        _log.addHandler(self)
        _log.setLevel(logging.INFO)
        _trace.setLevel(logging.DEBUG if show_sql else logging.NOTSET)
        if self.shows_progress:
            self._drawer.start()
        try:
            yield
        finally:
            self.end_progress()
            _log.removeHandler(self)
            for logger in (_log, _trace):
                logger.setLevel(logging.NOTSET)

    def emit(self, record: logging.LogRecord) -> None:
        from nbsql.output.terminal import printable

        message = record.getMessage()
        if record.name == _trace.name:
            self._write(message + "\n")
        elif record.levelno < logging.WARNING:
            self.step = message
        elif message not in self._warned:
            self._warned.add(message)
            self._write(f"{styled('Warning:', fg='yellow')} {printable(message)}")

    def tell(self, text: str) -> None:
        """Say what was done."""
        if self.tells:
            self._write(text)

    def end_progress(self) -> None:
        """Call before writing results, which may land on the same terminal."""
        self._done.set()
        if self._drawer.is_alive():
            self._drawer.join()
        self._erase()

    def _write(self, text: str) -> None:
        with self.lock:  # type: ignore[union-attr]
            self._erase()
            click.echo(text, err=True)

    def _erase(self) -> None:
        if self._drawn:
            self._drawn = False
            click.echo(_ERASE_LINE, err=True, nl=False)

    def _draw_progress(self) -> None:
        started = time.monotonic()
        self._done.wait(PATIENCE)
        while not self._done.wait(_REDRAW):
            line = self._progress_line(time.monotonic() - started)
            with self.lock:  # type: ignore[union-attr]
                self._drawn = True
                click.echo(_ERASE_LINE + line, err=True, nl=False)

    def _progress_line(self, seconds: float) -> str:
        from nbsql.output.terminal import printable, shortened

        percent = -1.0
        with suppress(Exception):  # No connection is open, or it is closing.
            percent = self.con.query_progress()
        line = f"{seconds:3.0f} s  {printable(self.step)}"
        if percent > 0:
            line += f"  {'█' * round(percent / 100 * _BAR):░<{_BAR}} {percent:.0f}%"
        return shortened(line, (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1)


def styled(text: str, **style: Any) -> str:
    """In colour, which `click.echo` removes again in a pipe."""
    return text if os.environ.get("NO_COLOR") else click.style(text, **style)


console = Console()
