"""Where results go, and in what format."""

import json
import math
import sys
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from nbsql.cli.console import console, sql_for
from nbsql.output import write_file, write_stream, write_table
from nbsql.output.files import file_format
from nbsql.sql import Session, Sql, Template
from nbsql.wording import spelt

_sql = Template("cli/rows")
_relations = Template("sql/relations")


@dataclass(frozen=True)
class Report:
    """A small result, in its three forms."""

    text: Callable[[], str]
    document: Any
    """For JSON."""
    header: Sequence[str]
    records: Iterable[Sequence[Any]]
    """For CSV."""


@dataclass(frozen=True)
class Destination:
    """The flags --format, -o, --into and --overwrite."""

    format: str | None = None
    output: str | None = None
    into: str | None = None
    overwrite: bool = False

    def __post_init__(self) -> None:
        if self.output == "-":
            object.__setattr__(self, "output", None)
        if self.into is not None and (self.output is not None or self.format):
            raise click.UsageError("--into writes a table, so leave out -o and --format.")
        if self.output is not None and self.format not in (None, self.shape):
            raise click.UsageError(f"The name {self.output} does not go with that --format.")

    @property
    def shape(self) -> str:
        """A file's or stream's format, or "database"."""
        if self.into is not None:
            return "database"
        if self.output is not None:
            return file_format(self.output)
        return self.format or ("table" if sys.stdout.isatty() else "csv")

    @property
    def is_text(self) -> bool:
        """Whether cells have no types: then nothing can nest, and text can pass as it came."""
        return self.shape in ("csv", "tsv", "table")

    def write(
        self, session: Session, query: Sql, generated: Collection[str], inputs: Iterable[Path] = ()
    ) -> None:
        """`generated` names the columns whose text is nbsql's, and `inputs` the files read."""
        if self.into is not None:
            write_table(session, query, self.into, overwrite=self.overwrite)
            console.tell(f"Wrote the table {self.into}.")
        elif self.output is not None:
            write_file(
                session,
                query,
                self.output,
                overwrite=self.overwrite,
                inputs=inputs,
                generated=generated,
            )
            console.tell(f"Wrote {self.output}.")
        else:
            ready = console.end_progress
            write_stream(session, query, sys.stdout, self.shape, generated=generated, ready=ready)

    def write_relation(
        self, con: Any, relation: Any, generated: Collection[str], inputs: Iterable[Path]
    ) -> None:
        with Session(con) as session:
            self.write(session, _relations.everything(session.expose(relation)), generated, inputs)

    def show(self, con: Any, report: Report) -> None:
        if self.shape == "table":
            print_text(report.text())
        elif self.shape == "json":
            print_text(json.dumps(_plain(report.document), indent=2, ensure_ascii=False).encode())
        else:
            cells = [[spelt(cell) for cell in record] for record in report.records]
            columns = {name: [row[n] for row in cells] for n, name in enumerate(report.header)}
            self.write(Session(con), _sql.from_columns(columns), report.header)


def print_text(text: str | bytes) -> None:
    console.end_progress()
    if isinstance(text, str):
        encoding = sys.stdout.encoding or "utf-8"
        text = text.encode(encoding, "replace").decode(encoding)
    click.echo(text)


def print_sql(sql: str) -> None:
    """To standard output: exactly as it is in a pipe, and harmless on a terminal."""
    print_text(sql_for(sys.stdout, sql))


def _plain(value: Any) -> Any:
    """With only what JSON has: no NaN, no infinity and no dates."""
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {spelt(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, str | int | None) else str(value)
