"""Tables that are not one header over even rows, and formats other than delimited text."""

import bz2
import gzip
import io
import json
import lzma
import re
import tarfile
import zipfile

import duckdb
import openpyxl
import pytest

from nbsql.errors import SourceError

BANK = "date,payee,amount,kind\n" + "".join(
    f"{d}/01/2024,SHOP {d},-{d}.5,k{d % 2}\n" for d in range(10, 20)
)
MAIL = {"text": ["win now", "see you"], "label": ["spam", "ham"]}
RECORDS = [dict(zip(MAIL, row, strict=True)) for row in zip(*MAIL.values(), strict=True)]
MAIL_CSV = b"text,label\nwin now,spam\nsee you,ham\n"


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "target"),
    [
        (BANK.partition("\n")[2], "k0"),
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n7.0,3.2,versicolor\n", "species"),
        (
            "ham\tGo on to the end\nham\tI will be on time\nspam\tWin a big prize now\n",
            "ham",
        ),
    ],
)
def test_a_missing_header_is_named(read, content, target):
    with pytest.raises(SourceError, match=r"no header.*--no-header"):
        read(content, labels=[target])
    columns = read(content, no_header=True)
    assert list(columns)[:2] == ["column1", "column2"]
    assert len(columns["column1"]) == content.count("\n")
    assert len(next(iter(read(content, skip=0).values()))) == content.count("\n") - 1


@pytest.mark.parametrize(
    ("content", "target"),
    [
        ("2021,2022,label\n1,2,a\n3,4,b\n", "label"),
        ("0,1,2\n0,1,2\n1,0,2\n1,1,0\n", "2"),
        ("text,spam\nwin a free prize right now,spam\nsee you at the usual place,ham\n", "spam"),
    ],
)
def test_names_that_look_like_data(read, content, target):
    assert list(read(content, labels=[target])) == content.partition("\n")[0].split(",")


@pytest.mark.parametrize(
    ("content", "columns", "warning"),
    [
        (
            "a,b,,\n" + "x,1,,\n" * 200 + "y,2,more,\n",
            {"a": ["x"] * 200 + ["y"], "b": [1] * 200 + [2]},
            "no column name in .*: line 202",
        ),
        (
            "a,b,c\nx,1,m\ny,2\nz,3\n",
            {"a": list("xyz"), "b": [1, 2, 3], "c": ["m", None, None]},
            "short rows .*: line 3, 4",
        ),
        (
            "a,b,c,d\n1,x,y,z\n2,x,y,z\nBalance,12.5\n",
            {"a": [1, 2], "b": ["x"] * 2, "c": ["y"] * 2, "d": ["z"] * 2},
            "below the table .*Balance 12.5",
        ),
        (
            "n,a\n1,x\n2,x\nsome\n3,y\n",
            {"n": ["1", "2", "some", "3"], "a": ["x", "x", None, "y"]},
            "short rows",
        ),
        ('Title\nb,a\n1,x\n2, "Hi" you\n', {"b": [1, 2], "a": ["x", '"Hi" you']}, "Title"),
        ("X1,Y\nn,a\n1,x\n", {"n": [1], "a": ["x"]}, "Skipped above .*X1"),
        (
            'a\tb\n"lunch\t1\nhere\t2\nis 12"\t3\n',
            {"a": ['"lunch', "here", 'is 12"'], "b": [1, 2, 3]},
            "^$",
        ),
        (
            'a\tb\n"two\tparts\nand lines\t\t"\t1\n',
            {"a": ["two\tparts\nand lines"], "b": [1]},
            "^$",
        ),
        ("  a   b\n  x   1.5\n yy  12.5\n", {"a": ["x", "yy"], "b": [1.5, 12.5]}, "^$"),
        ("a\x01b\nx, y\x011\n", {"a": ["x, y"], "b": [1]}, "^$"),
        ("a,b\n\x1b[31mfail\x1b[0m,1\n", {"a": ["\x1b[31mfail\x1b[0m"], "b": [1]}, "^$"),
        ('a, b\n"x", "y, z"\n', {"a": ["x"], "b": ["y, z"]}, "^$"),
    ],
    ids=range(12),
)
def test_untidy_rows(read, caplog, content, columns, warning):
    assert read(content, labels=["a"]) == columns
    assert re.search(warning, caplog.text)


def test_a_data_frames_index_is_no_feature(read):
    assert read(",a\n0,x\n1,y\n") == {"column1": [0, 1], "a": ["x", "y"]}
    assert list(read.source.left_out) == ["column1"]


def test_a_second_header_is_pointed_out(read, caplog):
    read("X1,X2,Y\nage,size,kind\n" + "1,2,a\n" * 3, labels=["Y"])
    assert "--skip 1" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        zipped(**{"mail.csv": MAIL_CSV, "__MACOSX/._mail.csv": "x", ".DS_Store": "x"}),
        bz2.compress(MAIL_CSV),
        lzma.compress(MAIL_CSV),
        "__label__spam win now\n\nsee you __label__ham\n",
        "% Mail\n@RELATION m\n@attribute 'text' string\n@attribute label{spam,ham}\n@data\n"
        "'win now',spam\n% no\n\"see you\", ham\n",
        json.dumps({"count": 2, "page": {"rows": RECORDS}}, indent=1),
    ],
    ids=["zip", "bzip2", "xz", "fastText", "ARFF", "wrapped JSON"],
)
def test_other_formats(read, content):
    assert read(content, "mail", labels=["label"]) == MAIL


@pytest.mark.parametrize(
    "content",
    [
        "win now __label__spam\nsee you __label__ham\n",
        "__label__spam win now\n__label__ham see you\n".encode("utf-16"),
        "@relation m\n@attribute text string\n@attribute label {spam,ham}\n@data % two rows\n"
        "'win now' , spam % sure\n'see you'\tham\n",
        json.dumps({"schema": {"fields": [{"name": "text"}]}, "data": RECORDS}),
        json.dumps(RECORDS).encode("utf-16"),
    ],
    ids=["label last", "fastText in UTF-16", "ARFF comments", "two lists", "JSON in UTF-16"],
)
def test_other_spellings_of_formats(read, content):
    assert read(content, "mail", labels=["label"]) == MAIL


def test_a_tar_archive_is_named(read, tmp_path):
    with tarfile.open(tmp_path / "d.tgz", "w:gz") as archive:
        archive.addfile(tarfile.TarInfo("mail.csv"))
    with pytest.raises(SourceError, match=r"tar archive\. Unpack"):
        read(None, "d.tgz")


def test_a_folder_above_the_classes_is_pointed_out(read, tmp_path, caplog):
    for name in ("train/spam/1.txt", "test/ham/1.txt"):
        (path := tmp_path / "mail" / name).parent.mkdir(parents=True)
        path.write_text("hello")
    read(None, "mail")
    assert "are 'test', 'train'" in caplog.text


def test_arff_keeps_its_declared_types(read):
    heading = "@relation r\n@attribute n real\n@attribute grade {1,2}\n@attribute s string\n@data\n"
    assert read(heading + "1.5,1,'it\\'s, ok'\n?,2,?\n") == {
        "n": [1.5, None],
        "grade": ["1", "2"],
        "s": ["it's, ok", None],
    }


def test_a_folder_of_texts(read, tmp_path):
    for name, text in {
        "spam/1.txt": 'win,\n"now"',
        "ham/a/2": "é",
        "ham/.hidden": "",
        "README": "x",
    }.items():
        (path := tmp_path / "mail" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    assert read(None, "mail") == {"text": ["é", 'win,\n"now"'], "label": ["ham", "spam"]}
    assert read(None, "mail/spam") == {"text": ['win,\n"now"'], "file": ["1.txt"]}


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (zipped(a="", b=""), "d.zip", "holds 'a', 'b'. Unzip"),
        ("__label__a __label__b text\n", "d.txt", "Line 1 .* several labels"),
        ("@relation r\n@attribute a real\n@data\n{0 1}\n", "d.arff", "Line 4 .* sparse"),
        ('[["win now", "spam"]]', "d.json", "no list of records"),
        (
            '{"text": {"0": "a", "1": "b"}, "label": {"0": "x", "1": "y"}}',
            "d.json",
            "orient='records'",
        ),
    ],
    ids=range(5),
)
def test_what_is_not_read_gets_advice(read, content, name, message):
    with pytest.raises(SourceError, match=message):
        read(content, name)


@pytest.mark.parametrize("line", ["{},a\n", '{{"n": {}}}\n'], ids=["csv", "json"])
@pytest.mark.parametrize(
    "damage",
    [lambda data: data[: len(data) * 7 // 10], lambda data: data[:-8] + b"\0\0\0\0" + data[-4:]],
    ids=["cut", "checksum"],
)
def test_a_damaged_gzip_file_is_refused(read, line, damage):
    rows = ("" if "{{" in line else "n,s\n") + "".join(map(line.format, range(60_000)))
    with pytest.raises(SourceError, match="cannot be read"):
        read(damage(gzip.compress(rows.encode())), "d.gz", encoding="utf-8")


@pytest.mark.parametrize(
    "rows",
    ["x,y\n" + "a,1\n" * 2000 + "{},2\n", '{{"x": "a"}}\n{{"x": "{}"}}\n'],
    ids=["csv", "json"],
)
def test_a_very_long_last_row_is_kept(read, rows):
    assert (
        len(read(rows.format("w" * 40_000_000), "d.txt", encoding="utf-8")["x"][-1]) == 40_000_000
    )


def test_json_fields_become_columns(read):
    records = [
        {"id": 2**70 + 1, "a": 1, "A": 2, "m": {"x/y": 0.5, "deep": {"ok": True}}, "tags": [1]},
        {"id": 5, "A": 4, "a": 3, "m": None, "tags": ["b"]},
    ]
    assert read("\n".join(map(json.dumps, records))) == {
        "id": [str(2**70 + 1), "5"],
        "a": [1, 3],
        "A_2": [2, 4],
        "m.x/y": [0.5, None],
        "m.deep.ok": [True, None],
        "tags": [["1"], ["b"]],
    }


def test_one_record_with_a_list_is_not_a_wrapper(read):
    assert read('{"x": 1, "items": [{"y": 2}]}', expected={"x": "BIGINT"})["x"] == [1]


@pytest.mark.parametrize("format", ["csv", "parquet", "json"])
def test_partition_folders_add_columns(read, tmp_path, format):
    for folder in ("month=3/city=S%C3%A3o/y=no", "month=__HIVE_DEFAULT_PARTITION__/city=Rome/y=no"):
        (tmp_path / folder).mkdir(parents=True)
        duckdb.execute(f"COPY (SELECT 1 AS x, 'a' AS y) TO '{tmp_path / folder}/d.{format}'")
    assert read(None, f"**/*.{format}") == {
        "x": [1, 1],
        "y": ["a", "a"],
        "month": [3, None],
        "city": ["São", "Rome"],
    }


def test_hidden_sheets_and_merged_cells(read, tmp_path):
    book = openpyxl.Workbook()
    old, shown = book.active, book.create_sheet("Shown")
    for sheet, rows in ((old, [["old", 0]]), (shown, [["a", 1], [None, 2], ["b", 3]])):
        for row in [["label", "n"], *rows]:
            sheet.append(row)
    shown.merge_cells("A2:A3")
    book.active, old.sheet_state = 1, "hidden"
    book.save(tmp_path / "b.xlsx")
    assert read(None, "b.xlsx", labels=["label"]) == {"label": ["a", "a", "b"], "n": [1, 2, 3]}
    assert read(None, "b.xlsx", sheet=old.title)["label"] == ["old"]
