import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import nbsql

ROOT = Path(__file__).parent.parent


@pytest.fixture
def examples(tmp_path):
    return shutil.copytree(ROOT / "examples", tmp_path / "examples")


def python(folder, *arguments):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "DO_NOT_TRACK": "1"}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_the_spam_filter_junks_only_what_is_clear(examples):
    result = python(examples, "spam/spam_filter.py")
    folders = [line.split()[0] for line in result.stdout.splitlines()]
    assert folders == ["inbox", "junk", "inbox", "junk", "inbox", "inbox"], result.stderr


def test_the_nightly_job_is_all_or_nothing_and_safe_to_retry(examples):
    def night(day, outcomes):
        return python(examples, "etl/nightly.py", "shop.duckdb", day, "prospects.csv", outcomes)

    def state():
        with duckdb.connect(examples / "shop.duckdb") as con:
            [(scored,)] = con.sql("SELECT count(risk) FROM risks").fetchall()
            return scored, nbsql.load(con, "churn").record.rows

    lines = (examples / "customers.csv").read_text().splitlines(keepends=True)
    (examples / "monday.csv").write_text("".join(lines[:501]))
    (examples / "tuesday.csv").write_text("".join(lines[:1] + lines[501:]))

    assert night("2027-01-04", "monday.csv").returncode == 0
    assert state() == (6, 500)
    failed = night("2027-01-05", "prospects.csv")  # It has no labels, which shows after scoring.
    assert failed.returncode == 1 and "'churned' is not in the source" in failed.stderr
    assert state() == (6, 500)
    for _ in range(2):
        assert night("2027-01-05", "tuesday.csv").returncode == 0
        assert state() == (12, 600)


needs_dbt = pytest.mark.skipif(
    not importlib.util.find_spec("dbt"), reason="needs dbt: install the dependency group 'dbt'"
)


def build_twice(project):
    """The second build replaces the model."""
    for _ in range(2):
        result = python(project, "-m", "dbt.cli.main", "build", "--profiles-dir", ".")
        assert result.returncode == 0, result.stdout + result.stderr


@needs_dbt
def test_dbt_fits_in_python_and_scores_in_sql(examples, con):
    build_twice(examples / "dbt")
    model = nbsql.fit(con, "churn", examples / "customers.csv", target="churned")
    expected = model.predict(examples / "prospects.csv", positive="yes").select("id, probability")
    with duckdb.connect(examples / "dbt/shop.duckdb") as shop:
        risks = dict(shop.sql("FROM churn_risk").fetchall())
    assert risks == pytest.approx(dict(expected.fetchall()), abs=1e-4)


@needs_dbt
def test_dbt_fits_and_scores_in_sql_alone(examples):
    shutil.copy(ROOT / "nbsql.sql", examples.parent)
    build_twice(examples / "dbt_sql")
    with duckdb.connect(examples / "dbt_sql/shop.duckdb") as shop:
        model = nbsql.import_model(shop, "churn_model")
        scored = model.predict(examples / "prospects.csv", positive="yes")
        expected = dict(scored.select("id, probability").fetchall())
        assert dict(shop.sql("FROM churn_risk").fetchall()) == pytest.approx(expected, abs=1e-9)
        assert shop.sql("SELECT accuracy > baseline FROM churn_quality").fetchall() == [(True,)]
