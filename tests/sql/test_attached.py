"""Tables in an attached PostgreSQL or SQLite database."""

from importlib.util import find_spec
from pathlib import Path

import duckdb
import pytest

import nbsql
from nbsql.sources import open_source
from nbsql.sql import Session, Sql

ROWS = "SELECT i % 7 + 3 * (i % 2) AS x, 'c' || i % 2 AS y FROM range(60) t(i)"


def load_scanner(con, engine):
    spec = find_spec(f"duckdb_extension_{engine}_scanner")
    pattern = f"**/v{duckdb.__version__}/*.duckdb_extension"
    found = list(Path(spec.submodule_search_locations[0]).glob(pattern)) if spec else []
    if not found:
        pytest.skip(f"needs duckdb-extension-{engine}-scanner=={duckdb.__version__}")
    con.execute(f"LOAD '{found[0]}'")


@pytest.fixture(params=["postgres", "sqlite"])
def attached(request, con, tmp_path):
    load_scanner(con, request.param)
    is_server = request.param == "postgres"
    address = request.getfixturevalue("postgres").address if is_server else tmp_path / "shop.sqlite"
    con.execute(f"ATTACH '{address}' AS shop (TYPE {request.param})")
    con.execute(f"CREATE OR REPLACE TABLE shop.t AS {ROWS}; CREATE TABLE own AS {ROWS}")
    return con


def test_a_foreign_rowid_is_no_position(attached):
    assert open_source(Session(attached), "shop.t").position is None
    foreign, own = (
        nbsql.cross_validate(attached, table, "y", method="classic", folds=3).mean
        for table in ("shop.t", "own")
    )
    assert foreign == pytest.approx(own)


def test_transactions_while_a_foreign_database_is_in_use(attached):
    attached.execute("USE shop")
    session, insert = Session(attached), Sql("INSERT INTO memory.own VALUES (0, 'c0')")
    with pytest.raises(ZeroDivisionError), session.transaction():
        session.run(insert)
        raise ZeroDivisionError
    attached.execute("BEGIN")
    with session.transaction():
        session.run(insert)
    attached.execute("ROLLBACK")
    assert session.count(Sql("memory.own")) == 60
    model = nbsql.fit(attached, "m", "t", "y", method="classic", database="memory")
    assert model.predict_one({"x": 9}).label == "c1"
