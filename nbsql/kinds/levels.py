"""Finding a cell among a column's known levels, however it is spelt."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from nbsql.kinds.base import Smoother
from nbsql.sql import Column, Session, Sql, Template

_sql = Template("kinds/levels")

UNKNOWN = 1
"""The code of a level that training never saw. Known levels follow, from 2."""

# CSV readers turn these words into booleans, so a level may arrive as any of its set.
_BOOLEAN_SPELLINGS = ({"true", "t", "yes", "y"}, {"false", "f", "no", "n"})

# Up to here, comparing with each level in turn is faster than an enum's hash table.
_FEW_LEVELS = 24


def spell_level(column: Column, key: Sql) -> Sql:
    """The text under which a level of this column is stored."""
    return _sql.spell(key, column.family in ("text", "enum"))


def plain_spellings(session: Session, levels: Iterable[str | None]) -> dict[str, str]:
    """Each level without its case, padding and trailing zeros, as scoring will reduce a cell."""
    texts = list({level for level in levels if level is not None})
    return dict(session.rows(_sql.plain_spellings(texts))) if texts else {}


def level_code(
    smoother: Smoother,
    column: Column,
    cell: Sql,
    levels: Sequence[str | None],
    plain: Mapping[str, str],
) -> Sql:
    """The code of a cell among `levels`. If the missing value is a level, it comes last."""
    known = [level for level in levels if level is not None]
    missing = len(known) + 2 if None in levels else UNKNOWN
    aliases = _aliases(column, known, plain)
    if column.family == "float":
        aliases["nan"] = missing
    hashed = len(known) > _FEW_LEVELS and not any("\0" in level for level in known)
    return smoother.code(column.name, _sql.code(cell, known, hashed, aliases, missing))


def _aliases(column: Column, levels: Sequence[str], plain: Mapping[str, str]) -> dict[str, int]:
    """Codes by plain spelling. A spelling that two levels share stands for neither."""
    pairs = [(plain[level], code) for code, level in enumerate(levels, 2)]
    spelt = {spelling for spelling, _ in pairs}
    for words, digit in zip(_BOOLEAN_SPELLINGS, "10", strict=True):
        usual = words & {"true", "false"}
        others = words | {digit} if column.family == "boolean" else usual
        pairs += [
            (other, code)
            for spelling, code in list(pairs)
            if spelling in words or (spelling == digit and column.family == "integer")
            for other in sorted(others - spelt)
        ]
    uses = Counter(spelling for spelling, _ in pairs)
    return {spelling: code for spelling, code in pairs if uses[spelling] == 1}
