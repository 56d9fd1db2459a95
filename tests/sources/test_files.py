"""A file as people save it gives the rows of a clean one, or a message with the cause."""

import gzip
import io
import json
from datetime import date, datetime

import duckdb
import openpyxl
import pytest

from nbsql.errors import DataError, OptionError, SourceError
from nbsql.sources import File, open_source, survey
from nbsql.sql import Session, Sql

CLEAN = "city,size,code,label\nZürich,1.5,007,yes\nOrléans,1200.25,12,no\nBern,3,040,yes\n"
NAMES = ["city", "size", "code", "label"]
ROWS = [("Zürich", 1.5, "007", "yes"), ("Orléans", 1200.25, "12", "no"), ("Bern", 3, "040", "yes")]
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def by_column(rows=ROWS):
    return {name: [row[n] for row in rows] for n, name in enumerate(NAMES)}


def column(*cells):
    return "x,other\n" + "".join(f'"{cell}",a\n' for cell in cells)


SAVED = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "thousands points": SEMICOLONS.replace("1200", "1.200"),
    "thousands spaces": SEMICOLONS.replace("1200", "1\u00a0200"),
    "thousands commas": CLEAN.replace("1200.25", '"1,200.25"'),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", ", "),
    "spaced names": CLEAN.replace("size,", " size ,"),
    "bom": CLEAN.replace("city", '"city"').encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-16 unmarked": CLEAN.encode("utf-16-le"),
    "windows-1252": CLEAN.encode("cp1252"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "closing ctrl-z": CLEAN + "\x1a",
    "title": "Cities, 2024\n\n" + CLEAN,
    "padded title": "Cities,,,\nExported,today,,\n,,,\n" + CLEAN,
    "sep line": "sep=;\n" + SEMICOLONS,
    "empty rows": CLEAN.replace("no\n", "no\n\n,,,\n") + ",,,\n\n",
    "line of spaces": CLEAN.replace("no\n", "no\n  \n"),
    "trailing delimiter": CLEAN.replace("\n", ",\n"),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzip of windows-1252": gzip.compress(SEMICOLONS.encode("cp1252")),
    "json": json.dumps([dict(zip(NAMES, row, strict=True)) for row in ROWS]),
    "json lines": "\n".join(json.dumps(dict(zip(NAMES, row, strict=True))) for row in ROWS),
}


@pytest.mark.parametrize("labels", [(), ["label"]])
@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_rows(read, way, labels):
    assert read(SAVED[way], "data.txt", labels=labels) == by_column()


@pytest.mark.parametrize("way", ["clean", "utf-16", "gzip", "json lines"])
def test_standard_input_can_be_opened_twice(read, monkeypatch, way):
    content = SAVED[way].encode() if isinstance(SAVED[way], str) else SAVED[way]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert read(None, "-") == read(None, "-") == by_column()


def test_a_glob_joins_files_saved_in_different_ways(read, tmp_path):
    (tmp_path / "1.csv").write_text(CLEAN, encoding="cp1252")
    (tmp_path / "2.csv").write_text("label\tcode\tsize\tcity\nno\t1\t2\tOslo\n")
    assert read(None, "*.csv") == by_column([*ROWS, ("Oslo", 2, "1", "no")])
    (tmp_path / "3.csv").write_text("city,size\nRome,1\n")
    with pytest.raises(SourceError, match=r"3\.csv.*'code', 'label'"):
        read(None, "*.csv")


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ('x,y\n"a,""b""\nc",1\n#d,2\n', ['a,"b"\nc', "#d"]),
        ('x\ty\n"Hi" there\t1\n"Oh\t2\n', ['"Hi" there', '"Oh']),
        ('x,y\n"say \\"hi\\" now",1\n', ['say "hi" now']),
        ('x\nHello, you\n""\nWell, well\n\n', ["Hello, you", "", "Well, well"]),
        (",x,X\n0,a,b\n", ["a"]),
        ("Exported,today\n\nx,y\na,1\n", ["a"]),
        ("x,y\n" + "word " * 600_000 + ",1\n", [("word " * 600_000).strip()]),
        (("x,y\n" + "a,1\n" * 70_000 + "é,1\n").encode("cp1252"), ["a"] * 70_000 + ["é"]),
    ],
    ids=range(8),
)
def test_awkward_text(read, content, values):
    assert read(content, labels=["x"])["x"] == values


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "Oslo,1,2,no,surplus\n", "Line 5 .* 5 fields"),
        ("Title\n\n" + CLEAN + "Oslo,1,2,no,,6\n", "Line 7 .* 6 fields"),
        (CLEAN + "Oslo,1,2,no\n" * 60_000 + "Oslo,1,2,no,5\n", "Line 60005 "),
        (CLEAN + '"Oslo,1,2,no\nRome,1,2,no\n', "Line 5 .* quote"),
        ("", "is empty"),
        (gzip.compress(CLEAN.encode())[:-20], "cannot be read"),
        (b"PK\x03\x04 and no more", "workbook"),
    ],
    ids=range(7),
)
def test_a_broken_file_is_refused(read, content, message):
    with pytest.raises(SourceError, match=message):
        read(content)


@pytest.mark.parametrize("title", ["", "Report\n", "Report, 2024\n\n"])
@pytest.mark.parametrize("delimiter", ";\t|")
def test_commas_in_every_cell_are_no_delimiter(read, title, delimiter):
    content = title + "size, cm/y\n1,5/a\n2,5/b\n".replace("/", delimiter)
    assert read(content, labels=["y"]) == {"size, cm": [1.5, 2.5], "y": ["a", "b"]}


@pytest.mark.parametrize("title", ["", "Report\r\n"])
def test_a_name_may_hold_a_line_break(read, title):
    content = title + '"size\n(cm)",y\r\n1,a\r\n2,b\r\n'
    assert read(content) == {"size\n(cm)": [1, 2], "y": ["a", "b"]}


def test_options_settle_the_layout(read):
    content = "a:b\nx:y\nМосква:1\n".encode("cp1251")
    assert read(content, encoding="cp1251", skip=1, delimiter=":") == {"x": ["Москва"], "y": [1]}
    with pytest.raises(SourceError, match="--encoding"):
        read(content, encoding="utf-8")


@pytest.mark.parametrize(
    "option",
    [
        {"delimiter": ";;"},
        {"decimal": "x"},
        {"encoding": "x"},
        {"skip": -1},
        {"date_format": "dmy"},
    ],
)
def test_senseless_options(option):
    with pytest.raises(OptionError):
        File("data.csv", **option)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "NA", "?", " ", "#DIV/0!", " -2"], [1, None, None, None, None, -2]),
        (["1"] * 60_000 + ["1.5"], [1.0] * 60_000 + [1.5]),
        (["1"] * 60_000 + ["007"], ["1"] * 60_000 + ["007"]),
        (["1.5"] * 60_000 + ["1,234.5", "NA"], [1.5] * 60_000 + [1234.5, None]),
        (["123456789012345678"], [123456789012345678]),
        (["12345678901234567890123"], ["12345678901234567890123"]),
        (["+4915112345678"], ["+4915112345678"]),
        (["1e-3", "+2", ".5", "1.234"], [0.001, 2.0, 0.5, 1.234]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["true", "FALSE", "NA"], ["true", "FALSE", "NA"]),
        (["2024-02-01", "NA"], [date(2024, 2, 1), None]),
        (["01/02/2024", "13/02/2024"], [date(2024, 2, 1), date(2024, 2, 13)]),
        (["1/2/24", "2/13/24"], [date(2024, 1, 2), date(2024, 2, 13)]),
        (["2024-02-01", "0000-00-00"], [date(2024, 2, 1), None]),
        (["2024-13-45"], ["2024-13-45"]),
        (["01.02.2024"], [date(2024, 2, 1)]),
        (["1 Feb 2024", "March 3, 2021"], [date(2024, 2, 1), date(2021, 3, 3)]),
        (["2/13/2024 1:05 PM"], [datetime(2024, 2, 13, 13, 5)]),
        (["2024-02-01T10:00:00+02:00"], [datetime(2024, 2, 1, 8)]),
    ],
    ids=lambda cells: str(cells[-1]),
)
def test_types(read, cells, values):
    found = read(column(*cells))["x"]
    assert (found, list(map(type, found))) == (values, list(map(type, values)))


@pytest.mark.parametrize(
    ("cells", "option", "values"),
    [
        (["01/02/2024"], {"date_format": "%m/%d/%Y"}, [date(2024, 1, 2)]),
        (["1,234"], {"decimal": ","}, [1.234]),
        (["1.234", "1,234"], {"decimal": "."}, [1.234, 1234]),
        (["1.234", "1,234"], {"decimal": ","}, [1234, 1.234]),
        (["1.5"] * 9 + ["unknown"], {"missing": "unknown"}, [1.5] * 9 + [None]),
    ],
)
def test_an_ambiguity_names_the_option_that_settles_it(read, cells, option, values):
    with pytest.raises(DataError, match=f"'x'.*--{min(option).replace('_', '-')}"):
        read(column(*cells))
    assert read(column(*cells), **option)["x"] == values


def test_an_unclear_column_stops_only_those_who_use_it(tmp_path):
    (tmp_path / "d.csv").write_text(column("01/02/2024"))
    session = Session(duckdb.connect())
    source = open_source(session, tmp_path / "d.csv")
    assert session.rows(Sql(f"FROM {source.relation}")) == [("01/02/2024", "a")]
    assert list(source.doubts) == ["x"]


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (column("5 kg", "6 kg"), "carry a unit"),
        (column("$1.2K", "$3M"), "carry a unit"),
        (column(*"12345", "6+"), "'6+' among numbers"),
        (CLEAN + "Total,1204.75,,\n", "sums the others"),
        (SAVED["title"], "Cities"),
        (SAVED["windows-1252"], "--encoding"),
    ],
)
def test_a_judgement_is_announced(read, caplog, content, warning):
    read(content)
    assert warning in caplog.text


def test_na_is_a_word_unless_the_file_uses_it_for_numbers(read):
    assert read("land,n\nNA,1\nDE,?\n")["land"] == ["NA", "DE"]
    assert read("land,n\nNA,1\nDE,NA\n")["land"] == [None, "DE"]
    assert read("land,n\nNA,-999\nDE,2\n", missing=["-999"]) == {
        "land": ["NA", "DE"],
        "n": [None, 2],
    }


@pytest.mark.parametrize(
    "values", [["1.50", "2"], ["+1", "-1"], ["007", "7"], ["true", "false"], [1, -1]]
)
def test_labels_keep_their_spelling(read, values):
    assert read(column(*values), labels=["X"])["x"] == values


@pytest.mark.parametrize("verbatim", [False, True])
def test_a_file_is_read_by_the_types_of_the_model(read, verbatim):
    expected = {"ZIP": "VARCHAR", "n": "BIGINT", "ok": "BOOLEAN", "day": "DATE", "gap": "DOUBLE"}
    content = "zip;n;ok;day;gap;id\n10;1,50;yes;13.02.2024;;007\n20;NA;false;2024-02-01;;008\n"
    assert read(content, expected=expected, verbatim=verbatim) == {
        "zip": ["10", "20"],
        "n": [1.5, None],
        "ok": [True, False],
        "day": [date(2024, 2, 13), date(2024, 2, 1)],
        "gap": [None, None],
        "id": ["007", "008"],
    }
    if verbatim:
        assert read.written[0] == ("10", "1,50", "yes", "13.02.2024", None, "007")


def test_a_word_for_a_trained_number_is_an_error(read):
    with pytest.raises(DataError, match=r"'x'.*'tall'"):
        read(column("1", "tall"), expected={"x": "DOUBLE"})


def test_a_large_file_is_checked_as_it_is_read(read, monkeypatch):
    monkeypatch.setattr(survey, "FULL_SURVEY_LIMIT", 0)
    start = ["1"] * 60_000
    assert read(column(*start, "NA"))["x"][-1] is None
    assert read(column(*start, "1.5"), expected={"x": "BIGINT"})["x"][-1] == 1.5
    assert read(column(*[""] * 60_000, "1.5"))["x"][-1] == 1.5
    with pytest.raises(duckdb.Error, match=r"'x'.*'1\.5'.*--scan-all"):
        read(column(*start, "1.5"))
    with pytest.raises(duckdb.Error, match=r"'x'.*'1\.5'"):
        read(column(*["1,5"] * 60_000, "1.5"))
    assert read(column(*start, "1.5"), scan_all=True)["x"][-1] == 1.5


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_keeps_its_own_types(read, encoding):
    records = [
        {"n": 1, "s": "12", "day": "2024-02-01", "zip": 10, "tags": ["é"]},
        {"n": "NA", "s": "13", "day": None, "zip": 20, "tags": [], "late": True},
    ]
    content = json.dumps(records, ensure_ascii=False).encode(encoding)
    assert read(content, "data.json", expected={"zip": "VARCHAR"}) == {
        "n": [1, None],
        "s": ["12", "13"],
        "day": [date(2024, 2, 1), None],
        "zip": ["10", "20"],
        "tags": [["é"], []],
        "late": [None, True],
    }


def test_json_strings_are_read_like_cells(read):
    assert read('{"x": "1.5", "y": "13/02/2024"}') == {"x": [1.5], "y": [date(2024, 2, 13)]}
    with pytest.raises(DataError, match="--date-format"):
        read('{"x": "01-02-2024"}', "data.jsonl")


def test_workbook(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    cities, days = book.create_sheet("Cities"), book.create_sheet("Days")
    for row in [["A title"], [], NAMES, *ROWS[:2], [], ROWS[2]]:
        cities.append([None, *row])
    for row in [["day", "n"], [date(2024, 2, 1), 5]]:
        days.append(row)
    book.save(tmp_path / "b.xlsx")
    assert read(None, "b.xlsx", labels=["label"]) == by_column()
    assert read(None, "b.xlsx", sheet="Days") == {"day": [date(2024, 2, 1)], "n": [5]}
    with pytest.raises(SourceError, match="Did you mean 'Days'"):
        read(None, "b.xlsx", sheet="Day")
