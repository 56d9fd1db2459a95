"""Settle a column's notation: by an option, its own cells, training, or the other columns."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

from nbsql.cells.notation import Notation
from nbsql.errors import DataError, listing
from nbsql.sources.file import File, option
from nbsql.sources.survey import Cells, TextRows

_log = logging.getLogger("nbsql")

_YEARS_AHEAD = 10
_ANSWERS = {"number": {".", ","}, "date": {"dmy", "mdy"}}
_QUESTIONS = {
    "number": f"its decimal mark is '.' or ','. Give {option('decimal')}",
    "date": f"the day or the month comes first. Give {option('date_format')}, such as '%d/%m/%Y'",
}


@dataclass(frozen=True)
class Evidence:
    options: File
    columns: Mapping[str, Cells]
    trained: Mapping[str, Notation]
    rows: TextRows

    def doubt(self, name: str, text: str) -> DataError:
        return DataError(f"Column {name!r} of {self.options} holds {text}")

    def warn(self, name: str, text: str) -> None:
        _log.warning(f"Column {name!r} of {self.options} holds {text}")

    def of_numbers(self, name: str) -> Notation:
        cells, known = self.columns[name], self.trained.get(name, Notation())
        mark = self._settled(name, "number", self.options.decimal)
        is_plain = mark != "," and all(each.is_plain for each in cells.values)
        unit = known.unit if name in self.trained else max(cells.units, default="")
        sides = [side for side in ("DR", "CR") if cells.match(f"(?i)[^A-Z]{side}$")]
        notation = Notation(is_plain, mark, unit, known.minus or [*sides, ""][0])
        for other in sorted(cells.units):
            if not re.fullmatch(notation.units, other):
                learnt = f"in {unit}" if unit else "without a unit"
                raise self.doubt(name, f"amounts in {other}, but was learnt {learnt}. Convert it.")
        if unit == "%" and cells.values and not cells.units:
            self.warn(name, "bare numbers, but was learnt in %. So 5 is read as 5%.")
        return notation

    def of_dates(self, name: str, format: str) -> Notation:
        cells, this_year = self.columns[name], date.today().year
        format = format if "format" in cells.ways("date") else ""
        first = re.search("%-?([dm]).*%-?[dm]", format)
        order = self._settled(name, "date", first and {"d": "dmy", "m": "mdy"}[first[1]])
        last = self.options.last_year or self.trained.get(name, Notation()).last_year
        short = [c for c in cells.values if "%y" in format or not re.search(r"\d{4}", c.example)]
        if not last and any(each.last_year > this_year for each in short):
            span = f"{this_year + _YEARS_AHEAD - 99} to {this_year + _YEARS_AHEAD}"
            advice = f"For another century, give {option('last_year')}."
            self.warn(name, f"years of two digits, which are read as {span}. {advice}")
        is_plain = cells.ways("date") <= {"plain"}
        last = 0 if is_plain else last or this_year + _YEARS_AHEAD
        return Notation(is_plain, order=order, format=format, last_year=last)

    def _settled(self, name: str, kind: str, given: str | None) -> str:
        """The decimal mark or day order, or "" if the column needs none."""
        cells = self.columns[name]
        own = cells.ways(kind) & _ANSWERS[kind]
        if len(settled := own | ({given} if given else set())) == 1:
            return settled.pop()
        unclear = {each.way: each for each in cells.values if each.way in ("either", *own)}
        if not unclear:
            return ""
        learnt = {n: t.decimal if kind == "number" else t.order for n, t in self.trained.items()}
        shown = {
            (way, learnt.get(other) or way)
            for other, peer in self.columns.items()
            for way in peer.ways(kind) & _ANSWERS[kind]
            if peer.kinds <= {kind, "integer"}
        }
        # Money seldom has three decimals: $1,490 is grouped, and 1.490 € is not plainly about one.
        is_money = bool(cells.units - {"%"})
        suits_point = kind == "number" and not cells.match(r"\." if is_money else ",")
        in_order_of_trust = [
            {"."} if suits_point and name in self.rows.native and not is_money else set(),
            # A column that contradicts its training shows that the whole file is written otherwise.
            {way for way, before in shown if way != before},
            {learnt.get(name, "")} - {""},
            {way for way, _ in shown},
            {"."} if suits_point and self.rows.usual_point else set(),
        ]
        for answers in in_order_of_trust if not own else ():
            if len(answers) == 1:
                return answers.pop()
        examples = listing(each.example for each in unclear.values())
        raise self.doubt(name, f"{examples}, and nothing settles whether {_QUESTIONS[kind]}.")
