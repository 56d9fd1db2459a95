"""The field's own formats as delimited text: fastText lines, ARFF and a folder for each class."""

import logging
import re
from collections.abc import Iterator, Sequence
from itertools import starmap, takewhile
from pathlib import Path
from statistics import mode

from nbsql.errors import SourceError, listing
from nbsql.sources.delimited import Sheet, copied
from nbsql.sources.file import File
from nbsql.sources.layout import Layout, Row, distinct_names
from nbsql.sources.paths import Stored, has_data_suffix

_log = logging.getLogger("nbsql")
_LABEL = r"(?<!\S)__label__(\S+)"
_ATTRIBUTE = r"""(?i)@attribute\s+(?:'([^']+)'|"([^"]+)"|([^\s{]+))\s*(\{|string)?"""
_ARFF_VALUE = r"""\s*(?:'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)"|([^,\t]*?))(?:\s%.*| *[,\t])"""


def fasttext(file: Stored) -> Sheet:
    def rows() -> Iterator[tuple[int, Row]]:
        for number, line in enumerate(file.lines(), start=1):
            if len(labels := re.findall(_LABEL, line)) > 1:
                raise SourceError(f"Line {number} of {file.name} has several labels. Keep one.")
            yield number, [re.sub(_LABEL, "", line).strip(), "".join(labels)]

    return copied(file, rows(), Layout(("text", "label")))


def arff(file: Stored) -> Sheet:
    lines = (
        (n, line.strip()) for n, line in enumerate(file.lines(), 1) if line.strip()[:1] not in "%"
    )
    heading = takewhile(lambda pair: not pair[1].lower().startswith("@data"), lines)
    attributes = [found for _, line in heading if (found := re.match(_ATTRIBUTE, line))]
    names = distinct_names([found[1] or found[2] or found[3] for found in attributes])
    if not names:
        raise SourceError(f"{file.name} has no @attribute.")

    def values(number: int, line: str) -> tuple[int, Row]:
        if line.startswith("{"):
            raise SourceError(f"Line {number} of {file.name} is sparse. Save it as dense ARFF.")
        cells = ("".join(parts).strip() for parts in re.findall(_ARFF_VALUE, line + ","))
        return number, [
            "" if cell == "?" else re.sub(r"\\[nrt]|\\(.)", lambda m: m[1] or " ", cell)
            for cell in cells
        ]

    nominal = tuple(name for name, found in zip(names, attributes, strict=True) if found[4])
    return copied(file, starmap(values, lines), Layout(names, codes=nominal))


def folder(files: Sequence[Stored], options: File) -> Sheet:
    """Each text has its subfolder's name as its label, or without subfolders its own as `file`."""
    root = Path(options.path).expanduser().absolute()
    texts = [file for file in files if file.path.parent != root] or files
    suffix = mode([file.path.suffix for file in texts] or [".csv"])
    if suffix.lower() != ".txt" and has_data_suffix(suffix):
        example = Path(options.path, "**", f"*{suffix}")
        raise SourceError(f"{options} is a folder. Name its files, as in '{example}'.")
    places = [file.path.relative_to(root).parts for file in texts]
    if min(map(len, places)) > 2:
        _log.warning(
            f"The labels in {options} are {listing(sorted({place[0] for place in places}))}. If "
            "the classes are the folders inside these, name the folder that holds them."
        )
    rows = (
        ["".join(file.in_utf8(options.encoding).lines()), place[0]]
        for file, place in zip(texts, places, strict=True)
    )
    names = ("text", "file" if texts[0].path.parent == root else "label")
    return copied(Stored(root, str(options)), enumerate(rows), Layout(names))
