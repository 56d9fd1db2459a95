"""Scoring inside PostgreSQL and SQLite, beside pulling the rows out for scikit-learn."""

import io
import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, KBinsDiscretizer, OrdinalEncoder

import nbsql
from benchmarks.harness import best_of, print_table, public_sets, seconds
from tests.engines import Postgres, Sqlite, postgres_programs

_ROWS = 200_000
_ALL = "SELECT count(prediction), sum(probability) AS total FROM nb_m_predictions"
_ONE = "SELECT * FROM nb_m_predictions WHERE id = 123456"


def engines() -> None:
    """Other databases: 200,000 rows of adult, in thousand rows a second"""
    header = ("", "The view of `auto`, on one core", "One row by key", "Fetch, and CategoricalNB")
    for name, target, train, test in public_sets("tabular"):
        if name == "adult":
            print_table(engines.__doc__, header, _rows(target, train, test))


def _rows(target: str, train: str, test: str) -> Iterator[tuple[str, ...]]:
    con = duckdb.connect()
    model, peer = nbsql.fit(con, "m", train, target), _peer(pd.read_parquet(train), target)
    # No two rows are alike, or PostgreSQL would remember its answers.
    con.execute(
        f"CREATE TABLE t AS SELECT row_number() OVER () AS id, * EXCLUDE ({target}, range) "
        f"REPLACE (fnlwgt + range AS fnlwgt) FROM '{test}', range(99) LIMIT {_ROWS}"
    )
    [(expected,)] = model.predict("t").sum("probability").fetchall()

    def measured(engine: Any, fetch: Callable[[], pd.DataFrame]) -> Iterator[str]:
        path = Path(folder, f"{engine.dialect}.sql")
        model.export(path, dialect=engine.dialect, source="t")
        engine.load("t", con.table("t"))
        engine.run("CREATE UNIQUE INDEX by_id ON t (id);" + path.read_text(encoding="utf-8"))
        time_taken, [found] = best_of(lambda: engine.rows(_ALL), 2)
        np.testing.assert_allclose(found["total"], expected, rtol=1e-9)
        yield _rate(time_taken)
        yield seconds(best_of(lambda: engine.run(f"{_ONE};" * 20))[0] / 20)
        yield _rate(best_of(lambda: peer.predict_proba(fetch().drop(columns="id")), 2)[0])

    with tempfile.TemporaryDirectory() as folder:
        file = Sqlite(Path(folder, "t.sqlite"))
        with closing(sqlite3.connect(file.path)) as source:
            yield "SQLite", *measured(file, lambda: pd.read_sql("SELECT * FROM t", source))
        if postgres_programs():
            with Postgres.started() as server:
                server.run("ALTER ROLE tester SET max_parallel_workers_per_gather = 0")
                copied = partial(server.run, "COPY t TO STDOUT CSV HEADER")
                yield "PostgreSQL", *measured(server, lambda: pd.read_csv(io.StringIO(copied())))


def _peer(train: pd.DataFrame, target: str) -> Any:
    levels = OrdinalEncoder(
        handle_unknown="use_encoded_value", unknown_value=-1, encoded_missing_value=-1
    )
    codes = make_column_transformer(
        (
            KBinsDiscretizer(encode="ordinal", strategy="uniform"),
            make_column_selector(dtype_include="number"),
        ),
        remainder=make_pipeline(levels, FunctionTransformer(lambda codes: codes + 1)),
    )
    return make_pipeline(codes, CategoricalNB()).fit(train.drop(columns=target), train[target])


def _rate(time_taken: float) -> str:
    return f"{_ROWS / time_taken / 1000:.0f}"
