"""Statistics as Parquet files: to export them, or to move them between connections."""

from pathlib import Path
from tempfile import TemporaryDirectory

from nbsql.data import Statistics, label_type
from nbsql.data.statistics import COLUMNS
from nbsql.sql import Column, Session, Template

_sql = Template("storage/tables")


def write_files(session: Session, statistics: Statistics, folder: Path) -> list[Path]:
    paths = [folder / f"{table}.parquet" for table in COLUMNS]
    for path, (table, columns) in zip(paths, COLUMNS.items(), strict=True):
        session.run(_sql.to_parquet(getattr(statistics, table), columns, str(path)))
    return paths


def open_files(folder: Path, target: Column) -> Statistics:
    return Statistics.read(
        lambda table: _sql.from_parquet(str(folder / f"{table}.parquet")), label_type(target)
    )


def bring(origin: Session, statistics: Statistics, session: Session, target: Column) -> Statistics:
    """Copy statistics into the scratch tables of a session that shares no database with them."""
    with TemporaryDirectory(prefix="nbsql-") as folder:
        write_files(origin, statistics, Path(folder))
        return open_files(Path(folder), target).copied(session)
