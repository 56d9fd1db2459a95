"""What each shape of scoring SQL gains, on an input where `scoring/shapes.py` chooses it."""

from collections.abc import Iterator
from typing import Any, NamedTuple
from unittest.mock import patch

import nbsql
from benchmarks import data
from benchmarks.harness import answers, best_of, check_agreement, print_table, seconds, versus
from benchmarks.race import connect


class Case(NamedTuple):
    name: str
    training: str
    scored: str
    without: dict[str, Any]
    """The thresholds that rule the shape out."""
    method: Any = "classic"


def _cases() -> list[Case]:
    table, text = data.table_file, data.text_file
    mixed, texts = table(1_000_000, 5), text(50_000, 12)
    wide = table(30_000, 50, (), 100)
    heavy, classes = table(100_000, 120, data.LEVELS[:9], 9), text(5_000, 1_000, 12, 20_000)
    many, numbers, small = table(30_000, 10, (), 100), table(1_000_000, 5, (), 10), table(1_000, 5)
    broad, deep = table(100_000, 8, (), 400), table(120_000, 100, (), 500, 10_000)
    wordy, few = (text(rows, 12, vocabulary=500_000) for rows in (150_000, 500))
    whole, unspread = {"_NUMBERS_PER_BLOCK": 10**9}, {"_LEAST_CLASSES_TO_SPREAD": 1e99}
    dotless = {"_MOST_WRITTEN_PRODUCTS": 1e99}
    written = dict.fromkeys(("_MOST_WRITTEN_TERMS", "_MOST_WRITTEN_PRODUCTS"), 1e99)
    dense = dict.fromkeys(("_MOST_WIDE_CLASSES", "_MOST_FILLER_NUMBERS"), 1e99)
    unrestricted = {"_ROWS_PER_PAIR_TO_RESTRICT": 0.0}
    return [
        Case("Inlined, classes share terms: 1M rows", mixed, mixed, {"_MOST_BRANCHES_TO_RUN": 1e9}),
        Case("Inlined, a column per class: 1M rows", mixed, mixed, {"_MOST_WRITTEN_TERMS": 0}),
        Case("Inlined, as matrices: 100 numbers, 50 classes", wide, wide, written),
        Case("Inlined, dot products: 100 numbers, 10 classes", many, many, dotless),
        Case(
            "Inlined, one product at a time: 1M rows",
            numbers,
            numbers,
            {"_MOST_WRITTEN_PRODUCTS": 0},
        ),
        Case("Bins and rules as data: 1,000 rows", small, small, {"FEW_ROWS": 0}, "auto"),
        Case("Dot products in blocks: 500 numbers, 100 classes", deep, deep, whole),
        Case("Rows spread over threads: 120 classes", heavy, heavy, unspread),
        Case("Columns in lanes: 400 numbers", broad, broad, {"_FEATURES_PER_LANE": 10**9}),
        Case("Joined, a column per class: 50k texts", texts, texts, {"_MOST_WIDE_CLASSES": 0}),
        Case("Joined, observed pairs only: 1,000 classes", classes, classes, dense),
        Case("Joined, only the words used: 500 texts, 500k words", wordy, few, unrestricted),
    ]


def sql_shapes() -> None:
    """Shapes of SQL: the time to predict"""
    print_table(sql_shapes.__doc__, ("", "Without", "With"), _rows())


def _rows() -> Iterator[tuple[str, str, str]]:
    con = connect()

    def predict(path: str) -> tuple[float, Any]:
        return best_of(lambda: answers(nbsql.load(con, "m").predict(path)))

    for case in _cases():
        nbsql.fit(con, "m", case.training, "label", method=case.method, replace=True)
        chosen, ours = predict(case.scored)
        with patch.multiple("nbsql.scoring.shapes", **case.without):
            other, theirs = predict(case.scored)
        check_agreement(ours, theirs)
        yield case.name, seconds(other), versus(chosen, other)
