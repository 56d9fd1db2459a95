"""Rows of text become a source with types: survey the cells, choose readings, apply them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from nbsql.errors import DatabaseError, DataError, SourceError
from nbsql.sources.file import File
from nbsql.sources.readings import Purpose, Readings
from nbsql.sources.source import Source
from nbsql.sources.survey import Cells, survey
from nbsql.sql import Session, Sql, Template

_sql = Template("sources/relations")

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
        cause = str(error).split("\nPossible ")[0]
        raise UnreadableError(f"{options} cannot be read. {cause}") from error


def typed(session: Session, rows: TextRows, options: File, purpose: Purpose) -> Source:
    with refusals(options):
        columns, complete = _surveyed(session, rows, options)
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
    # Words stay words, whatever follows. One column is read in any case, to meet broken lines.
    open_columns = [n for n, c in columns.items() if c.shapes["word"] <= c.shapes.total() / 2]
    return columns | survey(session, rows.relation, open_columns or rows.untyped[:1], options), True


def _is_telling(cells: Cells) -> bool:
    """Real files are sorted: a column may start with gaps, or with days up to the twelfth."""
    shapes = set(cells.shapes)
    return bool(shapes) and not shapes <= {"same_both_ways", "either_order"}
