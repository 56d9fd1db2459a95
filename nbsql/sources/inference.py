"""Choose how each column of text is read: by the model's type, or else by what it holds."""

import logging
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date

from nbsql.cells.notation import Notation
from nbsql.cells.parsing import amount, clock, is_marker, moment
from nbsql.errors import DataError, listing
from nbsql.sources.file import File, option
from nbsql.sources.source import Source
from nbsql.sources.survey import TextRows, kinds, markers, share, survey, unreadable
from nbsql.sql import Column, Session, Sql, Template, identifier
from nbsql.sql.columns import fold_case

_sql = Template("sources/values")
_log = logging.getLogger("nbsql")

_USUAL_ROW_BYTES = 50
_YEARS_AHEAD = 10
_NUMBERS = {"integer", "code", "number"}
# Each open question: the kind of cell that it concerns, its answers, and how to ask the user.
_QUESTIONS = {
    "decimal": ("number", (".", ","), f"its decimal mark is '.' or ','. Give {option('decimal')}"),
    "order": (
        "date",
        ("dmy", "mdy"),
        f"the day or the month comes first. Give {option('date_format')}, such as '%d/%m/%Y' or '%m/%d/%Y'",
    ),
}


@dataclass(frozen=True)
class Purpose:
    """What the caller knows about the columns; see `open_source`."""

    expected: Sequence[Column] = ()
    labels: Collection[str] = ()
    verbatim: bool = False

    @property
    def names(self) -> list[str]:
        return [*(column.name for column in self.expected), *self.labels]


def typed(session: Session, rows: TextRows, options: File, purpose: Purpose) -> Source:
    """The rows with types. A column whose meaning is unclear stays text, and is a doubt."""
    with unreadable():
        inference = _Inference(session, rows, options, purpose)
    parsed, doubts = {}, {}
    for name in rows.untyped:
        try:
            if (name in inference.trained or not purpose.verbatim) and (
                value := inference.value(name)
            ):
                parsed[name] = value
        except DataError as doubt:
            if name in inference.trained:
                raise
            doubts[name] = str(doubt)
    relation = rows.relation
    if parsed and not purpose.verbatim:
        relation, parsed = _sql.converted(relation, rows.names, parsed), {}
    columns = tuple(
        replace(column, notation=str(inference.notations.get(column.name, "")))
        for column in session.columns(_sql.converted(relation, rows.names, {}))
    )
    count = rows.size // _USUAL_ROW_BYTES
    return Source(relation, columns, parsed=parsed, costly=True, rows=count, doubts=doubts)


class _Inference:
    """The decisions for one file. Its columns inform each other on marks, day order and gaps."""

    def __init__(self, session: Session, rows: TextRows, options: File, purpose: Purpose) -> None:
        self._rows, self._options, self._is_training = rows, options, not purpose.expected
        expected = {fold_case(column.name): column for column in purpose.expected}
        self.trained = {n: expected[fold_case(n)] for n in rows.untyped if fold_case(n) in expected}
        self._labels = set(map(fold_case, purpose.labels))
        self._known = {n: Notation.of(self.trained.get(n, Column(n, ""))) for n in rows.untyped}
        formats = {
            n: f for n, known in self._known.items() if (f := options.date_format or known.format)
        }
        self._columns, self._seen = survey(session, rows, options, formats)
        # The format of training holds only where it reads all that is not ISO.
        misfits = {n for n in formats if self._ways(n, "date") - {"format", "plain"}}
        if misfits and not options.date_format:
            formats = {name: formats[name] for name in formats.keys() - misfits}
            self._columns, self._seen = survey(session, rows, options, formats)
        self._formats, self._complete = formats, self._seen != "first"
        self._numeric = [name for name in rows.untyped if self._holds_numbers(name)]
        # NA is Namibia, unless the file also writes it for a missing number.
        used = {c.example for n in self._numeric for c in self._columns[n] if c.kind == "marker"}
        self._gaps = sorted(set(markers(options) or used) - {""})
        self.notations: dict[str, Notation] = {}

    def value(self, name: str) -> Sql | None:
        """The expression for the column's values, None if they are as written, or a DataError."""
        cells, trained = self._columns[name], self.trained.get(name)
        found, family, text = kinds(cells), trained and trained.family, identifier(name)
        is_label = fold_case(name) in self._labels
        bare = _sql.trimmed(text) if any(each.padded for each in cells) else text
        if family == "boolean":
            return self._checked(name, bare, _sql.boolean(bare), "true or false")
        if not trained and is_label:
            if found == {"integer"}:
                return self._number(name, bare)
        elif name in self._numeric:
            return self._number(name, bare)
        elif trained.type == "TIME" if trained else found == {"clock"}:
            self._refuse_others(name, {"clock"}, "a time of day")
            return self._checked(name, bare, clock(bare), "a time of day")
        elif family == "time" if trained else found == {"date"}:
            # What only passes through keeps its spelling, unless that is ISO's.
            if trained or self._is_training or self._ways(name, "date") == {"plain"}:
                return self._date(name, bare)
        elif self._is_training and name not in self._rows.codes:
            self._question_text(name)
        # Words past the first rows were not seen. In a large file only labels are worth the look.
        may_be_padded = self._seen == "checked" or (is_label and self._seen == "first")
        words = _sql.trimmed(text) if may_be_padded else bare
        words = _sql.unless(is_marker(words, self._gaps), words) if self._gaps else words
        return None if words == text else words

    def _holds_numbers(self, name: str) -> bool:
        if name in self.trained:
            return self.trained[name].family in ("integer", "float")
        cells, given = self._columns[name], self._options.decimal
        return (
            {"integer", "number"} >= kinds(cells) > set()
            and len({each.unit for each in cells} - {""}) <= 1
            and name not in self._rows.codes
            and (given is None or given in self._answers(name, "decimal"))
        )

    def _number(self, name: str, text: Sql) -> Sql:
        self._refuse_others(name, _NUMBERS, "a number")
        cells = [each for each in self._columns[name] if each.kind in _NUMBERS]
        known, mark = self._known[name], self._settled(name, "decimal", self._options.decimal)
        unit = known.unit if name in self.trained else max((c.unit for c in cells), default="")
        sides = {each.example[-2:].upper() for each in cells} & {"CR", "DR"}
        is_plain = mark != "," and all(each.is_plain for each in cells)
        notation = Notation(is_plain, mark, unit, known.minus or max(sides, default=""))
        self.notations[name] = notation
        for each in cells:
            if each.unit and not re.fullmatch(notation.units, each.unit):
                learnt = f"in {unit}" if unit else f"without {each.unit}"
                raise self._doubt(name, f"{each.example!r}, but was learnt {learnt}. Convert it.")
        if unit == "%" and cells and not any(each.unit for each in cells):
            _log.warning(
                f"Column {name!r} was learnt in %, so {cells[0].example} means that many %."
            )
        # Rows that were not surveyed may hold fractions, which a model's feature can take.
        may_widen = (
            name in self.trained and fold_case(name) not in self._labels and not self._complete
        )
        if kinds(cells) <= {"integer"} and not (
            may_widen and all(len(c.example) < 15 for c in cells)
        ):
            return self._checked(name, text, _sql.integer(text, self._complete), "a whole number")
        spelt = None if is_plain else amount(text, mark, notation.units, notation.minus)
        parsed = _sql.double(text, mark, spelt)
        fraction = rf"\{mark or '.'}|\d[eE]|(?i:inf)|(\d\D?){{16}}"
        if self._complete and not any(
            c.kind == "code" or re.search(fraction, c.example) for c in cells
        ):
            parsed = _sql.whole(parsed)
        return self._checked(name, text, parsed, "a number")

    def _date(self, name: str, text: Sql) -> Sql:
        self._refuse_others(name, {"date"}, "a date")
        cells = [each for each in self._columns[name] if each.kind == "date"]
        ways, this_year = self._ways(name, "date"), date.today().year
        format = self._formats.get(name, "") if "format" in ways else ""
        ordered = re.search("%-?([dm]).*%-?[dm]", format)
        order = self._settled(name, "order", ordered and {"d": "dmy", "m": "mdy"}[ordered[1]])
        last = self._options.last_year or self._known[name].last_year
        short = [each for each in cells if "%y" in format or not re.search(r"\d{4}", each.example)]
        if short and not last:
            last = this_year + _YEARS_AHEAD
            if any(each.last_year > this_year for each in short):
                _log.warning(
                    f"Column {name!r} of {self._options} has years of two digits, which are read "
                    f"as {last - 99} to {last}. For another century, give {option('last_year')}."
                )
        notation = Notation(ways <= {"plain"}, order=order, format=format, last_year=last)
        self.notations[name] = notation
        # Dates such as 01/01/2024 need an order, though they show none.
        parsed = moment(text, replace(notation, order=order or ("dmy" if self._complete else "")))
        has_time = re.search("%[HIXTcs]", format) or any(
            re.search(r"(?i):|[ap]\.?m", c.example) for c in cells
        )
        if not has_time and (self._complete or name not in self.trained):
            parsed = _sql.day(parsed, self._complete)
        return self._checked(name, text, parsed, "a date")

    def _ways(self, name: str, kind: str) -> set[str]:
        return {each.way for each in self._columns[name] if each.kind == kind}

    def _answers(self, name: str, question: str) -> list[str]:
        """The decimal marks, or day orders, under which all the column's cells make sense."""
        kind, answers, _ = _QUESTIONS[question]
        shown = self._ways(name, kind) & set(answers)
        return [answer for answer in answers if shown <= {answer}]

    def _settled(self, name: str, question: str, given: str | None) -> str:
        """By the option, the column's own cells, training, or else the file's other columns."""
        kind, answers, advice = _QUESTIONS[question]
        fitting, trained = self._answers(name, question), getattr(self._known[name], question)
        if given in fitting or (len(fitting) == 1 and not given):
            return given or fitting[0]
        unclear = [
            c for c in self._columns[name] if c.kind == kind and c.way in ("either", *answers)
        ]
        if not unclear:
            return ""
        peers = [n for n in self._columns if kinds(self._columns[n]) <= {kind, "integer"}]
        shown = {n: a[0] for n in peers if len(a := self._answers(n, question)) == 1}
        # Columns that contradict their training show that the whole file is written otherwise.
        changed = {a for n, a in shown.items() if getattr(self._known[n], question) not in ("", a)}
        # Money seldom has three decimals: $1,490 is grouped, and 1.490 € is not plainly about one.
        marks = {("," in each.example, each.unit not in ("", "%")) for each in unclear}
        point = self._rows.point if kind == "number" else "doubtful"
        certain = {"."} if point == "certain" and marks == {(False, False)} else set()
        usual = {"."} if point != "doubtful" and marks <= {(False, False), (True, True)} else set()
        for evidence in (certain, changed, {trained} - {""}, set(shown.values()), usual):
            if len(evidence) == 1 and len(fitting) == 2:
                return str(evidence.pop())
        examples = listing({each.way: each.example for each in unclear}.values())
        raise self._doubt(name, f"{examples}, and nothing settles whether {advice}.")

    def _refuse_others(self, name: str, allowed: Collection[str], noun: str) -> None:
        for each in reversed(self._columns[name]):  # Words first: they are surely wrong.
            if each.kind not in (*allowed, "marker", "null"):
                setting = option("decimal" if noun == "a number" else "date_format")
                raise self._doubt(
                    name,
                    f"{each.example!r}, which is not {noun}. If it marks a missing value, give "
                    f"{option('missing')}; if it is written another way, give {setting}.",
                )

    def _question_text(self, name: str) -> None:
        """Speak up where a few stray values would turn measurements into categories."""
        cells, place = self._columns[name], f"Column {name!r} of {self._options}"
        if len(units := {c.unit for c in cells} - {""}) > 1 and share(cells, *_NUMBERS) > 0.5:
            _log.warning(f"{place} is read as text, because it mixes {listing(sorted(units))}.")
        for each in cells:
            if each.kind == "measure" and share(cells, "measure") > 0.5:
                _log.warning(
                    f"{place} is read as text, because values such as {each.example!r} carry a "
                    "unit. Remove it to have numbers."
                )
        numbers = {"integer", "number"} if "number" in kinds(cells) else _NUMBERS
        for noun, usual in (("numbers", numbers), ("dates", {"date"})):
            strays = [c.example for c in cells if c.kind in kinds(cells) - usual]
            if strays and share(cells, *usual) >= 0.8:
                problem = (
                    f"{strays[0]!r} among {noun}. If that line is a total, a footer or a second "
                    f"header, delete it; if this marks a missing value, give {option('missing')}."
                )
                # Whole numbers beside words are often codes, such as 1, 2, 3 and "4+".
                if kinds(cells) & usual <= {"integer", "code"}:
                    _log.warning(f"{place} holds {problem} It is read as text.")
                else:
                    raise self._doubt(
                        name,
                        f"{problem} If the column holds codes, make it categorical or exclude it.",
                    )
        for each in cells:
            if each.kind == "total" and each.count == 1 and self._numeric:
                _log.warning(
                    f"{place} has one {each.example!r}. That row is read as data; remove it if it sums the others."
                )

    def _checked(self, name: str, text: Sql, parsed: Sql, noun: str) -> Sql:
        """Guard `parsed`: a value that it cannot read is a marker or an error, never a gap."""
        given = markers(self._options)
        first = given or sorted({c.example for c in self._columns[name] if c.kind == "marker"})
        after = f"', which is not {noun}."
        if not self._complete:
            after += f" Types were chosen from the file's first rows; give {option('scan_all')}."
        before = f"nbsql: Column {name!r} of {self._options} holds '"
        is_gap = is_marker(text, first) if first else None
        unseen = None if self._complete else is_marker(text, given)
        return _sql.checked(text, parsed, is_gap, unseen, before, after)

    def _doubt(self, name: str, text: str) -> DataError:
        return DataError(f"Column {name!r} of {self._options} holds {text}")
