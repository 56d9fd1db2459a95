"""Find the files that a path names, and open their bytes and their text."""

import atexit
import bz2
import codecs
import glob
import gzip
import io
import logging
import lzma
import os
import re
import shutil
import sys
import tempfile
import uuid
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import IO, cast
from urllib.parse import unquote

from nbsql.errors import SourceError, listing
from nbsql.sources.file import File, option

_log = logging.getLogger("nbsql")
_DATA_SUFFIX = r"\.(csv|tsv|tab|txt|parquet|json|jsonl|ndjson|xlsx|xlsm|xls|ods|gz)$"
# Left to choose among all single-byte encodings, a detector is mostly wrong on a few accents.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_DETECTED_BYTES = 16_000_000
# Ctrl-A delimiters, a closing Ctrl-Z and colour codes would make text look binary.
_CONTROLS_AS_SPACES = bytes.maketrans(b"\x01\x1a\x1b\x1f", b"    ")

_private_folders: set[Path] = set()


@dataclass(frozen=True)
class Stored:
    """One file on disk, which can be read more than once."""

    path: Path
    name: str
    """The path as the user gave it."""

    @property
    def pattern(self) -> str:
        """The path for DuckDB, which takes every path for a glob."""
        return glob.escape(str(self.path))

    @property
    def partition(self) -> dict[str, str]:
        """What folders such as month=3 say of its rows."""
        pairs = (folder.partition("=") for folder in Path(self.name).parent.parts)
        return {unquote(name): unquote(value) for name, equals, value in pairs if name and equals}

    @property
    def is_copy(self) -> bool:
        return self.path.parent in _private_folders

    @property
    def is_gzip(self) -> bool:
        with self.path.open("rb") as stream:
            return stream.read(2) == b"\x1f\x8b"

    def open_bytes(self) -> IO[bytes]:
        return cast(IO[bytes], gzip.open(self.path)) if self.is_gzip else self.path.open("rb")

    def head(self, size: int) -> bytes:
        with self.open_bytes() as stream:
            return stream.read(size)

    def end(self, size: int) -> tuple[int, bytes]:
        """The length and the last bytes. Getting there checks a gzip file, as DuckDB does not."""
        with self.open_bytes() as stream:
            if not self.is_gzip:
                stream.seek(max(0, self.path.stat().st_size - size))
            tail = b""
            while block := stream.read(size):
                tail = block if len(block) == size else (tail + block)[-size:]
            return stream.tell(), tail

    def lines(self, skip: int | None = None) -> Iterator[str]:
        """Without the NULs of fixed-width exports, or the marks that open and close a file."""
        with io.TextIOWrapper(self.open_bytes(), "utf-8", newline="") as text:
            for line in islice(text, skip, None):
                yield line.replace("\0", "").strip("\ufeff\x1a")

    def in_utf8(self, encoding: str | None) -> "Stored":
        """Itself, or a copy if the encoding given or found is another."""
        encoding = encoding or self._encoding()
        is_utf8 = codecs.lookup(encoding).name in ("ascii", "utf-8", "utf-8-sig")
        return self if is_utf8 else self.decoded(encoding)

    def decoded(self, encoding: str) -> "Stored":
        with self.open_bytes() as stream:
            text = io.TextIOWrapper(stream, encoding, newline="")
            with (path := private_file()).open("w", encoding="utf-8", newline="") as copy:
                shutil.copyfileobj(text, copy)
        return Stored(path, self.name)

    def _encoding(self) -> str:
        import chardet

        head = self.head(_DETECTED_BYTES).translate(_CONTROLS_AS_SPACES)
        found = chardet.detect(head, max_bytes=_DETECTED_BYTES, include_encodings=_ENCODINGS)
        advice = f"give {option('encoding')}."
        if (encoding := found["encoding"]) is None:
            raise SourceError(f"{self.name} does not look like text. If it is, {advice}")
        if encoding == "Windows-1252":
            _log.warning(
                f"{self.name} is not UTF-8 and is read as {encoding}. "
                f"If its letters look wrong, {advice}"
            )
        return encoding

    def unpacked(self) -> "Stored":
        """The contents of a bzip2, xz or zip file. Any other file, or a workbook, is itself."""
        if magic := re.match(rb"(BZh\d1AY)|\xfd7zXZ", self.head(8)):
            with (bz2.BZ2File if magic[1] else lzma.LZMAFile)(self.path) as stream:
                return Stored(_saved(stream), self.name)
        if not (self.head(4) == b"PK\x03\x04" and zipfile.is_zipfile(self.path)):
            return self
        with zipfile.ZipFile(self.path) as archive:
            names = [
                n for n in archive.namelist() if not re.search(r"^__MACOSX|(^|/)\.[^/]*$|/$", n)
            ]
            if {"[Content_Types].xml", "mimetype"} & set(names):
                return self
            if len(names) != 1:
                raise SourceError(f"{self.name} holds {listing(names, 3)}. Unzip it and name one.")
            with archive.open(names[0]) as member:
                return Stored(_saved(member), self.name)


def has_data_suffix(path: str) -> bool:
    return re.search(_DATA_SUFFIX, path, re.IGNORECASE) is not None


def find(file: File) -> list[Stored]:
    """The files named, in order. Paths are absolute: a lazy result may outlive a `chdir`."""
    if file.path == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise SourceError("'-' reads standard input, but nothing is piped in.")
        return [Stored(_standard_input(sys.stdin.buffer), str(file))]
    path = Path(file.path).expanduser()
    if path.is_file():
        return [Stored(path.absolute(), str(file))]
    if path.exists() and not path.is_dir():  # A named pipe, as `<(command)` makes.
        with path.open("rb") as pipe:
            return [Stored(_saved(pipe), str(file))]
    pattern = f"{glob.escape(str(path))}/**" if path.is_dir() else str(path)
    matches = sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207 - may be absolute
    found = [Stored(Path(name).absolute(), name) for name in matches if Path(name).is_file()]
    if found or path.is_dir():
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
    _private_folders.add(folder)

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:  # A forked child inherits its parent's exit handlers.
            shutil.rmtree(folder, ignore_errors=True)

    return folder


def _saved(stream: IO[bytes]) -> Path:
    path = private_file()
    with path.open("wb") as copy:
        shutil.copyfileobj(stream, copy)
    return path


# One command may open standard input twice: to learn from it, then to fill in its labels.
_standard_input = cache(_saved)
