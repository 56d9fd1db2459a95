"""PostgreSQL 14 and later."""

import re

from nbsql.errors import ModelError
from nbsql.export.engine import Engine
from nbsql.sql import Sql, Template, literal

_sql = Template("export/postgres")
_text = Template("export/postgres_text")
_script = Template("export/postgres_script")

_TYPES = {
    "VARCHAR": "text",
    "U?(TINYINT|SMALLINT)|INTEGER": "integer",
    "UINTEGER|BIGINT": "bigint",
    "UBIGINT|U?HUGEINT|DECIMAL.*": "numeric",
    "FLOAT": "real",
    "DOUBLE": "float8",
    "TIMESTAMP_.*": "timestamp",
}


def _literal(text: str) -> Sql:
    """Escapes read the same under any settings, and survive a change of line ends."""
    if "\0" in text:
        raise ModelError(f"PostgreSQL's text cannot hold the NUL character in {text!r}.")
    escaped = re.sub(r"[\\\x01-\x1f]", lambda found: f"\\x{ord(found[0]):02x}", text)
    return literal(text) if escaped == text else Sql("E" + literal(escaped))


def _label(text: str, stored_type: str) -> Sql:
    own = (name for pattern, name in _TYPES.items() if re.fullmatch(pattern, stored_type))
    return Sql(f"{_literal(text)}::{next(own, stored_type.lower())}")


POSTGRES = Engine(
    title="PostgreSQL",
    longest_name=63,
    most_columns=1_600,
    text=_literal,
    label=_label,
    greatest=_sql.greatest,
    fail=_sql.fail,
    number=_sql.number,
    seconds=_sql.seconds,
    calendar=_sql.calendar,
    spelt=_sql.spelt,
    spelt_number=_sql.spelt_number,
    plain=_sql.plain,
    items=_sql.items,
    entries=_sql.entries,
    words=_text.terms,
    join_term=_sql.join_term,
    array=_sql.array,
    script=_script.script,
)
