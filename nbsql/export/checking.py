"""Statistics from a file that may come from anywhere."""

from pathlib import Path

from nbsql.data import Statistics
from nbsql.data.statistics import COLUMNS, KEYS
from nbsql.errors import DatabaseError, DataError, LimitError
from nbsql.limits import check_limit
from nbsql.planning import Plan
from nbsql.sql import Session, Template
from nbsql.storage.transfer import open_files

_sql = Template("export/statistics")
_relations = Template("sql/relations")

_MOST_MANIFEST_BYTES = 50 << 20
_ALWAYS_ALLOWED_BYTES = 256 << 20
_MOST_GROWTH = 200


class Allowance:
    """How far an archive may unpack. Each step is weighed before it is taken."""

    def __init__(self, archive_bytes: int) -> None:
        self.bytes = max(_ALWAYS_ALLOWED_BYTES, _MOST_GROWTH * archive_bytes)

    def check(self, size: float, is_manifest: bool = False) -> None:
        if size > (_MOST_MANIFEST_BYTES if is_manifest else self.bytes):
            raise LimitError(
                f"It unpacks to more than the limit: {_MOST_MANIFEST_BYTES >> 20} MB for "
                f"model.json, and for its tables {_ALWAYS_ALLOWED_BYTES >> 20} MB or "
                f"{_MOST_GROWTH} times the file's size, whichever is more."
            )


def load_statistics(session: Session, folder: Path, plan: Plan, allowed: Allowance) -> Statistics:
    """The Parquet files as scratch tables, unless counting could not have made them."""
    files = open_files(folder, plan.target)
    for table, columns in COLUMNS.items():
        relation = getattr(files, table)
        try:
            session.columns(_relations.everything(relation))
        except DatabaseError as error:
            raise DataError(f"The table {table} cannot be read. {error}") from error
        path = str(folder / f"{table}.parquet")
        allowed.check(session.value(_sql.declared_bytes(path)))
        allowed.check(session.value(_sql.bytes(relation, columns, allowed.bytes)))
    return checked_statistics(session, files.copied(session), plan)


def checked_statistics(session: Session, statistics: Statistics, plan: Plan) -> Statistics:
    """Refuse what counting could not have made."""
    features = [feature.name for feature in plan.features]
    for table, columns in COLUMNS.items():
        keys = [column for column in columns if column in KEYS]
        numbers = [column for column in columns if column not in KEYS]
        query = _sql.fault(getattr(statistics, table), keys, numbers, statistics.classes, features)
        if fault := session.value(query):
            raise DataError(f"The table {table} has {fault}.")
    if not (classes := session.count(statistics.classes)):
        raise DataError("There are no classes.")
    check_limit("classes", classes)
    return statistics
