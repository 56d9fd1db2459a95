"""Count how the cells of each text column are written. DuckDB looks; `inference` decides."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Literal

from nbsql.cells.notation import CODE, UNIT, Notation
from nbsql.cells.parsing import amount, clock, formatted, is_marker, moment
from nbsql.errors import DatabaseError, DataError, SourceError
from nbsql.sources.file import File
from nbsql.sql import Session, Sql, Template, identifier

_sql = Template("sources/survey")

# Above this many bytes, types come from the first rows and are checked as the rest is read.
FULL_SURVEY_LIMIT = 50_000_000
_SAMPLE_CELLS = 100_000
# Any other three letters need a fraction or grouping to be a currency: INV 1234 is an invoice.
_CURRENCIES = "USD EUR GBP JPY CNY CHF CAD AUD INR KRW IDR VND HUF CLP COP SEK NOK DKK PLN CZK RUB BRL MXN ZAR"


@dataclass(frozen=True)
class TextRows:
    relation: Sql
    names: Sequence[str]
    untyped: Sequence[str]
    """The columns that are text only for want of a type."""
    size: int
    codes: Sequence[str] = ()
    """Columns whose numbers are only names."""
    point: Literal["certain", "usual", "doubtful"] = "usual"
    """How far the format vouches that 1.234 is about one."""


@dataclass(frozen=True)
class Spelling:
    """The cells of one column that are written alike."""

    kind: str
    """integer, code, number, date, clock, marker, measure (12 kg), total, word or null.
    Among words, what might be something else is left untried."""
    way: str
    """Which decimal mark or day order reads them: one, "either" (differently) or "any"; or
    "plain" or "format" for cells that a cast or a given format reads."""
    example: str
    count: int
    padded: bool
    last_year: int
    """The latest, where two digits mean 1969 to 2068."""

    @property
    def is_plain(self) -> bool:
        return (
            re.fullmatch(r"[+-]?([\d.]*\d\.?(e[+-]?\d+)?|inf\w*)", self.example.lower()) is not None
        )

    @property
    def unit(self) -> str:
        found = re.search(UNIT, re.sub(r"(?i)(?<![a-z])[CD]R$", "", self.example))
        return found[0] if found and self.kind == "number" and not self.is_plain else ""


Cells = list[Spelling]


class UnreadableError(SourceError):
    """DuckDB refused a file's contents."""


@contextmanager
def unreadable() -> Iterator[None]:
    try:
        yield
    except (DatabaseError, DataError) as error:
        raise UnreadableError(str(error)) from error


def markers(options: File) -> list[str] | None:
    """What the user gave in place of the usual markers. A blank is always one."""
    given = [options.missing] if isinstance(options.missing, str) else options.missing
    return None if given is None else ["", *map(str, given)]


def survey(
    session: Session, rows: TextRows, options: File, formats: Mapping[str, str]
) -> tuple[dict[str, Cells], Literal["all", "checked", "first"]]:
    """What the columns hold, and which rows were seen. `formats` are dates' strptime formats."""
    if not rows.untyped:
        return {}, "all"
    limit = max(1000, _SAMPLE_CELLS // len(rows.untyped))
    columns = _spellings(session, rows.relation, rows.untyped, options, formats, limit)
    if sum(each.count for each in columns[rows.untyped[0]]) < limit:
        return columns, "all"
    is_large = rows.size > FULL_SURVEY_LIMIT and not options.scan_all
    if is_large and all(map(_is_telling, columns.values())):
        return columns, "first"
    # Words stay words whatever follows, and one quick scan clears most columns of plain numbers.
    # That scan also meets any broken line.
    unsettled = [name for name, cells in columns.items() if share(cells, "word") <= 0.5]
    checks = {name: check for name in unsettled if (check := _quick_check(name, columns[name]))}
    [(_, *passed)] = session.rows(_sql.check_rows(rows.relation, checks.values()))
    cleared = {name for name, ok in zip(checks, passed, strict=True) if ok}
    if unsettled := [name for name in unsettled if name not in cleared]:
        columns |= _spellings(session, rows.relation, unsettled, options, formats)
    return columns, "checked"


def kinds(cells: Cells) -> set[str]:
    return {each.kind for each in cells} - {"marker", "null"}


def share(cells: Cells, *wanted: str) -> float:
    """The part of the column's values that is of these kinds."""
    values = sum(each.count for each in cells if each.kind not in ("marker", "null"))
    return sum(each.count for each in cells if each.kind in wanted) / max(1, values)


def _spellings(
    session: Session,
    relation: Sql,
    names: Sequence[str],
    options: File,
    formats: Mapping[str, str],
    limit: int | None = None,
) -> dict[str, Cells]:
    text, dates = identifier("text"), Notation(plain=False, last_year=2068)
    given = {format: formatted(text, replace(dates, format=format)) for format in formats.values()}
    marker = is_marker(text, markers(options))

    def look(names: Sequence[str], tries: Sequence[Sql]) -> dict[str, Cells]:
        dated = [
            ([n for n, name in enumerate(names) if formats.get(name) == f], given[f]) for f in given
        ]
        query = _sql.survey(
            relation, names, limit, marker, bool(markers(options)), dated, UNIT, tries
        )
        found: dict[str, Cells] = {name: [] for name in names}
        for place, *spelling in session.rows(query):
            found[names[place]].append(Spelling(*spelling))
        return found

    # Preparing the full parsers takes longer than most files do, so they are kept for last.
    columns = look(names, ())
    if untold := [
        n
        for n, cells in columns.items()
        if "untried" in kinds(cells) and share(cells, "word") <= 0.5
    ]:
        numbers = [amount(text, mark, UNIT) for mark in ".,"]
        days = [moment(text, replace(dates, order=order)) for order in ("dmy", "mdy")]
        columns |= look(untold, [*numbers, *days, clock(text)])
    for cells in columns.values():
        money = {each.unit for each in cells if re.search("[.,]", each.example)}
        for n, each in enumerate(cells):
            if re.fullmatch(CODE, each.unit) and each.unit not in [*money, *_CURRENCIES.split()]:
                cells[n] = replace(each, kind="word")
    return columns


def _quick_check(name: str, cells: Cells) -> tuple[str, str, list[str]] | None:
    """The type that reads a column of whole numbers, of ISO dates, or of plain fractions."""
    ways = {(each.kind, each.way) for each in cells if each.kind in kinds(cells)}
    seen = [each.example for each in cells if each.kind == "marker"]
    if ways == {("integer", "")}:
        return name, "BIGINT", seen
    if ways == {("date", "plain")}:
        return name, "TIMESTAMP" if any(":" in each.example for each in cells) else "DATE", seen
    is_plain = all(each.is_plain for each in cells if each.kind in kinds(cells))
    return (name, "DOUBLE", seen) if is_plain and ("number", ".") in ways else None


def _is_telling(cells: Cells) -> bool:
    """Real files are sorted: a column may start with gaps, or with days up to the twelfth."""
    days = {
        each.way
        for each in cells
        if each.kind == "date" and re.match(r"\d\d?[-/ ]\d", each.example)
    }
    return bool(kinds(cells)) and (not days or bool(days - {"any", "either"}))
