"""How a column spells its numbers or times. A model stores it as `Column.notation`."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass

from nbsql.errors import ModelError
from nbsql.sql import Column

CODE = "[A-Z]{3}"
SYMBOL = r"[A-Z]{0,2}[$¢-¥฿₠-₿￥円元]|(?:kr|Rs|Rp|Fr|руб)\.?|zł|Kč|Ft|lei|TL|RM|\bR\b"
UNIT = f"%|{CODE}|{SYMBOL}"

_CHOICES = {
    "decimal": "[.,]?",
    "unit": f"|{UNIT}",
    "minus": "|CR|DR",
    "order": "|dmy|mdy",
    "format": "|.*%.*",
    "last_year": r"\d{1,4}",
}


@dataclass(frozen=True)
class Notation:
    """An empty field was not shown by the column."""

    plain: bool = True
    """A cast reads every cell: 1234.5 or 2024-02-01."""

    decimal: str = ""
    unit: str = ""
    minus: str = ""
    """Which of a statement's CR and DR is negative."""

    order: str = ""
    format: str = ""
    last_year: int = 0
    """The latest year that two digits can mean."""

    @classmethod
    def of(cls, column: Column) -> "Notation":
        """Checked, because it may come from a stranger's model file."""
        with suppress(TypeError, ValueError, RecursionError):
            found = cls(**json.loads(column.notation or "{}"))
            types_fit = all(
                type(value) is type(getattr(cls, n)) for n, value in vars(found).items()
            )
            if types_fit and all(re.fullmatch(p, str(vars(found)[n])) for n, p in _CHOICES.items()):
                return found
        raise ModelError(f"Column {column.name!r} has the unknown notation {column.notation!r}.")

    def __str__(self) -> str:
        shown = {n: value for n, value in vars(self).items() if value != getattr(Notation, n)}
        return json.dumps(shown, ensure_ascii=False) if shown else ""

    @property
    def units(self) -> str:
        """A pattern for the units that may be this one: $ may be USD, but it is not € or %."""
        if not self.unit:
            return f"{SYMBOL}|{CODE}"
        other_form = SYMBOL if re.fullmatch(CODE, self.unit) else CODE
        return "%" if self.unit == "%" else f"{re.escape(self.unit)}|{other_form}"
