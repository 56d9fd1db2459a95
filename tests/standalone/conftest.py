from pathlib import Path

import duckdb
import pytest

SCRIPT = Path(__file__).parents[2] / "nbsql.sql"


@pytest.fixture
def con():
    """A client that has read the script, and knows nothing else of nbsql."""
    with duckdb.connect() as connection:
        connection.execute(SCRIPT.read_text(encoding="utf-8"))
        yield connection


@pytest.fixture(scope="module")
def small():
    """The table `t` and its model `m`, for tests that change neither."""
    rows = "SELECT i / 3 AS x, ['p', 'q'][i % 2 + 1] AS s, i % 2 AS y FROM range(12) AS t(i)"
    with duckdb.connect() as connection:
        connection.execute(SCRIPT.read_text(encoding="utf-8"))
        connection.execute(f"CREATE TABLE t AS {rows}; CREATE TABLE m AS FROM nb_fit('t', 'y')")
        yield connection
