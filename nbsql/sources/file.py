"""A file, with the options that settle what its contents leave open."""

import os
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from nbsql.errors import OptionError


@dataclass(frozen=True)
class File:
    """A path, a glob or "-" for standard input. Options left out are worked out from the file."""

    path: str | os.PathLike[str]
    _: KW_ONLY

    delimiter: str | None = None
    """The character between fields; "tab" is a tab."""

    decimal: str | None = None
    """The decimal mark, "." or ",". The other may separate thousands."""

    encoding: str | None = None
    """Any encoding that Python knows, such as "cp1251"."""

    skip: int | None = None
    """The number of lines above the column names."""

    no_header: bool = False
    """The first row is data. The columns are then column1, column2 and so on."""

    missing: str | Sequence[str] | None = None
    """What marks a missing value in every column, in place of the usual markers."""

    date_format: str | None = None
    """A strptime format, such as "%d/%m/%Y"."""

    last_year: int | None = None
    """The latest year that two digits can mean."""

    sheet: str | None = None
    """A workbook's sheet, by name."""

    scan_all: bool = False
    """Check every row of a large file before choosing types, as is done for a small one."""

    verbatim: bool = False
    """Pass every cell through as the text that it was. A model still reads the values meant."""

    def __post_init__(self) -> None:
        if self.delimiter in ("tab", r"\t"):
            object.__setattr__(self, "delimiter", "\t")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise OptionError(f"The delimiter must be one character, not {self.delimiter!r}.")
        if self.decimal not in (None, ".", ","):
            raise OptionError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        if self.skip is not None and not (isinstance(self.skip, int) and self.skip >= 0):
            raise OptionError(f"skip must be a number of lines, not {self.skip!r}.")
        if self.date_format is not None and "%" not in self.date_format:
            raise OptionError(f"A date format looks like '%d/%m/%Y', not {self.date_format!r}.")
        if self.last_year is not None and self.last_year not in range(1000, 10000):
            raise OptionError(f"last_year must have four digits, not {self.last_year!r}.")
        try:
            "a".encode(self.encoding or "utf-8")
        except LookupError:
            raise OptionError(f"There is no encoding named {self.encoding!r}.") from None

    @property
    def markers(self) -> list[str] | None:
        """`missing` as a list. A blank is always one."""
        given = [self.missing] if isinstance(self.missing, str) else self.missing
        return None if given is None else ["", *map(str, given)]

    def __str__(self) -> str:
        return "standard input" if self.path == "-" else os.fspath(self.path)


def option(name: str) -> str:
    """An option of `File` as a message names it, for the command line and for Python."""
    return f"--{name.replace('_', '-')} (in Python, File(path, {name}=...))"
