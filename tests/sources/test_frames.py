"""Data frames in types that DuckDB lacks, on locked connections and without optional packages."""

import subprocess
import sys
from datetime import datetime
from decimal import Decimal

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import nbsql
from tests.sources.test_sources import opened

DATA = {"x": ["p", "p", "q", "q"], "y": ["a", "a", "b", "b"]}


@pytest.mark.parametrize(
    ("usual", "rare"), [(Decimal("1.5"), Decimal("0.04")), (1, 2.5), (1, 2**40), ([1], [2.5])]
)
def test_python_objects_are_typed_from_every_row(con, usual, rare):
    frame = pd.DataFrame({"x": pd.Series([usual] * 5001 + [rare] + [usual] * 5000, dtype=object)})
    assert opened(con, frame)[1][5000:5002] == [(usual,), (rare,)]


def test_types_that_only_pandas_has(con):
    frame = pd.DataFrame(
        {
            "band": pd.cut([1, 9], [0, 5]),
            "span": pd.arrays.IntervalArray.from_breaks([0, 1, 2]),
            "month": pd.period_range("2024-01", periods=2, freq="M"),
            "rare": pd.arrays.SparseArray([0, 3]),
        }
    )
    types = list(frame.dtypes)
    assert opened(con, frame)[1] == [
        ("(0, 5]", "(0, 1]", datetime(2024, 1, 1), 0),
        (None, "(1, 2]", datetime(2024, 2, 1), 3),
    ]
    assert list(frame.dtypes) == types


@pytest.mark.parametrize("setting", ["enable_external_access", "python_enable_replacements"])
@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table])
def test_frames_on_a_locked_connection(con, setting, make):
    con.execute(f"SET {setting} = false")
    model = nbsql.fit(con, "m", make(DATA), "y", method="classic")
    assert con.sql("SHOW TABLES").fetchall() == []
    first, second = model.predict(make({"x": ["p"]})), model.predict(make({"x": ["q"]}))
    assert (first["prediction"].fetchall(), second["prediction"].fetchall()) == ([("a",)], [("b",)])
    if not duckdb.__version__.startswith("1."):
        assert con.sql("SHOW TABLES").fetchall() == []


@pytest.mark.parametrize(
    ("package", "job"),
    [
        ("pyarrow", "import polars; open_source(session, polars.DataFrame({'x': [1]}))"),
        ("pytz", "session.rows('SELECT now()')"),
    ],
)
def test_a_job_works_or_names_the_missing_package(package, job):
    code = f"""
import sys; sys.modules[{package!r}] = None
import duckdb, nbsql
from nbsql.sources import open_source
from nbsql.sql import Session
session = Session(duckdb.connect())
try:
    {job}
except nbsql.DependencyError as error:
    assert 'pip install {package}' in str(error)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
