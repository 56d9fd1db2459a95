"""Count how the cells of each text column are written. DuckDB looks; `inference` decides."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from nbsql.cells.notation import CODE, UNIT, Notation
from nbsql.cells.parsing import amount, clock, formatted, is_marker, moment
from nbsql.sources.file import File
from nbsql.sql import Session, Sql, Template, identifier

_sql = Template("sources/survey")

# Above this many bytes, types come from the first rows and are checked as the rest is read.
FULL_SURVEY_LIMIT = 50_000_000
_SAMPLE_CELLS = 100_000
_PLAIN = r"(?i)[+-]?([\d.]*\d\.?(e[+-]?\d+)?|inf\w*)"
# Other capitals need a fraction or grouping to be a currency: INV 1234 is an invoice, RM 12 a room.
_CURRENCIES = "USD|EUR|GBP|JPY|CNY|CHF|CAD|AUD|INR|KRW|IDR|VND|HUF|CLP|SEK|NOK|DKK|PLN|CZK|RUB|BRL"


@dataclass(frozen=True)
class TextRows:
    relation: Sql
    names: Sequence[str]
    untyped: Sequence[str]
    """The columns that are text only for want of a type."""
    size: int
    codes: Sequence[str] = ()
    """Columns whose numbers are only names."""
    native: Collection[str] = ()
    """Columns that held numbers before they were text, so that 1.234 is about one."""
    usual_point: bool = True


@dataclass(frozen=True)
class Spelling:
    """The cells of one column that are written alike."""

    kind: str
    """integer, code, number, date, clock, measure (12 kg), total, word, untried, marker or null."""
    way: str
    """The decimal mark or day order that reads them; "any" if both do alike, "either" if both do
    differently; "plain" or "format" if a cast or the given format does."""
    example: str
    count: int
    padded: bool
    last_year: int
    """The latest, where two digits mean 1969 to 2068."""

    @property
    def is_plain(self) -> bool:
        return re.fullmatch(_PLAIN, self.example) is not None

    @property
    def unit(self) -> str:
        found = self.kind == "number" and not self.is_plain and re.search(UNIT, self.example)
        return found[0] if found else ""


class Cells:
    """What one column holds."""

    def __init__(self, spellings: Sequence[Spelling]) -> None:
        money = {each.unit for each in spellings if re.search("[.,]", each.example)}
        others = {each.unit for each in spellings if re.fullmatch(f"{CODE}|RM?", each.unit)} - money
        self.values = [
            replace(each, kind="word") if each.unit in others - {*_CURRENCIES.split("|")} else each
            for each in spellings
            if each.kind not in ("marker", "null")
        ]
        self.kinds = {each.kind for each in self.values}
        self.units = {each.unit for each in self.values} - {""}
        self.markers = [each.example for each in spellings if each.kind == "marker"]
        self.padded = any(each.padded for each in spellings)
        self.rows = sum(each.count for each in spellings)

    def ways(self, kind: str) -> set[str]:
        return {each.way for each in self.values if each.kind == kind}

    def share(self, *kinds: str) -> float:
        total = sum(each.count for each in self.values)
        return sum(each.count for each in self.values if each.kind in kinds) / max(1, total)

    def match(self, pattern: str) -> bool:
        return any(re.search(pattern, each.example) for each in self.values)


def survey(
    session: Session, rows: TextRows, options: File, formats: Mapping[str, str]
) -> tuple[dict[str, Cells], Literal["all", "checked", "first"]]:
    """What the columns hold, and which rows were seen. `formats` are dates' strptime formats."""
    text, dates = identifier("text"), Notation(plain=False, last_year=2068)
    parsers = {f: formatted(text, replace(dates, format=f)) for f in set(formats.values())}
    marker = is_marker(text, options.markers), bool(options.markers)

    def look(names: Sequence[str], limit: int | None, *tries: Sql) -> dict[str, Cells]:
        dated = {parsers[f]: [formats.get(name) == f for name in names] for f in parsers}
        found: list[list[Spelling]] = [[] for _ in names]
        query = _sql.survey(rows.relation, names, limit, *marker, dated, UNIT, tries)
        for place, *spelling in session.rows(query) if names else ():
            found[place].append(Spelling(*spelling))
        columns = dict(zip(names, map(Cells, found), strict=True))
        # Preparing the full parsers takes longer than most files do, so they are kept for last.
        if untold := [n for n in _not_words(columns) if "untried" in columns[n].kinds]:
            numbers = [amount(text, mark, UNIT) for mark in ".,"]
            days = [moment(text, replace(dates, order=order)) for order in ("dmy", "mdy")]
            columns |= look(untold, limit, *numbers, *days, clock(text))
        return columns

    limit = max(1000, _SAMPLE_CELLS // max(1, len(rows.untyped)))
    columns = look(rows.untyped, limit)
    if all(cells.rows < limit for cells in columns.values()):
        return columns, "all"
    is_large = rows.size > FULL_SURVEY_LIMIT and not options.scan_all
    if is_large and all(map(_is_telling, columns.values())):
        return columns, "first"
    # One quick scan clears most columns of plain numbers and dates, and meets any broken line.
    types = {name: type for name, cells in columns.items() if (type := _plain_type(cells))}
    checks = [(name, type, columns[name].markers) for name, type in types.items()]
    [(_, *passed)] = session.rows(_sql.check_rows(rows.relation, checks))
    cleared = {name for name, ok in zip(types, passed, strict=True) if ok}
    return columns | look([n for n in _not_words(columns) if n not in cleared], None), "checked"


def _not_words(columns: Mapping[str, Cells]) -> list[str]:
    """Words stay words, whatever else is among them."""
    return [name for name, cells in columns.items() if cells.share("word") <= 0.5]


def _plain_type(cells: Cells) -> str | None:
    """The type to which every value casts, if later values that do so would change nothing."""
    if cells.kinds == {"date"} and cells.ways("date") == {"plain"}:
        return "TIMESTAMP" if cells.match(":") else "DATE"
    if "." in cells.ways("number") and all(each.is_plain for each in cells.values):
        return "DOUBLE"
    return "BIGINT" if cells.kinds == {"integer"} else None


def _is_telling(cells: Cells) -> bool:
    """Real files are sorted: a column may start with gaps, or with days up to the twelfth."""
    lacks_order = cells.kinds == {"date"} and cells.ways("date") <= {"any", "either"}
    return bool(cells.kinds) and not (lacks_order and cells.match(r"^\d\d?[-/]\d"))
