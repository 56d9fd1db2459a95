"""JSON records as rows. DuckDB parses; the fields of nested objects become dotted columns."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from nbsql.errors import DatabaseError, SourceError
from nbsql.sources.layout import known
from nbsql.sources.paths import Stored
from nbsql.sql import Column, Session, Sql, Template
from nbsql.sql.columns import fold_case, fresh_name

_sql = Template("sources/relations")

Keys = tuple[str, ...]

_MIXED = "TEXT"  # The same type as VARCHAR, under a name that tells it from a column of strings.
_NO_RECORDS = (
    'holds no list of records, such as [{"text": "...", "label": "spam"}]. Save one, or a record '
    "on each line; pandas does with to_json(orient='records')."
)
_RECORD_LIMIT = 1 << 24
_MOST_FIELDS = 200
"""An object with more keys is a dictionary, and stays one column."""


def rows_of(
    session: Session, files: Sequence[Stored], wanted: Collection[str], as_text: Collection[bytes]
) -> tuple[Sql, list[Column]]:
    """The rows and their columns. Mixed values and the columns `as_text` become text."""
    length = max(file.end(1 << 20)[0] for file in files)
    scan = ([file.pattern for file in files], files[0].is_gzip)
    try:
        found = session.rows(_sql.structures(records := _sql.json(*scan, _RECORD_LIMIT)))
    except DatabaseError as error:
        if "maximum_object_size" not in str(error):
            raise
        found = session.rows(_sql.structures(records := _sql.json(*scan, min(length, 2**31))))
    fields = _fields(found, files[0].name)
    if sum(count for _, count, _ in found) == len(files) and not known(_dotted(fields), wanted):
        lists = [_sql.json_list(records, _pointer(k)) for k in fields if fields[k] == "JSON[]"]
        if len(lists) > 1:
            lists = [each for each in lists if _has_columns(session, each, wanted)]
        if len(lists) == 1:
            [records] = lists
            fields = _fields(found := session.rows(_sql.structures(records)), files[0].name)
        elif all("[" in type or any(map(str.isdigit, keys[:2])) for keys, type in fields.items()):
            raise SourceError(f"{files[0].name} {_NO_RECORDS}")

    names: dict[Keys, str] = {}
    taken: set[bytes] = set()
    # Sorted, so that keys which differ only in case get the same names in every file.
    for name, keys in sorted(zip(_dotted(fields), fields, strict=True), reverse=True):
        names[keys] = fresh_name(name, taken)
    rounded = ("BIGINT", "DOUBLE") if any(has_huge for _, _, has_huge in found) else ()
    columns = [
        Column(names[k], _MIXED if type in rounded or fold_case(names[k]) in as_text else type)
        for k, type in fields.items()
    ]
    pairs = [(column.name, Sql(column.type)) for column in columns]
    return _sql.json_fields(records, list(map(_pointer, fields)), pairs), columns


def _has_columns(session: Session, records: Sql, wanted: Collection[str]) -> bool:
    structures = [json.loads(text) for text, *_ in session.rows(_sql.structures(records))]
    return known(_dotted(dict(_leaves(structures, ()))), wanted) > 0


def _fields(structures: Sequence[tuple[Any, ...]], file: str) -> dict[Keys, str]:
    if not structures:
        raise SourceError(f"{file} is empty.")
    fields = dict(_leaves([json.loads(text) for text, *_ in structures], ()))
    if () in fields:
        raise SourceError(f"{file} {_NO_RECORDS}")
    return fields


def _leaves(values: list[Any], keys: Keys) -> Iterator[tuple[Keys, str]]:
    """Each field's type. `values` are what json_structure says of one place in the records."""
    values = [value for value in values if value != "NULL"]
    children = defaultdict(list)
    for value in values:
        for key, child in value.items() if isinstance(value, dict) else ():
            children[key].append(child)
    if not children or not all(isinstance(value, dict) or value == "JSON" for value in values):
        yield keys, _type(values)
    elif keys and len(children) > _MOST_FIELDS:
        yield keys, "JSON"
    else:
        for key, child_values in children.items():
            yield from _leaves(child_values, (*keys, key))


def _type(values: list[Any]) -> str:
    if values and all(isinstance(value, list) for value in values):
        items = [value[0] for value in values if value[0] != "NULL"]
        return "JSON[]" if any(isinstance(item, dict) for item in items) else _type(items) + "[]"
    types = {"BIGINT" if value == "UBIGINT" else str(value) for value in values}
    if types in ({"BIGINT"}, {"BOOLEAN"}, {"VARCHAR"}):
        return types.pop()
    return "DOUBLE" if types and types <= {"BIGINT", "DOUBLE"} else _MIXED


def _dotted(fields: Collection[Keys]) -> list[str]:
    return [".".join(keys).replace("\0", "") or "column" for keys in fields]


def _pointer(keys: Keys) -> str:
    return "".join("/" + key.replace("~", "~0").replace("/", "~1") for key in keys)
