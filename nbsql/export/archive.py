"""The portable file: a zip of model.json and one Parquet file per table of statistics.

It holds data only; importing derives the macros afresh. Zip's checksums reveal damage.
"""

import errno
import io
import json
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from nbsql.data.statistics import COLUMNS
from nbsql.errors import DatabaseError, LimitError, ModelError, NbsqlError
from nbsql.export.checking import Allowance, load_statistics
from nbsql.export.manifest import decode_manifest, encode_manifest
from nbsql.scoring.decision import DecisionSql
from nbsql.sql import Session
from nbsql.storage import ModelSchema, StoredModel
from nbsql.storage.format_1 import upgraded_statistics
from nbsql.storage.transfer import write_files
from nbsql.storage.writing import check_writable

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


def write_archive(stored: StoredModel, file: IO[bytes]) -> None:
    with (
        Session(stored.con) as session,
        session.transaction(),  # One snapshot, even if another thread commits meanwhile.
        TemporaryDirectory(prefix="nbsql-") as folder,
        ZipFile(file, "w") as archive,
    ):
        stored.refresh(session)
        manifest = encode_manifest(stored.schema.model, stored.metadata)
        archive.writestr(_MANIFEST, json.dumps(manifest, indent=1, ensure_ascii=False))
        for path in write_files(session, stored.statistics, Path(folder)):
            archive.write(path, path.name)


def read_archive(
    con: Any, file: IO[bytes], origin: str, name: str | None, replace: bool, database: str | None
) -> StoredModel:
    """Store the model in `file`, which messages call `origin`."""
    with _blaming(origin):
        allowed, archive = Allowance(file.seek(0, io.SEEK_END)), ZipFile(file)
        # zipfile stops at a member's declared size, so these bound what is unpacked.
        allowed.check(archive.getinfo(_MANIFEST).file_size, is_manifest=True)
        allowed.check(sum(member.file_size for member in archive.infolist()))
        with archive.open(_MANIFEST) as packed:
            manifest = json.loads(packed.read(archive.getinfo(_MANIFEST).file_size + 1))
        own_name, plan, history = decode_manifest(manifest, origin)
    with Session(con) as session, session.transaction():
        stored = StoredModel(
            con, ModelSchema.of(session, own_name if name is None else name, database)
        )
        check_writable(session, stored.schema, replace)
        with _blaming(origin):
            with TemporaryDirectory(prefix="nbsql-") as folder:
                _unpack(archive, Path(folder))
                statistics = load_statistics(session, Path(folder), plan, allowed)
            if manifest["format_version"] == 1:
                statistics = upgraded_statistics(statistics, plan)
            stored.save(session, plan, statistics, history)
            with session.writing():  # A model that cannot score is never committed.
                stored.single_scorer(session).predict(session, {}, DecisionSql())
    return stored


def _unpack(archive: ZipFile, folder: Path) -> None:
    for name in (f"{table}.parquet" for table in COLUMNS):
        with archive.open(name) as packed, (folder / name).open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)


@contextmanager
def _blaming(origin: str) -> Iterator[None]:
    """Report what is wrong with the file as such. Trouble with this machine keeps its name."""
    try:
        yield
    except LimitError as error:
        raise LimitError(f"{origin} cannot be imported. {error}") from error
    except (*_MALFORMED, OSError) as error:
        # A damaged offset shows as a seek before the start of the file.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise DatabaseError(f"{origin} cannot be unpacked: {error.strerror}.") from error
        detail = error if isinstance(error, NbsqlError) else f"{type(error).__name__}: {error}"
        raise ModelError(
            f"{origin} is damaged, or is no model that nbsql exported. Export it again. ({detail})"
        ) from error
