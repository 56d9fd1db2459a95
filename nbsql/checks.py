"""Checks on the values of options."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import fields
from functools import wraps
from inspect import signature
from numbers import Integral, Real
from typing import Any, ParamSpec, TypeVar

from nbsql.errors import OptionError, UnknownOptionError, listing, suggestion

P = ParamSpec("P")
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


def check_flag(option: str, value: Any) -> None:
    if value not in (True, False):
        raise OptionError(f"{option} must be true or false, not {value!r}.")


def check_choice(option: str, value: Any, choices: Collection[str]) -> None:
    """One of a few names."""
    if not isinstance(value, str) or value not in choices:
        raise OptionError(f"{option} must be one of {listing(choices, 12)}, not {value!r}.")


def build(options_class: type[T], options: Mapping[str, Any]) -> T:
    """A dataclass of options from keywords, naming any keyword that it lacks."""
    _check_names(options, _field_names(options_class))
    return options_class(**options)


def picked(options_class: type[T], arguments: Mapping[str, Any]) -> T:
    """A dataclass of options from those of a function's arguments that it has."""
    names = _field_names(options_class)
    return options_class(**{name: arguments[name] for name in names if name in arguments})


def suggesting_keywords(function: Callable[P, T]) -> Callable[P, T]:
    """A mistyped keyword becomes an error that points to the likely one."""
    known = list(signature(function).parameters)

    @wraps(function)
    def checked(*arguments: P.args, **keywords: P.kwargs) -> T:
        _check_names(keywords, known)
        return function(*arguments, **keywords)

    return checked


def _field_names(options_class: Any) -> list[str]:
    return [field.name for field in fields(options_class)]


def _check_names(given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise UnknownOptionError(f"There is no option {name!r}. {suggestion(name, known)}")


def as_names(names: Any) -> tuple[str, ...]:
    """Column names, given as one name or several."""
    if not isinstance(names, Iterable):
        raise OptionError(f"Expected a column's name or a list of names, not {names!r}.")
    return (names,) if isinstance(names, str) else tuple(map(str, names))
