"""SQLite 3.38 and later, with its mathematical functions."""

import re

from nbsql.export.engine import Engine
from nbsql.kinds.portable import number
from nbsql.sql import Column, Sql, Template, literal

_sql = Template("export/sqlite")
_script = Template("export/sqlite_script")


def _literal(text: str) -> Sql:
    """The shell drops a carriage return before a line's end, so control characters go by number."""
    spelt = re.sub(
        r"[\0-\x1f]", lambda found: f"' || char({ord(found[0])}) || '", text.replace("'", "''")
    )
    return Sql(f"'{spelt}'" if text.isprintable() else f"('{spelt}')")


def _label(text: str, stored_type: str) -> Sql:
    family = Column("", stored_type).family
    if family == "boolean":
        return literal(int(text == "true"))
    if family == "float":
        return Sql(text.replace("inf", "9e999")) if "inf" in text else number(float(text))
    return literal(int(text)) if family == "integer" else _literal(text)


SQLITE = Engine(
    title="SQLite",
    longest_name=1_000,
    most_columns=2_000,
    text=_literal,
    label=_label,
    greatest=_sql.greatest,
    fail=_sql.fail,
    number=_sql.number,
    seconds=_sql.seconds,
    calendar=_sql.calendar,
    spelt=_sql.spelt,
    spelt_number=lambda level, _: _sql.spelt_number(_label(level, "DOUBLE")),
    plain=_sql.plain,
    items=_sql.items,
    entries=_sql.entries,
    join_term=_sql.join_term,
    script=_script.script,
)
