"""Test error on the public data sets, with default options."""

import csv
from collections.abc import Iterator
from statistics import fmean

import duckdb
import pandas as pd

import nbsql
from benchmarks import peers
from benchmarks.harness import SHARED, best_of, print_table, public_sets, seconds, versus

_RECORDED_PEERS = {
    "tabular": {
        "logreg": "Logistic regression",
        "khiops_default": "Khiops",
        "hgb": "Boosted trees",
    },
    "text": {
        "count_mnb": "MultinomialNB",
        "fasttext_e25_lr1": "fastText",
        "tfidf_linearsvc": "Linear SVM",
    },
}


def accuracy() -> None:
    """Error and log loss on the public sets"""
    for kind, names in _RECORDED_PEERS.items():
        if sets := public_sets(kind):
            header = ("", "`auto`", "Log loss", "Fit", "`classic`", *names.values())
            print_table(f"Test error, {kind}", header, _errors(sets, list(names)))


def flights() -> None:
    """Fitting flights, from Parquet"""
    for name, target, train, _ in public_sets("tabular"):
        if name == "flights":
            theirs, _ = best_of(lambda: _fit_logistic_regression(train, target))  # noqa: B023
            ours, _ = best_of(lambda: nbsql.fit(duckdb.connect(), "m", train, target))  # noqa: B023
            row = seconds(theirs), versus(ours, theirs)
            print_table(flights.__doc__, ("LogisticRegression", "`auto`"), [row])


def semi_supervised() -> None:
    """EM on bbc_news with 20 labels per class, classic"""
    for name, target, train, test in public_sets("text"):
        if name == "bbc_news":
            errors = [_with_and_without_em(train, test, target, seed) for seed in range(5)]
            before, after = (fmean(column) for column in zip(*errors, strict=True))
            row = f"{before:.1%}", f"{after:.1%}", f"{1 - after / before:.0%}"
            print_table(semi_supervised.__doc__, ("Labels only", "With EM", "Fewer errors"), [row])


def _errors(sets: list[tuple[str, str, str, str]], peer_names: list[str]) -> Iterator[list[str]]:
    with (SHARED / "data" / "baselines.csv").open() as file:
        recorded = {
            (r["dataset"], r["model"]): 1 - float(r["accuracy"]) for r in csv.DictReader(file)
        }
    figures = {
        name: [*_figures(target, train, test), *(recorded[name, peer] for peer in peer_names)]
        for name, target, train, test in sets
    }
    figures["**Mean**"] = [fmean(column) for column in zip(*figures.values(), strict=True)]
    for name, (error, loss, time, *others) in figures.items():
        yield [name, f"{error:.2%}", f"{loss:.3f}", seconds(time), *(f"{x:.1%}" for x in others)]


def _figures(target: str, train: str, test: str) -> tuple[float, float, float, float]:
    con = duckdb.connect()
    time, model = best_of(lambda: nbsql.fit(con, "auto", train, target), 1)
    auto = model.evaluate(test)
    classic = nbsql.fit(con, "classic", train, target, method="classic").evaluate(test)
    return 1 - auto.accuracy, auto.log_loss, time, 1 - classic.accuracy


def _fit_logistic_regression(path: str, target: str) -> None:
    frame = pd.read_parquet(path)
    labels = frame.pop(target)
    peers.logistic_regression().fit(frame, labels)


def _with_and_without_em(train: str, test: str, target: str, seed: int) -> list[float]:
    con = duckdb.connect()
    con.execute(f"""
        CREATE TABLE few AS
        SELECT text, CASE WHEN row_number() OVER shuffled <= 20 THEN {target} END AS {target}
        FROM '{train}'
        WINDOW shuffled AS (PARTITION BY {target} ORDER BY md5(text || {seed}))
    """)
    options = {"method": "classic", "replace": True}
    return [
        1
        - nbsql.fit(con, "m", "few", target, semi_supervised=em, **options).evaluate(test).accuracy
        for em in (False, True)
    ]
