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
    without: dict[str, float]
    """The thresholds that rule the shape out."""
    method: Any = "classic"


def _cases() -> list[Case]:
    table, text = data.table_file, data.text_file
    mixed, texts = table(1_000_000, 5), text(50_000, 12)
    tiny = table(4_000_000, 2, (2, 3, 5), 0)
    heavy, classes = table(100_000, 120, data.LEVELS[:9], 9), text(5_000, 1_000, 12, 20_000)
    return [
        Case("Sums written out for each class: 1M rows", mixed, mixed, {"_MOST_WRITTEN_TERMS": 0}),
        Case("Sums as matrices: 100 rows", mixed, table(100, 5), {"FEW_ROWS": 0}),
        Case("Levels by lookup: 1M rows", mixed, mixed, {"_MOST_BRANCHES_TO_RUN": 1e9}),
        Case("Levels by CASE: 4M rows, 10 levels", tiny, tiny, {"_MOST_BRANCHES_TO_RUN": 0}),
        Case("Rows spread over threads: 120 classes", heavy, heavy, {"_MUCH_WORK": 1e99}),
        Case("Words summed apart: 50k texts", texts, texts, {"_FEW_SCORES_FOR_BAGS": 1e99}),
        Case("Words joined plainly: 10 texts", texts, text(10, 12), {"_FEW_SCORES_FOR_BAGS": 0}),
        Case("A column per class: 50k texts", texts, texts, {"_MOST_WIDE_CLASSES": 0}),
        Case(
            "Observed pairs only: 1,000 classes",
            classes,
            classes,
            {"_MOST_WIDE_CLASSES": 1e99, "_MOST_FILLER_NUMBERS": 1e99},
        ),
        Case(
            "Only the words used: 500 texts",
            texts,
            text(500, 12),
            {"_ROWS_PER_PAIR_TO_RESTRICT": 0},
        ),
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
