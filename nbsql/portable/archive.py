"""The portable file: a zip of model.json and one Parquet file per table of statistics.

It holds data only; importing derives the macros afresh. Zip's checksums reveal damage.
"""

import errno
import json
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from nbsql.data import Statistics, label_type
from nbsql.errors import DatabaseError, ModelError, NbsqlError
from nbsql.model import Model
from nbsql.planning import Plan
from nbsql.portable.manifest import check_version, decode_manifest, read_manifest
from nbsql.portable.statistics import COLUMNS, check_statistics, load_table
from nbsql.sql import Session, Template
from nbsql.storage import Home, save
from nbsql.storage.writing import check_writable

_transfer = Template("storage/transfer")

_MANIFEST = "model.json"

# What zipfile, json and the kinds raise when they are handed something of the wrong shape.
_MALFORMED = (
    BadZipFile,
    zlib.error,
    EOFError,
    RuntimeError,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
    ArithmeticError,
)


def write_archive(model: Model, file: IO[bytes]) -> None:
    with (
        model.session() as session,
        session.transaction(),  # One snapshot, even if another thread commits meanwhile.
        TemporaryDirectory(prefix="nbsql-") as folder,
        ZipFile(file, "w") as archive,
    ):
        manifest = read_manifest(session, model.home)
        archive.writestr(_MANIFEST, json.dumps(manifest, indent=1, ensure_ascii=False))
        for table, columns in COLUMNS.items():
            path = Path(folder, f"{table}.parquet")
            labels = label_type(model.plan.target) if "class" in columns else None
            session.run(_transfer.write(getattr(model.home.statistics, table), str(path), labels))
            archive.write(path, path.name)


def read_archive(
    con: Any, file: IO[bytes], origin: str, name: str | None, replace: bool, database: str | None
) -> Model:
    """Store the model in `file`, which messages call `origin`."""
    with _blaming(origin):
        archive = ZipFile(file)
        manifest = json.loads(archive.read(_MANIFEST))
        check_version(manifest, origin)
        own_name, plan, history = decode_manifest(manifest)
    with Session(con) as session, session.transaction():
        home = Home.of(session, own_name if name is None else name, database)
        check_writable(session, home, replace)
        with _blaming(origin):
            statistics = _read_statistics(session, archive, plan)
            model = Model(con, home, *save(session, home, plan, statistics, history))
            with session.writing():  # A model that cannot score is never committed.
                model.predict_one({})
        return model


def _read_statistics(session: Session, archive: ZipFile, plan: Plan) -> Statistics:
    tables = {}
    with TemporaryDirectory(prefix="nbsql-") as folder:
        for table in COLUMNS:
            path = Path(folder, f"{table}.parquet")
            with archive.open(path.name) as packed, path.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            tables[table] = load_table(session, table, path, plan)
    statistics = Statistics(**tables)
    check_statistics(session, statistics, plan)
    return statistics


@contextmanager
def _blaming(origin: str) -> Iterator[None]:
    """Report what is wrong with the file as such. Trouble with this machine keeps its name."""
    try:
        yield
    except (*_MALFORMED, OSError) as error:
        # A damaged offset shows as a seek before the start of the file.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise DatabaseError(f"{origin} cannot be unpacked: {error.strerror}.") from error
        detail = error if isinstance(error, NbsqlError) else f"{type(error).__name__}: {error}"
        raise ModelError(
            f"{origin} is damaged, or is no model that nbsql exported. Export it again. ({detail})"
        ) from error
