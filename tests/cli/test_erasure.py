"""What `forget` and `drop` remove leaves the file, and nothing else does."""

import os
import signal
import subprocess
import sys
from itertools import count
from pathlib import Path

import duckdb
import pytest

import nbsql
from tests.cli.test_cli import ROOT, run

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX locks and links")

WORD = "zqxjkvbwy"
FIT = "fit all.csv -t y --method classic --kind text=text"

# Stops at a line of the step that exchanges the files, and runs a statement there.
STOPPED = """
import os, pathlib, subprocess, sys
from nbsql.storage.compacting import compact
lines = iter(range(1000))
def trace(frame, event, _):
    if frame.f_code.co_name == "_swap":
        if event == "line" and next(lines) == int(sys.argv[1]):
            exec(sys.argv[2])
        return trace
sys.settrace(trace)
compact(pathlib.Path("models.duckdb"))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NBSQL_DB", raising=False)
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    Path("one.csv").write_text(f"text,y\nhello {WORD},a\n")
    Path("all.csv").write_text(Path("one.csv").read_text() + "hello there,a\nbuy now,b\n")


def traces():
    files = (path for path in Path().rglob("*") if path.is_file() and path.suffix != ".csv")
    return [path.name for path in files if WORD.encode() in path.read_bytes()]


def rows_held(file="models.duckdb"):
    with duckdb.connect(file, read_only=True) as con:
        return {name: nbsql.load(con, name).record.rows for name in nbsql.models(con)}


def forget_in_python():
    with duckdb.connect("models.duckdb") as con:
        nbsql.load(con, "y").forget("one.csv")
    assert traces()


@pytest.mark.parametrize(("line", "left"), [("forget one.csv -m y", {"y": 2}), ("drop y", {})])
def test_no_removed_word_stays_and_other_models_do(line, left):
    run(FIT)
    large = "SELECT 'w' || i AS text, i % 2 AS y FROM range(6000) t(i)"
    run(f'fit "{large}" -m large -t y --method classic --kind text=text')
    assert traces()
    assert "Warning" not in run(line).stderr
    assert (traces(), rows_held()) == ([], {"large": 6000, **left})
    assert sorted(map(str, Path().iterdir())) == ["all.csv", "models.duckdb", "one.csv"]
    with duckdb.connect("models.duckdb") as con:
        assert con.sql("SELECT nb_large.classify({'text': 'w7'})").fetchall() == [(1,)]


def test_a_log_that_a_crash_left_is_erased_too():
    fit = "nbsql.fit(con, 'y', 'all.csv', 'y', method='classic', kinds={'text': 'text'})"
    crash = f"import duckdb, nbsql, os; con = duckdb.connect('models.duckdb'); {fit}; os._exit(0)"
    subprocess.run([sys.executable, "-c", crash], check=True)
    assert traces() == ["models.duckdb.wal"]
    run("forget one.csv")
    assert (traces(), rows_held()) == ([], {"y": 2})


@pytest.mark.parametrize("version", ["v1.4.0", "latest"])
def test_the_file_keeps_its_mode_version_and_links(version):
    def described():
        with duckdb.connect("real.duckdb", read_only=True) as con:
            tags = con.sql("SELECT tags FROM duckdb_databases() WHERE path NOTNULL").fetchall()
        return tags, Path("real.duckdb").stat()[:6]

    with duckdb.connect() as con:
        con.execute(f"ATTACH 'real.duckdb' (STORAGE_VERSION '{version}')")
    Path("real.duckdb").chmod(0o640)
    Path("models.duckdb").symlink_to("real.duckdb")
    Path("hard.duckdb").hardlink_to("real.duckdb")
    run(FIT)
    before = described()
    run("forget one.csv")
    assert (traces(), described(), rows_held("hard.duckdb")) == ([], before, {"y": 2})
    assert Path("models.duckdb").is_symlink()


def test_a_kill_at_any_step_loses_nothing():
    run(FIT)
    forget_in_python()
    for line in count(3):
        done = subprocess.run([sys.executable, "-c", STOPPED, str(line), "os.kill(os.getpid(), 9)"])
        assert rows_held() == {"y": 2}
        if done.returncode != -signal.SIGKILL:
            break
    assert (done.returncode, line > 12, traces()) == (0, True, [])


@pytest.mark.parametrize("line", [0, 12])
def test_no_other_process_can_write_meanwhile(line):
    run(FIT)
    write = "subprocess.run([sys.executable, '-m', 'nbsql', 'update', 'one.csv'])"
    command = [sys.executable, "-c", STOPPED, str(line), write]
    assert "locked" in subprocess.run(command, capture_output=True, text=True, check=True).stderr


def test_a_database_of_other_things_is_left_to_the_manual_s_way():
    run(FIT)
    run("predict one.csv --into scores")
    with duckdb.connect("models.duckdb") as con:
        con.execute("UPDATE scores SET text = ''")
    assert "COPY FROM DATABASE" in run("forget one.csv").stderr
    assert "more than models" in run("compact", 1).stderr
    assert traces()
    page = (ROOT / "docs/running.md").read_text()
    [recipe] = [block for block in page.split("```") if block.startswith("sql\nATTACH 'models")]
    with duckdb.connect() as con:
        con.execute(recipe.removeprefix("sql"))
    Path("clean.duckdb").replace("models.duckdb")
    assert (traces(), rows_held()) == ([], {"y": 2})
