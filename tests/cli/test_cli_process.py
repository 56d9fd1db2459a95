"""The command as a process: terminals, signals, locks and what it imports."""

import os
import select
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import duckdb
import pytest

pty = pytest.importorskip("pty")

ROOT = Path(__file__).parents[2]
NBSQL = [sys.executable, "-m", "nbsql"]
FIT = ["fit", "t.csv", "-t", "y", "--method", "classic"]
ENDLESS = "SELECT range % 7 AS x, range % 2 AS y FROM range(10000000000000) WHERE hash(range) = 1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NBSQL_DB", raising=False)
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    Path("t.csv").write_text("x,y\na,yes\na,yes\nb,no\n")


def run(*arguments):
    return subprocess.run([*NBSQL, *arguments], capture_output=True, text=True, timeout=120)


def read_until(terminal, wanted=None):
    seen = b""
    with suppress(OSError):  # Linux ends a terminal with an error.
        while not (wanted and wanted in seen) and len(seen) < 30_000:  # It may never stop.
            if not select.select([terminal], [], [], 60)[0] or not (more := os.read(terminal, 999)):
                break
            seen += more
    return seen.decode(errors="replace")


def on_terminal(*arguments, program=NBSQL):
    ours, theirs = pty.openpty()
    process = subprocess.Popen([*program, *arguments], stdout=theirs, stderr=theirs)
    os.close(theirs)
    return process, ours


def test_help_imports_no_heavy_library():
    script = """
import sys
from nbsql.cli import main
for name in [[], *([name] for name in main.commands)]:
    main([*name, "--help"], standalone_mode=False)
sys.exit(bool({"duckdb", "jinja2", "rich"} & set(sys.modules)))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def shown_on_terminal(*arguments, **options):
    process, terminal = on_terminal(*arguments, **options)
    shown = ""
    while more := read_until(terminal):
        shown += more
    os.close(terminal)
    assert process.wait() == 0
    return shown


def test_piped_output_does_not_import_rich(monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = run("classify", "t.csv", *FIT[1:])
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, imported & {"duckdb", "rich"}) == (0, {"duckdb"})


@pytest.mark.parametrize(
    ("name", "value", "styled"),
    [("TERM", "xterm", True), ("TERM", "dumb", False), ("NO_COLOR", "1", False)],
)
def test_a_terminal_gets_a_table(monkeypatch, name, value, styled):
    monkeypatch.setenv(name, value)
    shown = shown_on_terminal("classify", "t.csv", *FIT[1:])
    assert "prediction  probability" in shown
    assert ("\x1b[1m" in shown) == styled


def test_traced_sql_cannot_steer_a_terminal():
    shown = shown_on_terminal(
        "fit", 'SELECT x AS "x\x1b[2J", y FROM "t.csv"', *FIT[2:], "--show-sql"
    )
    assert "-- Reading the rows\r\n" in shown
    assert r'"x\x1b[2J"' in shown
    assert "\x1b[2J" not in shown


def test_printed_sql_is_exact_in_a_pipe_and_harmless_on_a_terminal(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    script = r"from nbsql.cli.results import print_sql; print_sql('SELECT\n$$\x1b[2J\xe9$$')"
    program = [sys.executable, "-c", script]
    assert subprocess.check_output(program) == "SELECT\n$$\x1b[2Jé$$\n".encode()
    assert shown_on_terminal(program=program) == "SELECT\r\n$$\\x1b[2J?$$\r\n"


def test_progress_shows_on_a_terminal_only_and_ctrl_c_leaves_nothing():
    piped = subprocess.Popen(
        [*NBSQL, "fit", ENDLESS, "-t", "y", "--db", "piped.duckdb"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )
    process, terminal = on_terminal("fit", ENDLESS, "-t", "y")
    try:
        assert "Reading the rows" in read_until(terminal, b"3 s  Reading the rows")
        for each in (process, piped):
            each.send_signal(signal.SIGINT)
        assert read_until(terminal).endswith("\x1b[2KInterrupted.\r\n")
        assert piped.communicate(timeout=60) == (b"", b"Interrupted.\n")
        assert (process.wait(), piped.returncode) == (130, 130)
    finally:
        process.kill()
        piped.kill()
        os.close(terminal)
    assert [path.name for path in Path().iterdir()] == ["t.csv"]


def test_readers_share_a_file_and_a_lock_is_named():
    assert run(*FIT).returncode == 0
    before = Path("models.duckdb").read_bytes()
    with duckdb.connect("models.duckdb", read_only=True):
        assert run("predict", "t.csv").returncode == 0
        refused = run("update", "t.csv")
    assert refused.returncode == 1
    assert "locked by another process" in refused.stderr
    assert Path("models.duckdb").read_bytes() == before


def test_files_keep_a_storage_version_that_duckdb_1_5_opens():
    assert run(*FIT).returncode == run("update", "t.csv").returncode == 0
    with duckdb.connect("models.duckdb", read_only=True) as con:
        version = "SELECT tags['storage_version'] FROM duckdb_databases() WHERE path NOTNULL"
        assert con.execute(version).fetchall() == [("v1.4.0+",)]


def test_a_reader_that_stops_early_is_no_error():
    many = "SELECT 'a' AS x FROM range(100000)"
    command = [*NBSQL, "classify", "t.csv", many, *FIT[2:], "-q"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"x,prediction,probability\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)
