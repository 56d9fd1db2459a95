"""What drift finds, and what it costs."""

import time
from collections.abc import Callable
from functools import partial

import duckdb

import nbsql
from benchmarks.harness import SHARED, answers, print_table

_REPEATS = {"adult": 200, "flights": 30, "letter": 250, "ag_news_7600": 40}


def drift() -> None:
    """CPU seconds of drift beside predict, on a test set and on many copies of it"""
    rows = []
    for name, repeats in _REPEATS.items() if SHARED.is_dir() else ():
        [(target,)] = duckdb.sql(
            f"SELECT target FROM '{SHARED}/data/catalog.csv' WHERE name = '{name}'"
        ).fetchall()
        con, stem = duckdb.connect(), SHARED / "data" / name
        con.execute(f"CREATE TABLE few AS FROM '{stem}.test.parquet'")
        con.execute(f"CREATE TABLE many AS SELECT few.* FROM range({repeats}), few")
        for method in ("classic", "auto"):
            model = nbsql.fit(con, method, f"{stem}.train.parquet", target, method=method)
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
