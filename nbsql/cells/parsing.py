"""A cell of any type as a number or a time, and the spellings of text that are understood."""

from collections.abc import Sequence

from nbsql.cells.notation import Notation
from nbsql.sql import Column, Sql, Template
from nbsql.sql.fragments import texts

_sql = Template("cells/parsing")

MARKERS = (
    *("", "na", "n/a", "n.a.", "<na>", "nan", "nat", "null", "none", r"\n"),
    *("?", "-", "--", "–", "—", ".", "0000-00-00", "0000-00-00 00:00:00"),
    *("#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#name?", "#null!"),
)
"""What stands for a missing number or time, in any letter case."""

_USUAL = texts([None, *MARKERS])

_HALF_DAY = r"\pZ?[ap]\.?m\.?"
_CLOCK = rf"\d\d?[:h]\d\d(?::\d\d(?:[.,]\d+)?)?(?:{_HALF_DAY})?|\d\d?{_HALF_DAY}"
_ZONES = {"Z": 0, "UTC": 0, "GMT": 0, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONES |= {"EDT": -4, "EST": -5, "CDT": -5, "CST": -6, "MDT": -6, "MST": -7, "PDT": -7, "PST": -8}
_ZONE = rf"(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?|{'|'.join(_ZONES)}"
_TIME_IN_DATE = rf"(?i)(?:^|[T:]|,? +(?:at |- )?)({_CLOCK}) ?(?:({_ZONE})(?: \(.*\))?|Uhr)?"
_NUMERIC_DAYS = {"dmy": ["%d/%m/%Y"], "mdy": ["%m/%d/%Y"], "": []}


def as_number(cell: Sql, trained: Column, given: Column | None) -> Sql:
    """A finite DOUBLE, or NULL for a gap. `given` is the cell's type, which a macro cannot know."""
    if given and given.family in ("integer", "float", "boolean"):
        return _sql.number(cell, given.family == "float")
    notation, text = Notation.of(trained), _sql.text(cell)
    spelt = (
        None if notation.plain else amount(text, notation.decimal, notation.units, notation.minus)
    )
    return _sql.any_number(cell, spelt, is_marker(text), trained.name)


def as_time(cell: Sql, trained: Column, given: Column | None) -> Sql:
    """A finite TIMESTAMP, or NULL for a gap. A zoned time is read in UTC, whatever the settings."""
    text = _sql.text(cell)
    if trained.type == "TIME":
        if given and given.type == "TIME":
            return _sql.on_day_one(cell)
        return _sql.on_day_one(_sql.text_time(clock(text), text, is_marker(text), trained.name))
    if given and given.family == "time" and given.type != "TIME":
        return _sql.in_utc(cell)
    parsed = _sql.text_time(moment(text, Notation.of(trained)), text, is_marker(text), trained.name)
    return parsed if given else _sql.any_time(cell, parsed)


def is_marker(text: Sql, markers: Sequence[str] | None = None) -> Sql:
    """Whether the text is one of these markers, or else of the usual ones."""
    return _sql.is_marker(text, texts([None, *markers]) if markers else _USUAL, markers is None)


def amount(text: Sql, decimal: str, units: str, minus: str = "") -> Sql:
    """A DOUBLE from text such as ($1,234.50) or 1.234,5 €, or NULL."""
    mark, other = (",", ".") if decimal == "," else (r"\.", ",")
    whole = (
        rf"\d+|[1-9]\d{{0,2}}(?:[{other}\pZ'’]\d{{3}})+|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}}"
    )
    digits = rf"(?:(?:{whole})(?:{mark}\d*)?|{mark}\d+)(?:[eE][+-]\d\d?)?"
    sign, unit = r"[-+−‐-–(]?\pZ*", rf"(?:{units})?\pZ*"
    pattern = rf"^\s*{sign}{unit}{sign}({digits})[-−–)]?\pZ*{unit}(?:[-−–)]|(?i:[CD]R))?\s*$"
    # A dash straight after the mark, as in 12.-, stands for no cents.
    negative = rf"^\D*[-−‐-–(]|[^.,][-−–]\D*$|(?i:[^A-Z]{minus or 'DR'}\s*$)"
    return _sql.amount(text, pattern, rf"[{other}\pZ'’]", negative)


def clock(text: Sql) -> Sql:
    """A TIME from text such as 18:05:05 or 6:05 pm, or NULL."""
    return _sql.clock(text, rf"(?i)^\s*({_CLOCK}) ?(?:Z|UTC|Uhr)?\s*$")


def moment(text: Sql, notation: Notation) -> Sql:
    """A TIMESTAMP from ISO text or text in this notation, or NULL."""
    ways = [formatted(text, notation)] if notation.format else []
    if notation.plain:
        return _sql.first_of([*ways, _sql.iso(text)])
    numeric = ["%d.%m.%Y", *_NUMERIC_DAYS[notation.order]]
    days = [*numeric, "%d/%b/%Y", "%b/%d/%Y", "%d%b%Y"]
    common = [day + time for time in ("", " %H:%M", " %H:%M:%S") for day in numeric]
    ways += [
        _sql.numeric(text, [*common, "%Y%m%dT%H%M%S", "%Y%m%dT%H%M%SZ"]),
        _sql.iso(text),
        _sql.written(text, days, notation.last_year, _TIME_IN_DATE, _ZONES),
    ]
    return _sql.first_of(ways)


def formatted(text: Sql, notation: Notation) -> Sql:
    """A TIMESTAMP from text in the notation's strptime format, or NULL."""
    return _sql.formatted(text, notation.format, notation.last_year)
