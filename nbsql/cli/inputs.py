"""A command's arguments as rows."""

import glob
import logging
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbsql.cli.framework import Given
from nbsql.data import read_label
from nbsql.errors import DataError
from nbsql.model import Model
from nbsql.sources import File, Source, open_source
from nbsql.sources.opening import names_file
from nbsql.sql import Column, Session, Sql, Template, find_column, literal

_sql = Template("cli/rows")
_log = logging.getLogger("nbsql")


def as_source(text: str, reading: Given) -> Any:
    """What the library takes: with the flags for reading, if it is a file."""
    if not reading:
        return text
    if names_file(text):
        return File(text, **reading)
    _log.warning("%r is no file, so the flags for reading files do not apply to it.", text)
    return text


def files_of(text: str) -> list[Path]:
    """The files on disk that a source names, which no output may replace."""
    return [Path(text), *map(Path, glob.glob(text, recursive=True))] if names_file(text) else []  # noqa: PTH207


def database_for(sources: Iterable[str], store: Given) -> str | None:
    """The --db file, if it is there and any of the sources may be in it."""
    is_wanted = not all(map(names_file, sources))
    return store["db"] if is_wanted and Path(store["db"]).expanduser().exists() else None


def rows_to_score(
    session: Session,
    model: Model,
    source: str | Mapping[str, str],
    reading: Given,
    verbatim: bool,
    labelled: bool = False,
) -> Source:
    """A source read by the model's types, or the one row that --set gives."""
    if not isinstance(source, str):
        return _one_row(model, source)
    expected = [*model.plan.columns, *([model.plan.target] if labelled else [])]
    return open_source(session, as_source(source, reading), expected, verbatim=verbatim)


def first_rows(rows: Source, count: int) -> Source:
    return replace(rows, relation=_sql.first(rows.relation, count), position=None)


def lacks_label(rows: Source, target: Column) -> Sql:
    """True in the rows that `fit` counts as unlabelled."""
    given = find_column(rows.columns, target.name, "target")
    return _sql.is_null(read_label(target, rows.value(given), given))


def unlabelled(session: Session, rows: Source, target: Column) -> Source:
    relation = _sql.where(rows.relation, lacks_label(rows, target))
    if not session.value(_sql.any_row(relation)):
        raise DataError(
            f"Every row has a value in {target.name!r}, so there is nothing to fill in. Name a "
            "second source to classify, or if a mark such as ? means no label, give --missing '?'."
        )
    return replace(rows, relation=relation, position=None)


def _one_row(model: Model, values: Mapping[str, str]) -> Source:
    """Only the given columns are in the row; the others add nothing."""
    given = model.by_training_name(values)
    parsed = {
        column.name: _sql.as_family(literal(given.get(column.name) or None), column.family)
        for column in model.plan.columns
    }
    columns = tuple(Column(name, "VARCHAR") for name in {**given, **parsed})
    return Source(
        _sql.one_row(given), columns, parsed=parsed, absent=frozenset(parsed).difference(given)
    )
