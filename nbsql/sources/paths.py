"""Find the files that a path names, and open their bytes and their text."""

import atexit
import codecs
import glob
import gzip
import io
import logging
import os
import re
import shutil
import sys
import tempfile
import uuid
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import IO, Literal, cast

from nbsql.errors import SourceError
from nbsql.sources.file import File, option

Format = Literal["delimited", "json", "parquet", "workbook"]

_log = logging.getLogger("nbsql")
_DATA_SUFFIX = r"\.(csv|tsv|tab|txt|parquet|json|jsonl|ndjson|xlsx|xlsm|xls|ods|gz)$"
# Left to choose among all single-byte encodings, a detector is mostly wrong on a few accents.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_DETECTED_BYTES = 16_000_000


@dataclass(frozen=True)
class Stored:
    """One file on disk, which can be read more than once."""

    path: Path
    name: str
    """What messages call it."""

    encoding: str = "utf-8"

    @property
    def pattern(self) -> str:
        """The path for DuckDB, which takes every path for a glob."""
        return glob.escape(str(self.path))

    @property
    def compression(self) -> str:
        with self.path.open("rb") as stream:
            return "gzip" if stream.read(2) == b"\x1f\x8b" else "none"

    def open_bytes(self) -> IO[bytes]:
        if self.compression == "gzip":
            return cast(IO[bytes], gzip.open(self.path))
        return self.path.open("rb")

    def head(self, size: int) -> bytes:
        with self.open_bytes() as stream:
            return stream.read(size)

    def open_text(self) -> IO[str]:
        return io.TextIOWrapper(self.open_bytes(), self.encoding, newline="")

    def as_text(self, encoding: str | None) -> "Stored":
        """With the encoding given, or else the one that chardet finds."""
        if encoding is None:
            import chardet

            encoding = chardet.detect(
                self.head(_DETECTED_BYTES), max_bytes=_DETECTED_BYTES, include_encodings=_ENCODINGS
            )["encoding"]
            if encoding is None:
                raise SourceError(
                    f"{self.name} does not look like text. If it is, give {option('encoding')}."
                )
            if encoding == "Windows-1252":
                _log.warning(
                    f"{self.name} is not UTF-8 and is read as {encoding}. "
                    f"If its letters look wrong, give {option('encoding')}."
                )
        name = codecs.lookup(encoding).name
        return replace(self, encoding="utf-8" if name == "ascii" else name)

    def format(self) -> Format:
        """By the contents, since a pipe has no name and exports are often misnamed."""
        head = self.head(512)
        if re.match(rb"PAR1[\x00-\x1f]", head) or self.path.suffix.lower() == ".parquet":
            return "parquet"
        if head.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
            return "workbook"
        is_named_json = re.search(r"\.(json|jsonl|ndjson)(\.gz)?$", self.name, re.IGNORECASE)
        return "json" if is_named_json or re.match(rb'\s*\[?\s*\{\s*"', head) else "delimited"


def has_data_suffix(path: str) -> bool:
    return re.search(_DATA_SUFFIX, path, re.IGNORECASE) is not None


def find(file: File) -> list[Stored]:
    """The files named, in order. Paths are absolute: a lazy result may outlive a `chdir`."""
    if file.path == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise SourceError("'-' reads standard input, but nothing is piped in.")
        return [Stored(_standard_input(sys.stdin.buffer), str(file))]
    path = Path(file.path).expanduser()
    if path.is_dir():
        raise SourceError(f"{file} is a folder. Name its files, as in '{path / '*.csv'}'.")
    if path.is_file():
        return [Stored(path.absolute(), str(file))]
    if path.exists():  # A named pipe, as `<(command)` makes.
        with path.open("rb") as pipe:
            return [Stored(_saved(pipe), str(file))]
    matches = sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207 - may be absolute
    if found := [Stored(Path(name).absolute(), name) for name in matches if Path(name).is_file()]:
        return found
    if "://" in str(file):
        raise SourceError(f"{file} is not a local file. Read it with a query: FROM '{file}'.")
    raise SourceError(f"There is no file {file}.")


def private_file() -> Path:
    """A new path that lasts until exit, because results are fetched after their session ends."""
    return _private_folder(os.getpid()) / uuid.uuid4().hex


@cache
def _private_folder(owner: int) -> Path:
    folder = Path(tempfile.mkdtemp(prefix="nbsql-"))

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:  # A forked child inherits its parent's exit handlers.
            shutil.rmtree(folder, ignore_errors=True)

    return folder


def _saved(pipe: IO[bytes]) -> Path:
    path = private_file()
    with path.open("wb") as copy:
        shutil.copyfileobj(pipe, copy)
    return path


# One command may open standard input twice: to learn from it, then to fill in its labels.
_standard_input = cache(_saved)
