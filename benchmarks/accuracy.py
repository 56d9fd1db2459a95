"""Test error on the public data sets, with default options."""

import csv
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, pstdev

import duckdb
import pandas as pd

import nbsql
from benchmarks import peers
from benchmarks.harness import SHARED, best_of, print_table, public_sets, seconds, versus

# A title, the folder, the kind of set, and the recorded peers.
_SUITES = (
    ("23 tables", "data", "tabular", {"lightgbm": "LightGBM", "logreg": "Logistic regression"}),
    (
        "17 more tables",
        "data/more",
        "tabular",
        {"lightgbm": "LightGBM", "logreg": "Logistic regression"},
    ),
    (
        "8 text sets",
        "data",
        "text",
        {"tfidf_linearsvc": "Linear SVM", "count_mnb": "MultinomialNB"},
    ),
)

# A small table's accuracy varies more, so it is drawn more often.
_DRAWS_BY_SIZE = {100: 6, 300: 3, 1000: 3}
_MOST_JUDGING_ROWS = 5000


def accuracy() -> None:
    """Error, log loss and the estimate's bias on the public sets"""
    for title, folder, kind, names in _SUITES:
        if sets := _sets(SHARED / folder, kind):
            header = ("", "`auto`", "Log loss", "Estimated", "Fit", "`classic`", *names.values())
            rows = _errors(SHARED / folder, sets, list(names))
            print_table(f"Test error, {title}", header, rows)
    _estimate()


def _estimate() -> None:
    """Estimated less real accuracy, on rows drawn at random from the larger tables"""
    sets = [*_sets(SHARED / "data", "tabular"), *_sets(SHARED / "data" / "more", "tabular")]
    rows = []
    for size, draws in _DRAWS_BY_SIZE.items() if sets else ():
        seeds = range(size, size + draws)
        found = (_bias(target, train, size, s) for _, target, train, _ in sets for s in seeds)
        biases = [100 * bias for bias in found if bias is not None]
        mean = f"{fmean(biases):+.2f} ± {pstdev(biases) / len(biases) ** 0.5:.2f}"
        rows.append([size, len(biases), mean, f"{pstdev(biases):.2f}"])
    header = ("Rows", "Fits", "Mean and its standard error, in points", "Deviation")
    print_table(_estimate.__doc__, header, rows)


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


def _sets(folder: Path, kind: str) -> list[tuple[str, str, str, str]]:
    """(name, target, training file, test file)"""
    if not (folder / "catalog.csv").exists():
        return public_sets(kind)  # It says what is missing.
    with (folder / "catalog.csv").open() as file:
        targets = {r["name"]: r["target"] for r in csv.DictReader(file) if r["kind"] == kind}
    return [
        (name, target, f"{folder}/{name}.train.parquet", f"{folder}/{name}.test.parquet")
        for name, target in targets.items()
    ]


def _errors(
    folder: Path, sets: list[tuple[str, str, str, str]], peer_names: list[str]
) -> Iterator[list[str]]:
    with (folder / "baselines.csv").open() as file:
        recorded = {
            (r["dataset"], r["model"]): 1 - float(r["accuracy"]) for r in csv.DictReader(file)
        }
    figures = {
        name: [*_figures(target, train, test), *(recorded[name, peer] for peer in peer_names)]
        for name, target, train, test in sets
    }
    figures["**Mean**"] = [fmean(column) for column in zip(*figures.values(), strict=True)]
    for name, (error, loss, estimated, time, *others) in figures.items():
        ours = f"{error:.2%}", f"{loss:.3f}", f"{estimated:.1%}", seconds(time)
        yield [name, *ours, *(f"{x:.1%}" for x in others)]


def _figures(target: str, train: str, test: str) -> tuple[float, ...]:
    con = duckdb.connect()
    time, model = best_of(lambda: nbsql.fit(con, "auto", train, target), 1)
    auto, estimated = model.evaluate(test), model.describe().estimated_accuracy
    classic = nbsql.fit(con, "classic", train, target, method="classic").evaluate(test)
    return 1 - auto.accuracy, auto.log_loss, 1 - estimated, time, 1 - classic.accuracy


def _bias(target: str, train: str, size: int, seed: int) -> float | None:
    """None where one class is drawn, or too few rows are left to tell the real accuracy."""
    table = pd.read_parquet(train).sample(frac=1, random_state=seed, ignore_index=True)
    if len(table) < size + 1000 or table[target][:size].nunique() < 2:
        return None
    model = nbsql.fit(duckdb.connect(), "m", table[:size], target)
    real = model.evaluate(table[size : size + _MOST_JUDGING_ROWS]).accuracy
    return model.describe().estimated_accuracy - real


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
