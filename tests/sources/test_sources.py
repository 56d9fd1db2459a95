"""Tables, queries, data frames and Parquet as sources."""

import subprocess
import sys

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.dataset
import pytest

from nbsql.errors import SourceError
from nbsql.sources import open_source
from nbsql.sql import Session, Sql

ROWS = [(1, "a"), (2, "b")]
DATA = {"n": [1, 2], "s": ["a", "b"]}


@pytest.fixture
def con(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with duckdb.connect() as con:
        con.execute("CREATE TABLE t AS FROM (VALUES (1, 'a'), (2, 'b')) v(n, s)")
        yield con


def opened(con, given):
    """The source, and its rows as fetched twice after the session has ended."""
    with Session(con) as session:
        source = open_source(session, given)
        relations = [session.relation(Sql(f"FROM {source.relation} AS alias")) for _ in range(2)]
    first, second = (relation.fetchall() for relation in relations)
    assert first == second
    return source, first


@pytest.mark.parametrize(
    ("created", "typed"),
    [
        ("s.x", "s.x"),
        ("s.x", "memory.S.X"),
        ('"my sales"', "my sales"),
        ('"my sales"', '"my sales"'),
        ('"a.b"', "a.b"),
        ('s."a.b"', 's."a.b"'),
        ('"it\'s ""x""; --"', 'it\'s "x"; --'),
        ('"with tax"', "with tax"),
        ('"from paris"', "from paris"),
        ('"select"', "select"),
        ('"in/out"', "in/out"),
    ],
)
def test_table_names(con, created, typed):
    con.execute(f"CREATE SCHEMA s; CREATE TABLE {created} AS FROM t")
    source, rows = opened(con, typed)
    assert (rows, source.position, source.costly) == (ROWS, '"rowid"', False)


def test_only_a_hidden_rowid_is_a_position(con):
    con.execute("CREATE VIEW v AS FROM t; CREATE TABLE r AS SELECT 7 AS RowId FROM t")
    view, table = opened(con, "v")[0], opened(con, "r")[0]
    assert (view.position, view.costly, table.position) == (None, True, None)


@pytest.mark.parametrize(
    "query",
    [
        "FROM t",
        "select * from t;;",
        "/* é; */ -- why\n(SELECT * FROM t) ; -- done",
        "WITH x AS (FROM t WHERE s <> 'é;') FROM x; /* ; */",
        "SELECT * FROM t -- was in data.csv",
        "SELECT * FROM t WHERE " + " OR ".join(["n > 0"] * 100),
    ],
)
def test_queries(con, query):
    source, rows = opened(con, query)
    assert (rows, source.costly) == (ROWS, True)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("nope", "'nope'"),
        ("nope.csv", "no file nope.csv"),
        ("data/*.parquet", "no file data"),
        (".", "is a folder"),
        ("", "empty"),
        ("SELECT nope FROM t", "nope"),
        ("SELECT FROM WHERE", "query cannot be read"),
        ("FROM t; DROP TABLE t", "one SELECT"),
        ("DELETE FROM t", "one SELECT"),
        ("WITH x AS (FROM t) INSERT INTO t FROM x", "one SELECT"),
        ("broken.parquet", "broken.parquet"),
        ("broken.json", "broken.json"),
        ("broken.csv", "Line 2"),
        ([1, 2], "A list cannot"),
        (pd.Series([1]), "A Series cannot"),
    ],
)
def test_a_mistake_leaves_the_transaction_open(con, tmp_path, given, message):
    for suffix in ("parquet", "json", "csv"):
        (tmp_path / f"broken.{suffix}").write_text("a,b\n1,2,3\n2,3\n4,5\n")
    con.execute("BEGIN; INSERT INTO t VALUES (3, 'c')")
    with pytest.raises(SourceError, match=message):
        opened(con, given)
    con.execute("COMMIT")
    assert con.sql("SELECT count(*) FROM t").fetchall() == [(3,)]


@pytest.mark.parametrize(
    "make",
    [
        lambda con: con.sql("FROM t"),
        lambda con: pd.DataFrame(DATA),
        lambda con: pl.DataFrame(DATA),
        lambda con: pl.LazyFrame(DATA),
        lambda con: pa.table(DATA),
        lambda con: pa.record_batch(DATA),
        lambda con: pa.table(DATA).to_reader(),
        lambda con: pyarrow.dataset.dataset(pa.table(DATA)),
        lambda con: pyarrow.dataset.dataset(pa.table(DATA)).scanner(),
    ],
)
def test_python_objects_leave_nothing_behind(con, make):
    assert opened(con, make(con))[1] == ROWS
    assert con.sql("SHOW TABLES").fetchall() == [("t",)]


def test_a_parquet_path_is_taken_literally(con, tmp_path):
    folder = tmp_path / "s=spam"
    folder.mkdir()
    con.sql("FROM t").write_parquet(str(folder / "d[1].parquet"))
    con.sql("FROM t LIMIT 1").write_parquet(str(folder / "d1.parquet"))
    source, rows = opened(con, folder / "d[1].parquet")
    assert (rows, source.files) == (ROWS, (folder / "d[1].parquet",))
    assert con.sql(f"SELECT {source.position} FROM {source.relation}").fetchall() == [(0,), (1,)]


def test_a_parquet_glob_matches_columns_by_name(con):
    con.sql("SELECT 1 AS n, 'a' AS s").write_parquet("1.parquet")
    con.sql("SELECT 'b' AS s, 2.5::DOUBLE AS n").write_parquet("2.parquet")
    source, rows = opened(con, "*.parquet")
    assert (rows, source.position) == ([(1, "a"), (2.5, "b")], None)


def test_file_options_do_not_load_duckdb():
    code = "import sys, nbsql.sources.file; assert 'duckdb' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("given", ["big", "FROM big", "big.parquet", "big.csv"])
def test_rows_keep_their_order_where_the_connection_need_not(con, given):
    con.execute("CREATE TABLE big AS FROM range(400000) t(n)")
    con.execute("COPY big TO 'big.parquet' (ROW_GROUP_SIZE 10000); COPY big TO 'big.csv'")
    con.execute("SET threads = 4; SET preserve_insertion_order = false")
    with Session(con) as session:
        source = open_source(session, given)
        fetched = session.relation(Sql(f"FROM {source.relation}")).fetchnumpy()["n"]
        assert (fetched == range(400000)).all()
        copy = session.copy("rows", source.relation)
        assert session.value(Sql(f"SELECT bool_and(n = rowid) FROM {copy}"))


def test_a_position_has_no_gaps(con):
    con.execute("BEGIN; CREATE TABLE fresh AS FROM t; INSERT INTO t VALUES (3, 'c')")
    assert [opened(con, name)[0].position for name in ("fresh", "t")] == [None, None]
