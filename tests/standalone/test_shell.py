"""The script as people get it, in DuckDB's own shell."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import duckdb
import pytest

import nbsql

ROOT = Path(__file__).parents[2]
SHELL = shutil.which("duckdb", path=Path(sys.executable).parent) or shutil.which("duckdb")


def run(*command, script=None):
    done = subprocess.run(command, input=script, capture_output=True, cwd=ROOT)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def test_the_kept_script_is_current():
    printed = run(sys.executable, "-m", "nbsql", "macros")
    assert printed == (ROOT / "nbsql.sql").read_bytes(), "Run: nbsql macros > nbsql.sql"


@pytest.mark.skipif(not SHELL, reason="needs the DuckDB shell: install duckdb-cli")
def test_the_shell_trains_a_model_that_nbsql_imports(tmp_path):
    database = tmp_path / "shop.duckdb"
    # The shell and the library may be of different versions.
    opening = f"ATTACH '{database}' (STORAGE_VERSION 'v1.4.0'); USE shop;\n"
    training = """.read nbsql.sql
        CREATE TABLE early AS FROM 'examples/customers.csv' LIMIT 500;
        CREATE TABLE late AS FROM 'examples/customers.csv' OFFSET 500;
        CREATE TABLE m AS FROM nb_fit('early', 'churned', gaussian := ['age']);
        CREATE TABLE m2 AS FROM nb_update('m', 'late');
    """
    scoring = """
        SELECT probability AS figure FROM nb_predict('m2', 'examples/prospects.csv')
        UNION ALL SELECT log_loss FROM nb_evaluate('m2', 'late');
    """
    run(SHELL, "-bail", script=(opening + training).encode())
    found = json.loads(run(SHELL, "-bail", "-json", "-readonly", database, scoring))
    run(sys.executable, "-m", "nbsql", "import", "m", "--model", "churn", "--db", database)
    with duckdb.connect(database) as con:
        model = nbsql.load(con, "churn")
        model.update("late")
        predicted = model.predict(ROOT / "examples/prospects.csv").select("probability").fetchall()
        expected = [*(p for (p,) in predicted), model.evaluate("late").log_loss]
    assert [row["figure"] for row in found] == pytest.approx(expected, abs=1e-9)
