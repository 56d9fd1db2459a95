"""Rows of text become a source with types: survey the cells, choose readings, apply them."""

import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from nbsql.errors import DatabaseError, DataError, SourceError
from nbsql.sources.file import File
from nbsql.sources.readings import Purpose, Readings
from nbsql.sources.source import Source
from nbsql.sources.survey import Cells, open_questions, survey
from nbsql.sql import Session, Sql, Template

_sql = Template("sources/relations")
_log = logging.getLogger("nbsql")

# Above this many bytes, types come from the first rows and are checked as the rest is read.
FULL_SURVEY_LIMIT = 50_000_000
_SAMPLE_CELLS = 100_000


@dataclass(frozen=True)
class TextRows:
    relation: Sql
    names: Sequence[str]
    untyped: Sequence[str]
    """The columns that are text only for want of a type."""
    size: int
    usual_decimal: str | None


class UnreadableError(SourceError):
    """DuckDB refused a file's contents."""


@contextmanager
def refusals(options: File) -> Iterator[None]:
    try:
        yield
    except (DatabaseError, DataError) as error:
        # DuckDB's advice names options of its own, which the user cannot give here.
        cause = re.split(r"\n\s*(Possible|Try) ", str(error))[0]
        raise UnreadableError(f"{options} cannot be read. {cause}") from error


def typed(session: Session, rows: TextRows, options: File, purpose: Purpose) -> Source:
    with refusals(options):
        columns, complete = _surveyed(session, rows, options)
    _warn_of_totals(columns, options)
    readings = Readings(
        columns, options, purpose, complete=complete, usual_decimal=rows.usual_decimal
    )
    parsed, doubts = {}, {}
    for name in rows.untyped:
        is_expected = readings.trained_as(name) is not None
        if purpose.verbatim and not is_expected:
            continue
        try:
            if reading := readings.reading(name):
                parsed[name] = reading
        except DataError as doubt:
            if is_expected:
                raise
            doubts[name] = str(doubt)
    relation = rows.relation
    if parsed and not purpose.verbatim:
        relation, parsed = _sql.converted(relation, rows.names, parsed), {}
    with refusals(options):
        described = tuple(session.columns(_sql.everything(relation)))
    return Source(relation, described, parsed=parsed, costly=True, doubts=doubts)


def _surveyed(session: Session, rows: TextRows, options: File) -> tuple[dict[str, Cells], bool]:
    """What the columns hold, and whether every row was seen."""
    limit = max(1000, _SAMPLE_CELLS // len(rows.untyped))
    columns = survey(session, rows.relation, rows.untyped, options, limit)
    if columns[rows.untyped[0]].rows < limit:
        return columns, True
    is_large = rows.size > FULL_SURVEY_LIMIT and not options.scan_all
    if is_large and all(map(_is_telling, columns.values())):
        return columns, False
    if unsettled := open_questions(session, rows.relation, columns):
        columns |= survey(session, rows.relation, unsettled, options)
    return columns, True


def _warn_of_totals(columns: dict[str, Cells], options: File) -> None:
    if any(cells.shapes.keys() & {"integer", "point", "comma"} for cells in columns.values()):
        for name, cells in columns.items():
            if cells.shapes["total"] == 1:
                _log.warning(
                    f"One row of {options} has {cells.examples['total']!r} in column {name!r}. "
                    "It is read as data; remove it if it sums the others."
                )


def _is_telling(cells: Cells) -> bool:
    """Real files are sorted: a column may start with gaps, or with days up to the twelfth."""
    shapes = set(cells.shapes)
    return bool(shapes) and not shapes <= {"same_both_ways", "either_order"}
