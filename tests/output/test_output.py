"""Results reach files, tables and streams whole or not at all."""

import csv
import gzip
import io
import json
import subprocess
import sys

import duckdb
import pandas as pd
import pyarrow.parquet
import pytest

from nbsql.errors import NbsqlError, OutputError
from nbsql.output import replacing, write_file, write_stream, write_table
from nbsql.sql import Session, Sql, literal

QUERY = Sql("FROM (VALUES (1, 'é,\"x'), (2, NULL)) v(n, s)")
RECORDS = [{"n": 1, "s": 'é,"x'}, {"n": 2, "s": None}]
FAILS_LATE = Sql("SELECT CASE WHEN i < 300000 THEN i ELSE error('no') END FROM range(400000) r(i)")


@pytest.fixture
def session():
    with duckdb.connect() as con, Session(con) as session:
        yield session


def printed(session, query, format, stream=None, **options):
    stream = stream or io.StringIO()
    write_stream(session, Sql(query), stream, format, **options)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("name", "parse", "content"),
    [
        ("o.csv", bytes.decode, 'n,s\n1,"é,""x"\n2,\n'),
        ("o.TSV", bytes.decode, 'n\ts\n1\t"é,""x"\n2\t\n'),
        ("o.csv.gz", lambda b: gzip.decompress(b).decode(), 'n,s\n1,"é,""x"\n2,\n'),
        ("o.json", json.loads, RECORDS),
        ("o.jsonl", lambda b: list(map(json.loads, b.splitlines())), RECORDS),
        ("o.json.gz", lambda b: json.loads(gzip.decompress(b)), RECORDS),
        ("o.parquet", lambda b: pyarrow.parquet.read_table(io.BytesIO(b)).to_pylist(), RECORDS),
    ],
)
def test_formats(session, tmp_path, name, parse, content):
    write_file(session, QUERY, tmp_path / name)
    assert parse((tmp_path / name).read_bytes()) == content
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_failure_leaves_the_old_file(session, tmp_path):
    path = tmp_path / "o.csv"
    path.write_text("old")
    with pytest.raises(NbsqlError):
        write_file(session, FAILS_LATE, path, overwrite=True)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_files_that_are_refused(session, tmp_path):
    path, link, database = tmp_path / "in.csv", tmp_path / "link.csv", tmp_path / "db.parquet"
    path.write_text("old")
    link.symlink_to(path)
    duckdb.connect(tmp_path / "db").close()
    (tmp_path / "db").rename(database)
    for target, options, message in [
        (path, {}, "--overwrite"),
        (link, {"overwrite": True, "inputs": [path]}, "is an input"),
        (database, {"overwrite": True}, "DuckDB database"),
        (tmp_path / "o.doc", {}, "gives no format"),
        (tmp_path / "nowhere" / "o.csv", {}, "no folder"),
    ]:
        with pytest.raises(OutputError, match=message):
            write_file(session, QUERY, target, **options)
    assert path.read_text() == "old"


def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "report.html"
    path.touch(0o600)
    with replacing(path, overwrite=True) as draft:
        draft.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_generated_text_never_runs_as_a_formula(session):
    formulas = ["=1+1", "@SUM(A1)", "-2+3", "+cmd|x", "\t=1"]
    labels = ["-1", "+1", "-0.5", "+", "-", "<=50K"]
    query = f"SELECT x AS own, x AS prediction FROM unnest({literal(formulas + labels)}) u(x)"
    rows = list(csv.reader(io.StringIO(printed(session, query, "csv", generated=["prediction"]))))
    assert rows[1:] == [[f, f"'{f}"] for f in formulas] + [[label, label] for label in labels]


def test_json_is_valid_without_rows_and_with_nan(session):
    assert json.loads(printed(session, "SELECT 1 AS n LIMIT 0", "json")) == []
    assert json.loads(printed(session, "SELECT 'nan'::DOUBLE AS x", "json")) == [{"x": None}]


def test_tables(session):
    frame = Sql(f"FROM {session.expose(pd.DataFrame({'n': [7]}))}")
    session.con.execute("CREATE SCHEMA s; BEGIN")
    write_table(session, QUERY, "s.my scores")
    with pytest.raises(OutputError, match="--overwrite"):
        write_table(session, frame, "s.my scores")
    session.con.execute("COMMIT")
    with pytest.raises(NbsqlError):
        write_table(session, FAILS_LATE, "s.my scores", overwrite=True)
    assert session.con.sql('FROM s."my scores"').fetchall() == [(1, 'é,"x'), (2, None)]
    write_table(session, frame, "s.my scores", overwrite=True)
    assert session.con.sql('FROM s."my scores"').fetchall() == [(7,)]


def test_a_failed_query_prints_nothing(session):
    stream = io.StringIO()
    with pytest.raises(NbsqlError):
        write_stream(session, FAILS_LATE, stream, "csv")
    assert stream.getvalue() == ""


def test_appending_and_a_closed_pipe(tmp_path):
    code = (
        "import sys, duckdb; from nbsql.output import write_stream; from nbsql.sql import *;"
        "write_stream(Session(duckdb.connect()), Sql('FROM range(200000)'), sys.stdout, 'csv')"
    )
    command, log = [sys.executable, "-c", code], tmp_path / "log"
    log.write_text("kept\n")
    with log.open("a") as stream:
        subprocess.run(command, stdout=stream, check=True)
    assert log.read_text().split() == ["kept", "range", *map(str, range(200000))]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"range\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
