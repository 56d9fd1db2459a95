"""What drift costs."""

import time
from collections.abc import Callable
from functools import partial

import duckdb

import nbsql
from benchmarks.harness import answers, print_table, public_sets

_REPEATS = {"adult": 200, "flights": 30, "letter": 250, "ag_news_7600": 40}


def drift() -> None:
    """CPU seconds of drift beside predict, on a test set and on many copies of it"""
    rows = []
    for name, target, train, test in public_sets("tabular") + public_sets("text"):
        if not (repeats := _REPEATS.get(name)):
            continue
        con = duckdb.connect()
        con.execute(f"CREATE TABLE few AS FROM '{test}'")
        con.execute(f"CREATE TABLE many AS SELECT few.* FROM range({repeats}), few")
        for method in ("classic", "auto"):
            model = nbsql.fit(con, method, train, target, method=method)
            for table in ("few", "many"):
                times = (_cpu(partial(job, model, table)) for job in (_drift, _predict))
                rows.append([name, method, f"{len(con.table(table)):,}", *times])
    print_table(drift.__doc__, ("", "Method", "Rows", "`drift`", "`predict`"), rows)


def _drift(model: nbsql.Model, table: str) -> object:
    return model.drift(table).fetchall()


def _predict(model: nbsql.Model, table: str) -> object:
    return answers(model.predict(table))


def _cpu(job: Callable[[], object]) -> str:
    start = time.process_time()
    job()
    return f"{time.process_time() - start:.2f}"
