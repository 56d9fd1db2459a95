"""Moving statistics between connections that share no database."""

from pathlib import Path
from tempfile import TemporaryDirectory

from nbsql.data import Statistics, label_type
from nbsql.sql import Column, Session, Template

_sql = Template("storage/transfer")


def bring(origin: Session, statistics: Statistics, session: Session, target: Column) -> Statistics:
    """Copy statistics into `session`'s scratch tables, by way of Parquet files."""
    tables = {}
    with TemporaryDirectory(prefix="nbsql-") as folder:
        for name, relation in vars(statistics).items():
            path = str(Path(folder, f"{name}.parquet"))
            label = label_type(target) if name != "idf" else None
            origin.run(_sql.write(relation, path, label))
            tables[name] = session.scratch(name, _sql.read(path, label))
    return Statistics(**tables)
