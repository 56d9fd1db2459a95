"""The SQL that people see. After a deliberate change, run with NBSQL_SNAPSHOTS=update."""

import math
import os
import re
from pathlib import Path

import duckdb
import pytest
from scipy.stats import norm

import nbsql
from tests.conftest import ROOT
from tests.helpers import column, fit, proba, rows, same, store

WEATHER = rows(
    outlook=["sunny", "sunny", "rain", "sunny", "rain", "rain", "sunny", "rain"],
    temp=[80.0, 72, 64, 72, 68, 70, 72, 78],
    play=["no"] * 4 + ["yes"] * 4,
)


@pytest.fixture
def model(con):
    return fit(con, store(con, "weather", WEATHER), "play", "weather")


def check_snapshot(name, text):
    # The last digits of a sum depend on its order, and a model's stamp and time on the run.
    text = re.sub(r"\d\.\d{12,}", lambda number: f"{float(number[0]):.10f}", text)
    text = re.sub(r"'[0-9a-f]{32}'|'\d{4}-\d\d-\d\d \d\d:\d\d:\d\d'", "'...'", text)
    path = Path(__file__).parent / "snapshots" / name
    if os.environ.get("NBSQL_SNAPSHOTS") == "update":
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8")


def test_the_scoring_query(con, model):
    query = model.to_sql("weather")
    check_snapshot("inlined.sql", query + "\n")
    odds = (4 / 6 * norm.pdf(80, 72, math.sqrt(128 / 3))) / (
        2 / 6 * norm.pdf(80, 72, math.sqrt(56 / 3))
    )
    assert column(con.sql(query), "probability")[0] == pytest.approx(odds / (1 + odds))


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("suffix", [None, "parquet", "csv"])
def test_two_features_fit_on_a_screen(con, tmp_path, classes, suffix):
    labels = ["north", "south", "east"][:classes]
    source = store(con, "t", WEATHER.set_column(2, "play", [(labels * 4)[:8]]))
    if suffix:
        con.execute(f"COPY t TO '{tmp_path}/t.{suffix}'")
        source = tmp_path / f"t.{suffix}"
    query = fit(con, source, "play").to_sql(source)
    assert len(query.splitlines()) <= 40
    assert all(name in query for name in ("outlook", "temp", "'sunny'", *labels))


@pytest.mark.parametrize(
    "text",
    ["outlook,temp\nrain,70\n", "outlook;temp\nrain;70,5\n", "outlook,temp\nrain,n/a\nrain,70\n"],
)
def test_the_query_reads_a_file_as_predict_does(con, model, tmp_path, text):
    (path := tmp_path / "new.csv").write_text(text)
    same(
        column(con.sql(model.to_sql(path)), "probability"),
        column(model.predict(path), "probability"),
    )


def test_the_joined_query_does_not_grow_with_the_model(con, model):
    query = model.to_sql("weather", joined=True)
    check_snapshot("joined.sql", query + "\n")
    assert "72e0" not in query
    same(column(con.sql(query), "probability"), proba(model, "weather").max(axis=1))


def test_the_script(model, tmp_path):
    model.export(tmp_path / "weather.sql")
    script = (tmp_path / "weather.sql").read_text(encoding="utf-8")
    check_snapshot("script.sql", script)
    with duckdb.connect() as con:
        for statement in con.extract_statements(script):
            result = con.execute(statement)
            assert "error" not in str(result.description).lower()


def test_a_source_that_only_python_can_read_is_refused(model):
    with pytest.raises(nbsql.SourceError, match="table"):
        model.to_sql(WEATHER)


def test_names_cannot_escape_a_comment(con):
    model = fit(con, store(con, "t", rows(x="pq", **{"y\nSELECT 1": "ab"})), "y\nSELECT 1", "m\r--")
    assert column(con.sql(model.to_sql("t"))) == ["a", "b"]


def test_the_manuals_query_over_the_tables(con):
    [query] = re.findall(r"```sql\n(WITH terms.*?)```", (ROOT / "docs/tables.md").read_text(), re.S)
    model = fit(con, ROOT / "examples/customers.csv", "churned", "churn", features=["plan", "age"])
    expected = model.predict_one({"plan": "pro", "age": 41}).probabilities
    assert dict(con.sql(query).fetchall()) == pytest.approx(expected, abs=1e-12)
