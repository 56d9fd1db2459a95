"""The two headline inputs, through every interface."""

from collections.abc import Callable, Iterator
from typing import Any

import duckdb
import pyarrow.csv
import pyarrow.parquet

from benchmarks import data, peers
from benchmarks.harness import (
    answers,
    best_of,
    check_agreement,
    print_table,
    run_cli,
    seconds,
    versus,
)
from benchmarks.race import LIKE_SKLEARN, PeerTimes, connect, time_nbsql, time_peer

_HEADER = ("", "Fit", "Predict")


def tabular() -> None:
    """4M rows of 10 string and 10 number columns, 5 classes."""
    print_table(tabular.__doc__, _HEADER, _interfaces(data.table_file(4_000_000, 5), peers.MixedNB))


def text() -> None:
    """150,000 documents of 60 words from a vocabulary of 80,000, 12 classes."""
    path = data.text_file(150_000, 12, vocabulary=80_000)
    print_table(text.__doc__, _HEADER, _interfaces(path, peers.TextNB))


def _interfaces(path: str, make_peer: Callable[[], Any]) -> Iterator[tuple[str, str, str]]:
    peer = time_peer(make_peer, path)
    yield "scikit-learn, Parquet", seconds(peer.fit), seconds(peer.predict)
    con = connect()
    reading, _ = best_of(
        lambda: con.sql(f"SELECT bit_xor(hash(COLUMNS(*))) FROM '{path}'").fetchall()
    )
    yield "DuckDB, reading every column", seconds(reading), seconds(reading)
    yield _python("Python, Parquet", path, con, peer)

    queries = {
        "SQL `predict`, Parquet": f"FROM nb_m.predict('{path}')",
        "SQL `classify` alone, Parquet": (
            f"SELECT nb_m.classify(r) AS prediction, 0 AS probability FROM '{path}' r"
        ),
    }
    for name, query in queries.items():
        predict, _ = best_of(lambda query=query: answers(con.sql(query)))
        yield name, "", versus(predict, peer.predict)

    database, output = data.FOLDER / "headline.duckdb", data.FOLDER / "scored.parquet"
    database.unlink(missing_ok=True)
    options = ("--target", "label", "--method", "classic", "--variance", "population", "--replace")
    fit, _ = best_of(lambda: run_cli("fit", path, "--db", database, *options))
    predict, _ = best_of(
        lambda: run_cli("predict", path, "--db", database, "-o", output, "--overwrite")
    )
    check_agreement(answers(duckdb.read_parquet(str(output))), peer.answers)
    yield (
        "CLI, with its summary; all columns to Parquet",
        versus(fit, peer.fit),
        versus(predict, peer.predict),
    )

    with connect(str(database)) as stored:
        stored.execute(f"CREATE TABLE t AS FROM '{path}'; CHECKPOINT")
        yield _python("Python, table", "t", stored, peer)
    fit, predict, _ = time_nbsql(path)
    yield "Python, Parquet, `auto`", versus(fit, peer.fit), versus(predict, peer.predict)
    yield from _other_sources(path, make_peer)


def _other_sources(path: str, make_peer: Callable[[], Any]) -> Iterator[tuple[str, str, str]]:
    """Each beside the peer fed from the same source."""
    from nbsql.sklearn import NaiveBayesClassifier

    csv = str(data.FOLDER / "headline.csv")
    duckdb.read_parquet(path).write_csv(csv)
    frame = pyarrow.parquet.read_table(path).to_pandas()
    readers = {
        "CSV": (csv, lambda: pyarrow.csv.read_csv(csv)),
        "pandas": (frame, lambda: pyarrow.Table.from_pandas(frame)),
    }
    for name, (source, read) in readers.items():
        fit, fitted = best_of(lambda read=read: make_peer().fit(read()))
        peer = PeerTimes(fit, *best_of(lambda read=read, fitted=fitted: fitted.predict(read())))
        yield f"scikit-learn, {name}", seconds(peer.fit), seconds(peer.predict)
        yield _python(f"Python, {name}", source, connect(), peer)
    features, labels = frame.drop(columns="label"), frame["label"]
    fit, estimator = best_of(lambda: NaiveBayesClassifier(**LIKE_SKLEARN).fit(features, labels))
    predict, _ = best_of(lambda: estimator.predict_proba(features))
    yield "Estimator, pandas", versus(fit, peer.fit), versus(predict, peer.predict)


def _python(name: str, source: Any, con: Any, peer: PeerTimes) -> tuple[str, str, str]:
    fit, predict, ours = time_nbsql(source, con=con, **LIKE_SKLEARN)
    check_agreement(ours, peer.answers)
    return name, versus(fit, peer.fit), versus(predict, peer.predict)
