"""Choose how each column of text is read: by the model's type, or else by what it holds."""

import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from nbsql.errors import DataError
from nbsql.sources import survey
from nbsql.sources.file import File, option
from nbsql.sources.survey import Cells
from nbsql.sql import Column, Family, Sql, Template, identifier
from nbsql.sql.columns import fold_case

_sql = Template("sources/cells")
_log = logging.getLogger("nbsql")

# The shapes that are numbers under each decimal mark.
_WHOLE = {
    ".": {"integer", "spaces", "one_comma", "commas"},
    ",": {"integer", "spaces", "one_point", "points"},
}
_NUMBERS = {
    ".": _WHOLE["."] | {"number", "code", "one_point", "point", "grouped_point"},
    ",": _WHOLE[","] | {"number", "code", "one_comma", "comma", "grouped_comma"},
}
_ANY_NUMBER = _NUMBERS["."] | _NUMBERS[","]
_PLAIN = {"integer", "number", "code", "one_point", "point"}
_ORDERED = {"day_first", "month_first"}
_DATES = {"iso", "zoned", "formatted", "month_named", "same_both_ways", "either_order", *_ORDERED}
_AS_CATEGORIES = "If the column holds codes, make it categorical or exclude it."


@dataclass(frozen=True)
class Purpose:
    """What the caller knows about the columns; see `open_source`."""

    expected: Sequence[Column] = ()
    labels: Collection[str] = ()
    verbatim: bool = False

    @property
    def names(self) -> list[str]:
        return [*(column.name for column in self.expected), *self.labels]


class Readings:
    """The decisions for one file. Its columns inform each other on decimal marks and gaps."""

    def __init__(
        self,
        columns: Mapping[str, Cells],
        options: File,
        purpose: Purpose,
        *,
        complete: bool,
        usual_decimal: str | None,
    ) -> None:
        self._columns, self._options, self._complete = columns, options, complete
        self._trained = {fold_case(column.name): column.family for column in purpose.expected}
        self._labels = set(map(fold_case, purpose.labels))
        numeric = [cells for name, cells in columns.items() if self._holds_numbers(name)]
        # NA is Namibia, unless the file also writes it for a missing number.
        self._gaps = sorted(
            set(survey.markers(options)) - {""}
            if options.missing is not None
            else {marker for cells in numeric for marker in cells.markers}
        )
        self._file_marks = {marks[0] for c in numeric if len(marks := _fitting_marks(c)) == 1}
        self._usual_decimal = usual_decimal

    def trained_as(self, name: str) -> Family | None:
        return self._trained.get(fold_case(name))

    def reading(self, name: str) -> Sql | None:
        """The expression for the column's values, None if they are as written, or a DataError."""
        cells, trained = self._columns[name], self.trained_as(name)
        shapes = set(cells.shapes)
        if trained == "boolean":
            return self._checked(name, _sql.boolean(identifier(name)), "true or false")
        if trained in ("integer", "float"):
            return self._number(name)
        if trained == "time":
            return self._date(name)
        if trained is None and shapes:
            if fold_case(name) in self._labels:
                if shapes == {"integer"}:
                    return self._number(name)
            elif self._holds_numbers(name) and self._fits_given_mark(cells):
                return self._number(name)
            elif shapes <= _DATES and not (self._trained and shapes != {"iso"}):
                return self._date(name)
            elif not self._trained:
                self._question_text(name)
        return _sql.words(identifier(name), self._gaps) if self._gaps else None

    def _holds_numbers(self, name: str) -> bool:
        if trained := self.trained_as(name):
            return trained in ("integer", "float")
        shapes = set(self._columns[name].shapes)
        return bool(shapes) and shapes <= _ANY_NUMBER - {"code"}

    def _fits_given_mark(self, cells: Cells) -> bool:
        return self._options.decimal in (None, *_fitting_marks(cells))

    def _number(self, name: str) -> Sql:
        cells = self._columns[name]
        mark, shapes = self._decimal_mark(name), set(cells.shapes)
        self._refuse_others(name, _NUMBERS[mark], "a number")
        text = identifier(name)
        if not shapes <= _PLAIN or (mark == "," and shapes != {"integer"}):
            allowed = "|".join(p for s, p in survey.SHAPES.items() if s in _NUMBERS[mark])
            text = _sql.plain_digits(text, mark, None if self._complete else allowed)
        # Rows that were not surveyed may hold fractions, which a model's feature can take.
        may_widen = self.trained_as(name) and fold_case(name) not in self._labels
        is_short = len(cells.examples.get("integer", "")) < 15
        if not shapes <= _WHOLE[mark] or (may_widen and is_short and not self._complete):
            return self._checked(name, _sql.double(text), "a number")
        return self._checked(name, _sql.integer(text, self._complete), "a whole number")

    def _decimal_mark(self, name: str) -> str:
        if self._options.decimal:
            return self._options.decimal
        cells = self._columns[name]
        marks, shapes = _fitting_marks(cells), set(cells.shapes) & _ANY_NUMBER
        if marks == ["."] or (marks == [","] and self._file_marks <= {","}):
            return marks[0]
        if len(marks) == 2:
            unclear = shapes & {"one_point", "one_comma"}
            if len(self._file_marks) == 1:
                return min(self._file_marks)
            if not unclear or (unclear == {"one_point"} and self._usual_decimal == "."):
                return "."
        examples = " and ".join(repr(cells.examples[s]) for s in sorted(shapes - {"integer"})[:2])
        raise DataError(
            f"Column {name!r} of {self._options} holds {examples}, and the file does not show "
            f"whether its decimal mark is '.' or ','. Give {option('decimal')}."
        )

    def _date(self, name: str) -> Sql:
        cells, text = self._columns[name], identifier(name)
        self._refuse_others(name, _DATES, "a date")
        shapes = set(cells.shapes)
        orders = shapes & _ORDERED
        if len(orders) > 1 or (not orders and "either_order" in shapes):
            examples = " and ".join(repr(cells.examples[s]) for s in sorted(orders))
            raise DataError(
                f"Column {name!r} of {self._options} holds "
                f"{examples or repr(cells.examples['either_order'])}, so the day or the month may "
                f"come first. Give {option('date_format')}, such as '%d/%m/%Y' or '%m/%d/%Y'."
            )
        if "same_both_ways" in shapes and not orders:
            orders = {"day_first"}
        formats = [f for o in orders | (shapes & {"month_named"}) for f in survey.DATE_ORDERS[o]]
        parsed = _sql.moment(text, self._options.date_format, formats, "zoned" in shapes)
        if cells.has_time or (self.trained_as(name) and not self._complete):
            return self._checked(name, parsed, "a date")
        return self._checked(name, _sql.day(parsed, self._complete), "a date")

    def _refuse_others(self, name: str, allowed: Collection[str], noun: str) -> None:
        for shape, example in self._columns[name].examples.items():
            if shape not in allowed:
                setting = "date_format" if noun == "a date" else "decimal"
                raise DataError(
                    f"Column {name!r} of {self._options} holds {example!r}, which is not {noun}. "
                    f"If it marks a missing value, give {option('missing')}; if it is written "
                    f"another way, give {option(setting)}."
                )

    def _question_text(self, name: str) -> None:
        """Speak up where a few stray values would turn measurements into categories."""
        cells = self._columns[name]
        total = cells.shapes.total()
        if cells.shapes["amount"] > total / 2:
            _log.warning(
                f"Column {name!r} of {self._options} is read as text, because values such as "
                f"{cells.examples['amount']!r} carry a unit. Remove it to have numbers."
            )
        numbers = _ANY_NUMBER - {"code"} if "point" in cells.shapes else _ANY_NUMBER
        for noun, shapes in (("numbers", numbers), ("dates", _DATES)):
            strays = [example for shape, example in cells.examples.items() if shape not in shapes]
            if strays and sum(cells.shapes[shape] for shape in shapes) >= 0.8 * total:
                problem = (
                    f"Column {name!r} of {self._options} holds {strays[0]!r} among {noun}. Mend "
                    f"it, or if it marks a missing value, give {option('missing')}."
                )
                # Whole numbers beside words are often codes, such as 1, 2, 3 and "4+".
                if set(cells.shapes) & shapes <= {"integer", "code"}:
                    _log.warning(f"{problem} It is read as text.")
                else:
                    raise DataError(f"{problem} {_AS_CATEGORIES}")

    def _checked(self, name: str, parsed: Sql, noun: str) -> Sql:
        """Guard `parsed`: a value that it cannot read is a marker or an error, never a gap."""
        markers = survey.markers(self._options)
        seen = sorted(self._columns[name].markers)
        after = f"', which is not {noun}."
        if not self._complete:
            after += f" Types were chosen from the file's first rows; give {option('scan_all')}."
        before = f"nbsql: Column {name!r} of {self._options} holds '"
        return _sql.checked(
            identifier(name),
            parsed,
            markers if self._options.missing is not None else seen,
            seen if self._complete else markers,
            before,
            after,
        )


def _fitting_marks(cells: Cells) -> list[str]:
    """The decimal marks under which all the column's numbers make sense."""
    shapes = set(cells.shapes) & _ANY_NUMBER
    return [mark for mark, numbers in _NUMBERS.items() if shapes <= numbers]
