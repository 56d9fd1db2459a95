"""Choose how each column of text is read: by the model's type, or else by what it holds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from nbsql.cells.notation import Notation
from nbsql.cells.parsing import amount, clock, is_marker, moment
from nbsql.errors import DataError, listing
from nbsql.sources.evidence import Evidence
from nbsql.sources.file import File, option
from nbsql.sources.source import Source
from nbsql.sources.survey import TextRows, survey
from nbsql.sql import Column, Session, Sql, Template, identifier
from nbsql.sql.columns import fold_case

_sql = Template("sources/values")

_USUAL_ROW_BYTES = 50
_NUMBERS = {"integer", "code", "number"}


@dataclass(frozen=True)
class Purpose:
    """What the caller knows about the columns; see `open_source`."""

    expected: Sequence[Column] = ()
    labels: Collection[str] = ()

    @property
    def names(self) -> list[str]:
        return [*(column.name for column in self.expected), *self.labels]


def typed(session: Session, rows: TextRows, options: File, purpose: Purpose) -> Source:
    """The rows with types. A column whose meaning is unclear stays text, and is a doubt."""
    inference = _Inference(session, rows, options, purpose)
    parsed, doubts = {}, {}
    for name in inference.trained if options.verbatim else rows.untyped:
        try:
            if (value := inference.value(name)) != identifier(name):
                parsed[name] = value
        except DataError as doubt:
            if name in inference.trained:
                raise
            doubts[name] = str(doubt)
    relation = rows.relation
    if parsed and not options.verbatim:
        relation, parsed = _sql.converted(relation, rows.names, parsed), {}
    columns = tuple(
        replace(column, notation=str(inference.notations.get(column.name, "")))
        for column in session.columns(_sql.converted(relation, rows.names, {}))
    )
    count = rows.size // _USUAL_ROW_BYTES
    return Source(relation, columns, parsed=parsed, costly=True, rows=count, doubts=doubts)


class _Inference:
    def __init__(self, session: Session, rows: TextRows, options: File, purpose: Purpose) -> None:
        self._codes, self._options, self._is_training = rows.codes, options, not purpose.expected
        expected = {fold_case(column.name): column for column in purpose.expected}
        self.trained = {n: expected[fold_case(n)] for n in rows.untyped if fold_case(n) in expected}
        labels = set(map(fold_case, purpose.labels))
        self._labels = {name for name in rows.untyped if fold_case(name) in labels}
        known = {name: Notation.of(column) for name, column in self.trained.items()}
        formats = {name: each.format for name, each in known.items() if each.format}
        if options.date_format:
            formats = dict.fromkeys(rows.untyped, options.date_format)
        columns, self._seen = survey(session, rows, options, formats)
        # The format of training holds only where it reads all that is not ISO.
        fitting = {
            n: f for n, f in formats.items() if columns[n].ways("date") <= {"format", "plain"}
        }
        if fitting != formats and not options.date_format:
            columns, self._seen = survey(session, rows, options, formats := fitting)
        self._columns, self._formats, self._complete = columns, formats, self._seen != "first"
        self._evidence = Evidence(options, columns, known, rows)
        self._numeric = set(filter(self._holds_numbers, rows.untyped))
        # NA is Namibia, unless the file also writes it for a missing number.
        used = [marker for name in self._numeric for marker in columns[name].markers]
        self._gaps = sorted(set(options.markers or used) - {""})
        self.notations: dict[str, Notation] = {}
        for name, cells in columns.items() if self._numeric else ():
            if [each.count for each in cells.values if each.kind == "total"] == [1]:
                self._evidence.warn(
                    name, "one total, read as data. Remove it if it sums the others."
                )

    def value(self, name: str) -> Sql:
        """The expression for the column's values, or a DataError."""
        cells, text = self._columns[name], identifier(name)
        bare = _sql.trimmed(text) if cells.padded else text
        match self._meaning(name):
            case "boolean":
                return self._checked(name, bare, _sql.boolean(bare), "true or false")
            case "number":
                self._refuse_others(name, _NUMBERS, "a number")
                return self._checked(name, bare, *self._number(name, bare))
            case "date":
                self._refuse_others(name, {"date"}, "a date")
                return self._checked(name, bare, self._date(name, bare), "a date")
            case "clock":
                self._refuse_others(name, {"clock"}, "a time of day")
                return self._checked(name, bare, clock(bare), "a time of day")
        if self._is_training and name not in self._labels and name not in self._codes:
            self._question_text(name)
        # Words past the first rows were not seen. In a large file only labels are worth the look.
        if self._seen == "checked" or (self._seen == "first" and name in self._labels):
            bare = _sql.trimmed(text)
        return _sql.unless(is_marker(bare, self._gaps), bare) if self._gaps else bare

    def _meaning(self, name: str) -> str:
        cells, trained = self._columns[name], self.trained.get(name)
        if name in self._labels and not trained:
            return "number" if cells.kinds == {"integer"} else "text"
        if name in self._numeric:
            return "number"
        if trained:
            time = "clock" if trained.type == "TIME" else "date"
            return time if trained.family == "time" else trained.family
        # What only passes through keeps its spelling, unless that is ISO's.
        is_read = self._is_training or cells.ways("date") == {"plain"}
        return min(cells.kinds) if is_read and cells.kinds in ({"date"}, {"clock"}) else "text"

    def _holds_numbers(self, name: str) -> bool:
        if name in self.trained:
            return self.trained[name].family in ("integer", "float")
        cells = self._columns[name]
        other_mark = {".": ",", ",": "."}.get(self._options.decimal or "")
        is_uniform = len(cells.units) <= 1 and other_mark not in cells.ways("number")
        return cells.share("integer", "number") == 1 and is_uniform and name not in self._codes

    def _number(self, name: str, text: Sql) -> tuple[Sql, str]:
        cells = self._columns[name]
        notation = self.notations[name] = self._evidence.of_numbers(name)
        # Rows that were not surveyed may hold fractions, which a model's feature can take.
        may_widen = name in self.trained and name not in self._labels and not self._complete
        if cells.kinds <= {"integer"} and (not may_widen or cells.match(r"\d{15}")):
            return _sql.integer(text, self._complete), "a whole number"
        spelt = amount(text, notation.decimal, notation.units, notation.minus)
        parsed = _sql.double(text, notation.decimal, None if notation.plain else spelt)
        needs_double = cells.match(rf"\{notation.decimal or '.'}|\d[eE]|(?i:inf)|(\d\D?){{16}}")
        is_whole = self._complete and "code" not in cells.kinds and not needs_double
        return _sql.whole(parsed) if is_whole else parsed, "a number"

    def _date(self, name: str, text: Sql) -> Sql:
        notation = self.notations[name] = self._evidence.of_dates(name, self._formats.get(name, ""))
        # Dates such as 01/01/2024 need an order, though they show none.
        order = notation.order or ("dmy" if self._complete else "")
        parsed = moment(text, replace(notation, order=order))
        has_time = self._columns[name].match(r"(?i):|\dT\d|[ap]\.?m") or set("HIXTcs") & set(
            notation.format
        )
        may_widen = name in self.trained and not self._complete
        return parsed if has_time or may_widen else _sql.day(parsed, self._complete)

    def _refuse_others(self, name: str, allowed: Collection[str], noun: str) -> None:
        if others := [each for each in self._columns[name].values if each.kind not in allowed]:
            setting = option("decimal" if noun == "a number" else "date_format")
            raise self._evidence.doubt(
                name,
                f"{others[-1].example!r}, which is not {noun}. If it marks a missing value, give "
                f"{option('missing')}; if it is written another way, give {setting}.",
            )

    def _question_text(self, name: str) -> None:
        """Speak up where a few stray values would turn measurements into categories."""
        cells, warn = self._columns[name], self._evidence.warn
        found = {each.kind: each for each in cells.values}
        if len(cells.units) > 1 and cells.share(*_NUMBERS) > 0.5:
            warn(name, f"amounts in {listing(sorted(cells.units))}, so it is read as text.")
        if cells.share("measure") > 0.5:
            example = found["measure"].example
            warn(name, f"text, as values like {example!r} carry a unit. Remove it to have numbers.")
        numbers = {"integer", "number"} if "number" in found else _NUMBERS
        for noun, usual in (("numbers", numbers), ("dates", {"date"})):
            if 0.8 <= cells.share(*usual) < 1:
                problem = (
                    f"{found[max(cells.kinds - usual)].example!r} among {noun}. If that line is a "
                    "total, a footer or a second header, delete it; if this marks a missing value, "
                    f"give {option('missing')}."
                )
                # Whole numbers beside words are often codes, such as 1, 2, 3 and "4+".
                if not cells.kinds & usual <= {"integer", "code"}:
                    codes = "If the column holds codes, make it categorical or exclude it."
                    raise self._evidence.doubt(name, f"{problem} {codes}")
                warn(name, f"{problem} It is read as text.")

    def _checked(self, name: str, text: Sql, parsed: Sql, noun: str) -> Sql:
        """Guard `parsed`: a value that it cannot read is a marker or an error, never a gap."""
        gaps = self._options.markers or self._columns[name].markers
        before = f"nbsql: Column {name!r} of {self._options} holds '"
        after, unseen = f"', which is not {noun}.", None
        if not self._complete:
            after += f" Types were chosen from the file's first rows; give {option('scan_all')}."
            unseen = is_marker(text, self._options.markers)
        return _sql.checked(text, parsed, gaps and is_marker(text, gaps), unseen, before, after)
