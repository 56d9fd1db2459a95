"""Flags' texts as the library's values. Each function is a click callback."""

import ast
import csv
import re
from collections.abc import Sequence
from typing import Any

from click import BadParameter

from nbsql.errors import OptionError

_KIND = re.compile(r"(?P<columns>.+?)=\s*(?P<kind>\w+\s*(\(.*\))?)\s*", re.DOTALL)
_CONSTANTS = {"true": True, "false": False, "none": None}


def names(_context: object, _flag: object, texts: Sequence[str]) -> list[str] | None:
    """`a,b` or a repeated flag."""
    return [name for text in texts for name in _split(text)] or None


def settings(_context: object, _flag: object, texts: Sequence[str]) -> dict[str, str] | None:
    """`COL=VALUE`, where the value may hold anything."""
    given: dict[str, str] = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not (name and equals):
            raise BadParameter(f"{text!r} must look like plan=pro.")
        if given.setdefault(name, value) != value:
            raise BadParameter(f"{name!r} is given two values.")
    return given or None


def priors(_context: object, _flag: object, text: str | None) -> str | dict[str, float] | None:
    """`uniform`, `empirical` or `yes=0.3,no=0.7`."""
    if text is None or text in ("uniform", "empirical"):
        return text
    return dict(_numbered(part, "uniform, empirical or yes=0.3,no=0.7") for part in _split(text))


def costs(_context: object, _flag: object, texts: Sequence[str]) -> dict[str, Any] | None:
    """`ACTUAL:PREDICTED=COST`."""
    example = "yes:no=5, the cost of predicting no for a row that is yes"
    matrix: dict[str, dict[str, float]] = {}
    for text in texts:
        mistake, cost = _numbered(text, example)
        if len(labels := _split(mistake, ":")) != 2:
            raise BadParameter(f"{text!r} must look like {example}.")
        matrix.setdefault(labels[0], {})[labels[1]] = cost
    return matrix or None


def kinds(_context: object, _flag: object, texts: Sequence[str]) -> dict[str, Any] | None:
    """`age=kde`, `a,b=poisson` or `height=binned(edges=[64,71])`."""
    chosen: dict[str, Any] = {}
    for text in texts:
        try:
            if not (parts := _KIND.fullmatch(text)):
                raise ValueError(text)
            chosen |= dict.fromkeys(_split(parts["columns"]), _kind(parts["kind"]))
        except OptionError as error:
            raise BadParameter(str(error)) from error
        except (SyntaxError, ValueError, TypeError) as error:
            raise BadParameter(
                f"{text!r} must look like age=kde or 'height=binned(edges=[64,71])'."
            ) from error
    return chosen or None


def _kind(text: str) -> Any:
    from nbsql.kinds import make_kind

    match ast.parse(text, mode="eval").body:
        case ast.Name(name):
            make_kind(name)
            return name  # A bare name leaves the settings to the method.
        case ast.Call(ast.Name(name), [], keywords):
            return make_kind(name, {str(each.arg): _setting(each.value) for each in keywords})
    raise ValueError(text)


def _setting(node: ast.expr) -> Any:
    """A Python literal, in which a word needs no quotes: the shell has taken one pair already."""
    match node:
        case ast.Name(word):
            return _CONSTANTS.get(word, word)
        case ast.List(items) | ast.Tuple(items):
            return [_setting(item) for item in items]
    return ast.literal_eval(node)


def _split(text: str, separator: str = ",") -> list[str]:
    """As a line of CSV, so that double quotes protect a separator."""
    return next(csv.reader([text], delimiter=separator, skipinitialspace=True))


def _numbered(text: str, example: str) -> tuple[str, float]:
    name, equals, number = text.rpartition("=")
    try:
        return name, float(number if equals else "")
    except ValueError:
        raise BadParameter(f"{text!r} must look like {example}.") from None
