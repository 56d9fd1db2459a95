"""Count how the cells of each text column are written. DuckDB looks; `readings` decides."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from nbsql.sources.file import File
from nbsql.sql import Session, Sql, Template

_sql = Template("sources/cells")

_USUAL_MARKERS = (
    *("NA", "N/A", "na", "n/a", "N.A.", "n.a.", "<NA>", "NaN", "nan", "NULL", "null", "None"),
    *("?", "-", "--", "–", "—", ".", r"\N", "0000-00-00", "0000-00-00 00:00:00"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"),
)

_SPACE = "[\u00a0\u202f\u2009'’]"
_LEAD = r"[+-]?[1-9]\d{0,2}"
_EXPONENT = r"[eE][+-]?\d+"
_CLOCK = r"[ T]\d\d?:\d\d(:\d\d(\.\d+)?)?"

# A cell has the first shape that it matches.
SHAPES = {
    "integer": r"0|-?[1-9]\d{0,17}",
    "one_point": rf"{_LEAD}\.\d{{3}}",  # 1.234 is about one or about a thousand.
    "point": rf"[+-]?(\d+\.\d*|\.\d+)({_EXPONENT})?",
    "number": rf"\+\d{{1,6}}|-0|[+-]?(\d{_EXPONENT}|\d+[eE][+-]\d+|(?i:inf|infinity))",
    "code": r"[+-]?\d+",  # 007, a telephone number, or an id too long for a BIGINT.
    "one_comma": rf"{_LEAD},\d{{3}}",
    "comma": rf"[+-]?\d*,\d+({_EXPONENT})?",
    "spaces": rf"{_LEAD}({_SPACE}\d{{3}})+",
    "commas": rf"{_LEAD}(,\d\d\d?)*,\d{{3}}",
    "points": rf"{_LEAD}(\.\d{{3}})+",
    "grouped_point": rf"{_LEAD}((,| |{_SPACE})\d\d\d?)+\.\d+",
    "grouped_comma": rf"{_LEAD}((\.| |{_SPACE})\d{{3}})+,\d+",
    "iso": rf"\d{{4}}[-/]\d\d?[-/]\d\d?({_CLOCK})?",
    "zoned": rf"\d{{4}}-\d\d-\d\d{_CLOCK} ?(Z|UTC|[+-]\d\d(:?\d\d)?)",
    "total": r"(?i)(grand |sub)?totals?:?",
    "amount": r"-?[$€£¥] ?-?\d[\d.,]*|-?\d[\d.,]*(.?[%$€£¥]| [a-zA-Zµ°]{1,3})",
}

# Dates that need a format. Their separators become slashes first, which keeps the lists short.
WRITTEN_DATE = (
    r"(\d\d?[-/]\d\d?[-/]\d\d(\d\d)?|\d\d?\.\d\d?\.\d{4}|\d\d\.\d\d\.\d\d"
    r"|\d\d?[- ][A-Za-z]{3,9}[- ]\d\d(\d\d)?|[A-Za-z]{3,9} \d\d?, \d{4})"
    r"( \d\d?:\d\d(:\d\d)?( [AP]M)?)?"
)
_NAMED_MONTHS = ("%d/%b/%y", "%d/%b/%Y", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y")
_TIMES = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
DATE_ORDERS = {
    order: [day + time for time in _TIMES for day in days]
    for order, days in {
        "day_first": ("%d/%m/%y", "%d/%m/%Y"),
        "month_first": ("%m/%d/%y", "%m/%d/%Y"),
        "month_named": _NAMED_MONTHS,
    }.items()
}


@dataclass
class Cells:
    """What one column holds."""

    rows: int = 0
    shapes: Counter[str] = field(default_factory=Counter)
    """The number of values of each shape. Any other value is a "word"."""
    examples: dict[str, str] = field(default_factory=dict)
    markers: set[str] = field(default_factory=set)
    has_time: bool = False


def markers(options: File) -> list[str]:
    """What may stand for a missing number. A blank always does."""
    given = [options.missing] if isinstance(options.missing, str) else options.missing
    return ["", *(_USUAL_MARKERS if given is None else map(str, given))]


def survey(
    session: Session, relation: Sql, names: Sequence[str], options: File, limit: int | None = None
) -> dict[str, Cells]:
    """Describe these columns, from the first `limit` rows or from all."""
    columns = {name: Cells() for name in names}
    shape = _sql.shape(markers(options), options.date_format, SHAPES, WRITTEN_DATE, DATE_ORDERS)
    for place, found, marker, has_time, count, example in session.rows(
        _sql.survey(relation, names, shape, limit)
    ):
        cells = columns[names[place]]
        cells.rows += count
        if found == "marker":
            cells.markers.add(marker)
        elif found is not None:
            cells.shapes[found] += count
            cells.examples.setdefault(found, example)
            cells.has_time |= has_time
    return columns


def open_questions(session: Session, relation: Sql, sample: Mapping[str, Cells]) -> list[str]:
    """The columns of which the first rows may not tell the whole story.

    Words stay words whatever follows, and one quick scan clears most columns of plain numbers.
    That scan also meets any broken line.
    """
    not_words = {n: c for n, c in sample.items() if c.shapes["word"] <= c.shapes.total() / 2}
    checks = {
        name: _sql.all_plain(name, "point" not in cells.shapes, sorted(cells.markers))
        for name, cells in not_words.items()
        if set(cells.shapes) == {"integer"}
        or {"point"} <= set(cells.shapes) <= {"point", "one_point", "integer", "number"}
    }
    [(_, *passed)] = session.rows(_sql.check_rows(relation, list(checks.values())))
    cleared = {name for name, ok in zip(checks, passed, strict=True) if ok}
    return [name for name in not_words if name not in cleared]
