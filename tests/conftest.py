import os
import signal
from pathlib import Path

import duckdb
import pytest

from tests.engines import Postgres, postgres_programs

ROOT = Path(__file__).parent.parent


@pytest.fixture
def con():
    with duckdb.connect() as connection:
        yield connection


@pytest.fixture(scope="session")
def shared():
    """The folder of reference answers and public data sets, which is not part of the project."""
    folder = Path(os.environ.get("NBSQL_SHARED", ROOT.parent / "shared"))
    if not (folder / "reference").is_dir():
        pytest.skip("needs the shared data folder: put it at ../shared or set NBSQL_SHARED")
    return folder


@pytest.fixture(scope="session")
def postgres():
    if not postgres_programs():
        pytest.skip("needs a PostgreSQL server's programs")
    with Postgres.started() as server:
        yield server


@pytest.fixture(autouse=True)
def _heeds_ctrl_c():
    """A shell's background job ignores it, and Spark takes it over."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
