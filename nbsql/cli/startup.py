"""The SQL of --init, which may hold secrets: it is never traced, and no message quotes it."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from nbsql.errors import DatabaseError, SourceError

_STRING = re.compile(r"'((?:[^']|'')*)'|\$(\w*)\$(.*?)\$\2\$", re.DOTALL)
_PASSWORD = re.compile(
    r"""(?i)(?:password|passwd|pwd)[\s=]+['"]*([^\s'";&)]+)|://[^:/\s]*:(\S+)@"""
)
_SHORTEST_SECRET = 4


class Startup:
    """One file's statements, to be run on a command's first connection."""

    def __init__(self, name: str = "", script: str = "") -> None:
        self._name, self._script = name, script
        self.is_due = bool(script)

    @classmethod
    def read(cls, name: str) -> "Startup":
        try:
            return cls(name, Path(name).read_text(encoding="utf-8-sig"))
        except UnicodeDecodeError:
            raise SourceError(f"{name} is not UTF-8 text. --init takes a file of SQL.") from None

    def run(self, con: Any) -> None:
        import duckdb

        self.is_due, place = False, self._name
        try:
            for number, statement in enumerate(con.extract_statements(self._script), 1):
                place = f"Statement {number} of {self._name}"
                con.execute(statement).fetchall()
        except duckdb.InterruptException:
            raise
        except duckdb.Error as error:
            raise DatabaseError(f"{place} failed. {self._reason(error)}") from None
        try:
            con.begin().rollback()
        except duckdb.TransactionException:  # Whatever the command wrote would never be committed.
            raise DatabaseError(f"{self._name} leaves a transaction open. Add COMMIT.") from None

    def censored(self, message: str) -> str:
        """A later failure may quote a connection string too."""
        strings = [
            plain.replace("''", "'") or raw for plain, _, raw in _STRING.findall(self._script)
        ]
        passwords = map("".join, _PASSWORD.findall(self._script))
        return _hidden(message, [*passwords, *(s for s in strings if len(s) >= _SHORTEST_SECRET)])

    def _reason(self, error: Exception) -> str:
        """DuckDB may quote any piece of a statement, so every word of the file is hidden."""
        kind, colon, reason = re.split(r"\n+LINE \d+:", str(error))[0].partition(": ")
        words = set(re.findall(r"\w+", self._script.lower()))
        return (
            kind
            + colon
            + re.sub(r"\w+", lambda w: "***" if w[0].lower() in words else w[0], reason)
        )


def _hidden(message: str, secrets: Iterable[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        message = message.replace(secret, "***")
    return message
