"""Whatever stops a write, the database holds the old model or the new one, whole."""

import logging
import multiprocessing
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import duckdb
import pytest

import nbsql

resource = pytest.importorskip("resource", reason="needs fork, signals and file size limits")
pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")

OLD, MORE = 200, 3000
TABLES = f"""
    CREATE TABLE everyone AS
    SELECT i, i % 2 AS y, 'level ' || i % 6000 AS level, sin(i) + i % 2 AS x
    FROM range({OLD + MORE}) AS t(i);
    CREATE VIEW old AS FROM everyone WHERE i < {OLD};
    CREATE VIEW more AS FROM everyone WHERE i >= {OLD};
"""


def fit(con, source="old", **options):
    options = {"features": ["level", "x"], "method": "classic", **options}
    return nbsql.fit(con, "m", source, "y", **options)


def refit(con):
    fit(con, "everyone", replace=True)


def update(con):
    nbsql.load(con, "m").update("more")


def state(con):
    """The rows according to the history and to each table, and what a stored macro says."""
    [row] = con.sql("""
        SELECT
            (SELECT sum(rows) FROM nb_m.history), (SELECT sum(n) FROM nb_m.classes),
            (SELECT sum(n) FROM nb_m.counts), (SELECT sum(n) FROM nb_m.moments),
            round(nb_m.probability({'level': 'level 3', 'x': 0.2}, 1), 9),
            (SELECT count(*) FROM duckdb_tables()),
            (SELECT count(*) FROM duckdb_functions() WHERE schema_name = 'nb_m')
    """).fetchall()
    return row


def state_of_file(path):
    with duckdb.connect(path) as con:
        return state(con)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("durability") / "original.duckdb"
    with duckdb.connect(path) as con:
        con.execute(TABLES)
        fit(con)
    return path


@pytest.fixture(scope="module")
def old(original):
    return state_of_file(original)


@pytest.fixture(scope="module")
def new():
    with duckdb.connect() as con:
        con.execute(TABLES)
        refit(con)
        return state(con)


@pytest.fixture
def path(original, tmp_path):
    return shutil.copy(original, tmp_path / "shop.duckdb")


@pytest.fixture
def con(path):
    with duckdb.connect(path) as connection:
        yield connection


@contextmanager
def on_statement(wanted, action):
    """Call `action` just before the first statement that holds `wanted`."""
    log, pending = logging.getLogger("nbsql.sql"), [action]

    def watch(record):
        if pending and wanted in record.getMessage():
            pending.pop()()
        return False

    level = log.level
    log.setLevel(logging.DEBUG)
    log.addFilter(watch)
    try:
        yield
    finally:
        log.removeFilter(watch)
        log.setLevel(level)
    assert not pending, f"No statement held {wanted}"


FIRST_WRITE = 'DROP TABLE IF EXISTS "shop"."nb_m"."model"'
MID_WRITE = "CREATE MACRO"


def in_child(work, *arguments):
    """The exit code of a forked process."""
    child = multiprocessing.get_context("fork").Process(target=work, args=arguments)
    child.start()
    child.join(60)
    child.kill()
    return child.exitcode


def write_until_killed(path, write, delay):
    """Die `delay` seconds into the write, or once it is committed if that is None."""

    def die():
        os.kill(os.getpid(), signal.SIGKILL)

    def countdown():
        if delay == 0:
            die()
        elif delay:
            threading.Timer(delay, die).start()

    with duckdb.connect(path) as con, on_statement(FIRST_WRITE, countdown):
        write(con)
        if delay is None:
            die()
    time.sleep(60)


@pytest.mark.parametrize("write", [refit, update])
def test_kill_9(original, path, old, new, write):
    started = []
    with (
        duckdb.connect(path) as con,
        on_statement(FIRST_WRITE, lambda: started.append(time.monotonic())),
    ):
        write(con)
    span = time.monotonic() - started[0]  # Up to the end of the checkpoint on closing.
    outcomes = []
    for delay in [*(span * step / 18 for step in range(19)), None]:
        shutil.copy(original, path)
        assert in_child(write_until_killed, path, write, delay) == -signal.SIGKILL
        outcomes.append(state_of_file(path))
        path.with_suffix(".duckdb.wal").unlink(missing_ok=True)
    assert (outcomes[0], outcomes[-1]) == (old, new)
    assert set(outcomes) == {old, new}


def press_ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)


@pytest.mark.parametrize("write", [refit, update])
def test_ctrl_c_in_the_middle_of_the_write(con, old, new, write):
    with on_statement(MID_WRITE, press_ctrl_c), pytest.raises(KeyboardInterrupt):
        write(con)
    assert state(con) == old
    write(con)
    assert state(con) == new


def test_ctrl_c_while_duckdb_is_busy(con, old):
    endless = "SELECT i % 2 AS y, 'a' AS level, i AS x FROM range(10_000_000_000_000) AS t(i)"
    rescued = threading.Event()

    def rescue():
        rescued.set()
        con.interrupt()

    # Several times, because it is chance which of DuckDB's threads has the query.
    for _ in range(5):
        keyboard, watchdog = threading.Timer(0.1, press_ctrl_c), threading.Timer(4, rescue)
        watchdog.start()
        with on_statement("CREATE TEMP", keyboard.start), pytest.raises(KeyboardInterrupt):
            fit(con, endless + " WHERE i % 1001 = 0", replace=True)
        watchdog.cancel()
        assert state(con) == old
        assert not rescued.is_set(), "The query ran on after Ctrl-C"


def test_the_program_s_own_handler_may_let_a_query_finish(con):
    heard = []

    def handler(*_):
        heard.append(True)

    con.create_function("press", lambda: press_ctrl_c() or 1, [], "INTEGER", side_effects=True)
    earlier = signal.signal(signal.SIGINT, handler)
    try:
        model = nbsql.fit(con, "n", "SELECT i % 2 AS y, i * press() AS x FROM range(20) t(i)", "y")
        assert signal.getsignal(signal.SIGINT) is handler
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert heard
    assert model.record.rows == 20


def test_ctrl_c_in_the_callers_transaction_cannot_be_half_committed(con, old):
    con.begin()
    with on_statement(MID_WRITE, press_ctrl_c), pytest.raises(KeyboardInterrupt):
        update(con)
    con.commit()
    assert state(con) == old


def fill_the_disk(room):
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))


@pytest.mark.parametrize("room", [0, 4_000, 60_000])
@pytest.mark.parametrize("write", [refit, update])
def test_a_full_disk(path, old, write, room):
    def attempt():
        con = duckdb.connect(path)
        fill_the_disk(room)
        with pytest.raises(nbsql.DatabaseError, match="File too large"):
            write(con)
        os._exit(0)

    assert in_child(attempt) == 0
    assert state_of_file(path) == old


@pytest.mark.parametrize("name", ["m.nbsql", "m.sql"])
def test_a_full_disk_spares_an_earlier_export(path, tmp_path, name):
    (folder := tmp_path / "exports").mkdir()
    (folder / name).write_text("earlier")

    def attempt():
        model = nbsql.load(duckdb.connect(path), "m")
        fill_the_disk(1_000)
        with pytest.raises(nbsql.NbsqlError, match="File too large"):
            model.export(folder / name, overwrite=True)
        os._exit(0)

    assert in_child(attempt) == 0
    assert [file.read_text() for file in folder.iterdir()] == ["earlier"]


@pytest.mark.parametrize("own_cursors", [True, False])
def test_two_threads_lose_no_update(con, own_cursors):
    rounds, together = 5, threading.Barrier(2, timeout=60)

    def work(size):
        model, landed = nbsql.load(con.cursor() if own_cursors else con, "m"), 0
        for _ in range(rounds):
            together.wait()
            try:
                model.update(f"FROM more LIMIT {size}")
                landed += 1
            except nbsql.ConflictError:
                pass
        return landed

    with ThreadPoolExecutor(2) as pool:
        ones, tens = pool.map(work, [1, 10])
    assert ones + tens >= (rounds if own_cursors else 2 * rounds)
    assert state(con)[:4] == (OLD + ones + 10 * tens,) * 4


def test_a_writer_that_was_overtaken_is_refused_and_can_retry(con, new):
    model, rival = nbsql.load(con, "m"), nbsql.load(con.cursor(), "m")
    with (
        on_statement(FIRST_WRITE, lambda: rival.update("FROM more WHERE i % 3 = 0")),
        pytest.raises(nbsql.ConflictError, match="Try again"),
    ):
        model.update("FROM more WHERE i % 3 > 0")
    model.update("FROM more WHERE i % 3 > 0")
    assert state(con) == new


def test_a_file_locked_by_another_process(con, path, old):
    command = [sys.executable, "-c", "from nbsql.cli import main; main()"]
    result = subprocess.run(
        [*command, "update", "more", "--db", path], capture_output=True, text=True
    )
    assert result.returncode == 1
    assert "locked by another process" in result.stderr and "Traceback" not in result.stderr
    assert state(con) == old


@pytest.mark.parametrize("write", [refit, update])
def test_writes_join_the_callers_transaction(con, old, new, write):
    for end, expected in ((con.rollback, old), (con.commit, new)):
        con.begin()
        write(con)
        assert (state(con), state(con.cursor())) == (new, old)
        end()
        assert state(con) == expected


def test_a_model_object_follows_a_rollback(con):
    model, row = nbsql.load(con, "m"), {"x": 0.2}
    before = model.predict_one(row)
    con.begin()
    assert model.update("more").predict_one(row) != before
    nbsql.drop(con, "m")
    con.rollback()
    assert model.predict_one(row) == before


@pytest.mark.parametrize(
    "mistake",
    [
        fit,
        lambda con: fit(con, "no_such_table", replace=True),
        lambda con: fit(con, features=["no_such_column"], replace=True),
        lambda con: fit(con, "FROM old WHERE y = 1", replace=True),
        lambda con: fit(con, weight="x", features=["level"], replace=True),
        lambda con: nbsql.load(con, "m").update("SELECT y, x FROM more"),
        lambda con: nbsql.load(con, "m").update("no_such_file.csv"),
        lambda con: nbsql.load(con, "m").forget("more"),
        lambda con: nbsql.load(con, "m").merge("no_such_model"),
        lambda con: nbsql.drop(con, "no_such_model"),
    ],
)
def test_a_foreseeable_mistake_leaves_the_transaction_alive(con, old, mistake):
    con.execute("BEGIN; CREATE VIEW mine AS SELECT 1")
    with pytest.raises(nbsql.NbsqlError):
        mistake(con)
    con.commit()
    assert con.sql("FROM mine").fetchall() == [(1,)]
    assert state(con) == old
