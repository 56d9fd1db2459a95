"""Checks on the values of options."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import fields
from numbers import Integral, Real
from typing import Any, TypeVar

from nbsql.errors import OptionError, listing, suggestion

T = TypeVar("T")


def check_number(option: str, value: Any, low: float = 0, high: float = math.inf) -> float:
    """A finite number within the bounds."""
    if isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high:
        return float(value)
    if math.isfinite(high):
        wanted = f"a number from {low:g} to {high:g}"
    else:
        wanted = f"a number of at least {low:g}" if math.isfinite(low) else "a finite number"
    raise OptionError(f"{option} must be {wanted}, not {value!r}.")


def check_whole(option: str, value: Any, low: int) -> int:
    """A whole number of at least `low`."""
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= low:
        return int(value)
    raise OptionError(f"{option} must be a whole number of at least {low}, not {value!r}.")


def check_choice(option: str, value: Any, choices: Collection[str]) -> None:
    """One of a few names."""
    if not isinstance(value, str) or value not in choices:
        raise OptionError(f"{option} must be one of {listing(choices, 12)}, not {value!r}.")


def build(options_class: type[T], options: Mapping[str, Any], others: Collection[str] = ()) -> T:
    """A dataclass of options from keywords, naming any keyword that it lacks."""
    known = [field.name for field in fields(options_class)]  # type: ignore[arg-type]
    for name in options:
        if name not in known:
            raise OptionError(f"There is no option {name!r}. {suggestion(name, [*known, *others])}")
    return options_class(**options)


def as_names(names: Any) -> tuple[str, ...]:
    """Column names, given as one name or several."""
    if not isinstance(names, Iterable):
        raise OptionError(f"Expected a column's name or a list of names, not {names!r}.")
    return (names,) if isinstance(names, str) else tuple(map(str, names))
