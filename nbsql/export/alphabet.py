"""DuckDB's Unicode tables, written out. Another database's depend on its locale, or are absent."""

import unicodedata
from collections.abc import Collection
from itertools import permutations
from typing import NamedTuple

from nbsql.sql import Session, Sql, Template

_sql = Template("export/alphabet")


class Spelling(NamedTuple):
    """What makes a level plain, once its ASCII letters are lower case."""

    spaces: str
    replacements: list[tuple[str, str]]


class Alphabet(NamedTuple):
    """What splits a text into words. Classes are the inside of a regular expression's brackets."""

    capitals: str
    small: str
    letters: Sql
    symbols: Sql
    marks: Sql
    unspaced: Sql


def decomposed(text: str) -> str:
    """Plain spellings are compared in this form, which replacing letter by letter can reach."""
    return unicodedata.normalize("NFD", text)


def spelling(session: Session, letters: Collection[str]) -> Spelling:
    """Only for the letters of known levels: any other makes a cell unknown in either case."""
    known, spaces = {*letters, *"0.: "}, ""
    replacements = []
    for letter, plain, is_space in session.rows(_sql.plain_letters()):
        spaces += letter * is_space
        parts = decomposed(plain)
        if parts != letter and known.issuperset(parts):
            replacements.append((letter, parts))
    marks = permutations(sorted(filter(unicodedata.combining, known)), 2)
    swaps = [(a + b, b + a) for a, b in marks if decomposed(a + b) == b + a]
    return Spelling(" " + spaces, replacements + swaps)


def alphabet(session: Session, letters: Collection[str]) -> Alphabet:
    """With only the capitals of these letters, since translating takes time by the letter."""
    pairs = [pair for pair in session.rows(_sql.capitals()) if pair[1] in letters]
    capitals, small = ("".join(pair[side] for pair in pairs) for side in (0, 1))
    classes = [""] * 4
    for number, first, last in session.rows(_sql.classes()):
        classes[number] += _escaped(first) + f"-{_escaped(last)}" * (last > first)
    return Alphabet(capitals, small, *map(Sql, classes))


def _escaped(point: int) -> str:
    return f"\\u{point:04X}" if point <= 0xFFFF else f"\\U{point:08X}"
