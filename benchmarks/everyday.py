"""The default method beside what users would otherwise pick: LightGBM, or fastText for text."""

import re
from collections.abc import Callable, Iterator
from statistics import geometric_mean
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

import nbsql
from benchmarks import data, peers
from benchmarks.harness import answers, best_of, print_table, public_sets, seconds, versus
from benchmarks.race import connect

Predictor = Callable[[str], Any]
Learner = Callable[[str, str], Predictor]


def everyday() -> None:
    """Default options, from Parquet to a fitted model, and from that to the test file's answers"""
    for name, learn, sets in (
        ("LightGBM", _lightgbm, public_sets("tabular", "data/more")),
        ("fastText", _fasttext, public_sets("text")),
    ):
        header = ("", f"{name} fit", "nbsql fit", f"{name} predict", "nbsql predict")
        if sets:
            print_table(f"Beside {name}", header, _races(learn, sets))


def _races(peer: Learner, sets: list[tuple[str, str, str, str]]) -> Iterator[list[str]]:
    ratios = []
    for name, *files in sets:
        (their_fit, their_predict), (fit, predict) = _times(peer, *files), _times(_nbsql, *files)
        ratios.append((their_fit / fit, their_predict / predict))
        yield [
            name,
            *(seconds(their_fit), versus(fit, their_fit)),
            *(seconds(their_predict), versus(predict, their_predict)),
        ]
    fit, predict = (f"{geometric_mean(column):.2f}x" for column in zip(*ratios, strict=True))
    yield ["**Geometric mean**", "", fit, "", predict]


def _times(learn: Learner, target: str, train: str, test: str) -> tuple[float, float]:
    fit, predict = best_of(lambda: learn(train, target), 2)
    return fit, best_of(lambda: predict(test))[0]


def _nbsql(train: str, target: str) -> Predictor:
    model = nbsql.fit(connect(), "m", train, target)
    return lambda test: answers(model.predict(test))


def _lightgbm(train: str, target: str) -> Predictor:
    from lightgbm import LGBMClassifier

    def frame(path: str) -> pd.DataFrame:
        rows = peers.read(path).to_pandas()
        return rows.astype(dict.fromkeys(rows.select_dtypes(exclude="number"), "category"))

    rows = frame(train)
    model = LGBMClassifier(verbose=-1).fit(rows.drop(columns=target), rows[target])
    return lambda test: model.predict_proba(frame(test).drop(columns=target))


def _fasttext(train: str, target: str) -> Predictor:
    """With the settings that its recorded accuracy had: its defaults barely learn so few texts."""
    import fasttext

    def lines(path: str) -> list[str]:
        texts = pq.read_table(path, columns=["text"])["text"].to_pylist()
        return [" ".join(re.findall(r"\w+|[^\w\s]", text.lower())) for text in texts]

    labels = pq.read_table(train, columns=[target])[target].dictionary_encode().combine_chunks()
    pairs = zip(labels.indices.to_pylist(), lines(train), strict=True)
    data.FOLDER.mkdir(exist_ok=True)
    corpus = data.FOLDER / "fasttext.txt"
    corpus.write_text("".join(f"__label__{label} {line}\n" for label, line in pairs), "utf-8")
    # A thread initialises a tenth of the weights, so with few threads they can start as NaN.
    model = fasttext.train_supervised(str(corpus), epoch=25, lr=1.0, thread=11, verbose=0)
    return lambda test: model.predict(lines(test))
