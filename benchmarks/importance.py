"""Whether `importance` names the columns that a model relies on."""

from collections.abc import Iterator
from statistics import fmean

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from scipy.stats import spearmanr

import nbsql
from benchmarks.harness import print_table, public_sets

_SCORED_ROWS = 3_000
_LEAST_PROBABILITY = 1e-6


def importance() -> None:
    """Agreement of importance with permutation importance"""
    if sets := public_sets("tabular"):
        header = ("", "`auto`: rank correlation", "Top 3", "`classic`: rank correlation", "Top 3")
        print_table(str(importance.__doc__), header, _agreements(sets))


def permutation_importance(model: nbsql.Model, target: str, test: str) -> dict[str, float]:
    """How much the log loss rises when one column is shuffled. A small test set is repeated."""
    table, random = pq.read_table(test), np.random.default_rng(0)
    table = table.take(np.resize(random.permutation(len(table)), _SCORED_ROWS))
    columns = [column.name for column in model.record.plan.columns]
    shuffled = [
        table.drop_columns(name).append_column(
            name, table[name].take(random.permutation(len(table)))
        )
        for name in columns
    ]
    copies = pa.concat_tables(each.select(table.column_names) for each in [table, *shuffled])
    truths = model.predict_proba(copies).select(f'coalesce(probabilities["{target}"], 0) AS p')
    losses = -np.log(np.maximum(truths.fetchnumpy()["p"], _LEAST_PROBABILITY))
    intact, *others = losses.reshape(-1, len(table)).mean(axis=1)
    return {name: loss - intact for name, loss in zip(columns, others, strict=True)}


def agreement(stated: dict[str, float], measured: dict[str, float]) -> tuple[float, float]:
    """Spearman's correlation, and the share of the three leading columns that both name."""
    correlation = spearmanr([stated[name] for name in measured], list(measured.values())).statistic
    ours, theirs = (sorted(each, key=each.__getitem__)[-3:] for each in (stated, measured))
    return correlation, len({*ours} & {*theirs}) / len(theirs)


def _agreements(sets: list[tuple[str, str, str, str]]) -> Iterator[list[str]]:
    figures: dict[str, list[float]] = {}
    for name, target, train, test in sets:
        for method in ("auto", "classic"):
            model = nbsql.fit(duckdb.connect(), "m", train, target, method=method)
            stated = dict(model.importance().select("feature, importance").fetchall())
            measured = permutation_importance(model, target, test)
            figures.setdefault(name, []).extend(agreement(stated, measured))
    figures["**Mean**"] = [fmean(column) for column in zip(*figures.values(), strict=True)]
    for name, row in figures.items():
        yield [name, *(f"{figure:.2f}" for figure in row)]
