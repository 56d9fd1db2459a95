"""Ctrl-C, passed on to DuckDB's threads."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any


@contextmanager
def interruptible(con: Any) -> Iterator[None]:
    """If the program's own handler of SIGINT raises, stop the running query at once.

    Catching its exception would be too late: DuckDB first waits for its threads to finish.
    """
    earlier = signal.getsignal(signal.SIGINT)
    if not callable(earlier) or threading.current_thread() is not threading.main_thread():
        yield
        return

    def stop(number: int, frame: FrameType | None) -> None:
        try:
            earlier(number, frame)
        except BaseException:
            con.interrupt()
            raise

    try:
        signal.signal(signal.SIGINT, stop)
        yield
    finally:
        if signal.getsignal(signal.SIGINT) is stop:  # A handler may have put another in its place.
            signal.signal(signal.SIGINT, earlier)
