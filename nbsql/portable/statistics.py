"""Statistics read from a file that may come from anywhere."""

from pathlib import Path

from nbsql.data import Statistics, label_type
from nbsql.errors import DatabaseError, DataError
from nbsql.limits import check_limit
from nbsql.planning import Plan
from nbsql.sql import Session, Sql, Template

_sql = Template("portable/statistics")

COLUMNS = {
    "classes": ("class", "n"),
    "counts": ("feature", "value", "class", "n"),
    "moments": ("feature", "class", "n", "mean", "m2", "mean_rest", "peak_m2"),
    "idf": ("feature", "value", "idf"),
}

KEYS = ("feature", "value", "class")
"""These columns travel as text and tell rows apart. The others are numbers."""


def load_table(session: Session, table: str, path: Path, plan: Plan) -> Sql:
    """One Parquet file as a scratch table. What is no number or no label becomes NULL."""
    query = _sql.read(str(path), COLUMNS[table], label_type(plan.target))
    try:
        session.columns(query)
    except DatabaseError as error:
        raise DataError(f"The table {table} cannot be read. {error}") from error
    return session.scratch(table, query)


def check_statistics(session: Session, statistics: Statistics, plan: Plan) -> None:
    """Refuse what counting could not have made."""
    features = [feature.name for feature in plan.features]
    for table, columns in COLUMNS.items():
        keys = [column for column in columns if column in KEYS]
        numbers = [column for column in columns if column not in KEYS]
        query = _sql.fault(getattr(statistics, table), keys, numbers, statistics.classes, features)
        if fault := session.value(query):
            raise DataError(f"The table {table} has {fault}.")
    classes = session.value(_sql.size(statistics.classes))
    if not classes:
        raise DataError("There are no classes.")
    check_limit("classes", classes)
