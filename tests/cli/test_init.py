"""--init: other databases as sources and destinations, and their secrets."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import duckdb
import pytest

from tests.cli.test_cli import CLASSIC, ROOT, WEATHER, YES_IF_SUN, rows, run
from tests.sql.test_attached import load_scanner

SECRET = "hunter2xyz"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NBSQL_DB", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    Path("t.csv").write_text(WEATHER)
    with duckdb.connect("shop.duckdb") as con:
        con.execute("CREATE TABLE days AS FROM read_csv('t.csv', all_varchar = true)")


def init(script, engine=None):
    loading = []
    if engine:
        load_scanner(SimpleNamespace(execute=loading.append), engine)
    Path("init.sql").write_text(";\n".join([*loading, script]))


def test_attached_tables_are_read_and_written():
    init("ATTACH 'shop.duckdb'; CREATE VIEW sunny AS FROM shop.days WHERE sky = 'sun'")
    run(f"classify shop.days sunny {CLASSIC} --init init.sql --into shop.first")
    assert not Path("models.duckdb").exists()
    run(f"fit shop.days {CLASSIC} --init init.sql")
    run("predict sunny --init init.sql --into shop.second")
    found = rows("""predict "SELECT sky FROM shop.second" --init init.sql""")
    assert [float(each["probability"]) for each in found] == pytest.approx([YES_IF_SUN] * 3)
    assert "sunny" in run("predict sunny", 1).stderr


def test_it_runs_once_where_a_command_opens_two_files():
    run(f"fit t.csv {CLASSIC} --db other.duckdb")
    init("ATTACH 'shop.duckdb'; USE shop; CREATE TABLE once (x INTEGER)")
    run("fit days --like play --from other.duckdb --init init.sql")
    assert [each["rows"] for each in rows("models")] == ["6"]


def test_a_secret_is_neither_traced_nor_stored():
    init(f"CREATE SECRET s (TYPE http, BEARER_TOKEN '{SECRET}'); ATTACH 'shop.duckdb'")
    done = run(f"fit shop.days {CLASSIC} --init init.sql --show-sql")
    assert "CREATE MACRO" in done.stderr
    assert SECRET not in done.output
    assert SECRET.encode() not in Path("models.duckdb").read_bytes()


@pytest.mark.parametrize("traceback", ["", "1"])
@pytest.mark.parametrize(
    "script",
    [
        f"CREATE SECRET (TYPE http BEARER_TOKEN '{SECRET}')",
        f"SELECT 'unclosed {SECRET}",
        f"SELECT {SECRET}",
        f"ATTACH 'no/folder/{SECRET.upper()}.duckdb'",
        f"SET memory_limit = '1 {SECRET}'",
        f"CREATE VIEW days AS SELECT 's' AS sky, error('password={SECRET} refused')::TEXT AS play",
        f"CREATE VIEW days AS SELECT 's' AS sky, $${SECRET}$$::INTEGER AS play",
    ],
)
def test_no_error_quotes_a_secret(script, traceback, monkeypatch):
    monkeypatch.setenv("NBSQL_TRACEBACK", traceback)
    init(script)
    message = run(f"fit days {CLASSIC} --init init.sql", 1).stderr
    assert "***" in message or "Parser Error" in message
    assert SECRET not in message.lower()
    assert not Path("models.duckdb").exists()


def test_bad_files_are_refused():
    assert "does not exist" in run("models --init init.sql", 2).stderr
    assert "not UTF-8" in run(f"fit t.csv {CLASSIC} --init shop.duckdb", 1).stderr
    init("SELECT 1; BEGIN")
    assert "transaction open" in run(f"fit t.csv {CLASSIC} --init init.sql", 1).stderr
    init("SELECT 1; FROM nowhere")
    assert "Statement 2 of init.sql" in run(f"fit t.csv {CLASSIC} --init init.sql", 1).stderr


def test_writing_back_to_the_sqlite_file_being_read_ends():
    init("ATTACH 'shop.sqlite' AS shop (TYPE sqlite)", "sqlite")
    with closing(sqlite3.connect("shop.sqlite")) as shop, shop:
        shop.execute("CREATE TABLE days (sky TEXT)")
        shop.executemany("INSERT INTO days VALUES (?)", [("sun",)] * 300_000)
    run(f"fit t.csv {CLASSIC}")
    for table in ("shop.scores", "shop.days"):
        line = f"-m nbsql predict shop.days --init init.sql --into {table} --overwrite"
        subprocess.run([sys.executable, *line.split()], check=True, timeout=60)
    with closing(sqlite3.connect("shop.sqlite")) as shop:
        found = shop.execute(
            "SELECT count(prediction) FROM scores UNION SELECT count(prediction) FROM days"
        )
        assert found.fetchall() == [(300_000,)]


def test_postgresql_is_read_and_written_and_keeps_its_password(postgres):
    attach = f"ATTACH '{postgres.address} password={SECRET}' AS pg (TYPE postgres)"
    init(f"{attach}; CREATE OR REPLACE TABLE pg.days AS FROM read_csv('t.csv')", "postgres")
    run(f"fit pg.days {CLASSIC} --init init.sql")
    run("predict pg.days --init init.sql --into pg.scores")
    assert len(rows("predict 'SELECT sky FROM pg.scores' --init init.sql")) == 6
    init(attach.replace("dbname=postgres", "dbname=absent"), "postgres")
    message = run("predict pg.days --init init.sql", 1).stderr
    assert "does not exist" in message
    assert SECRET not in message
