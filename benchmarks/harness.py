"""Timing, agreement checks and Markdown tables."""

import csv
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

T = TypeVar("T")

SHARED = Path(os.environ.get("NBSQL_SHARED", Path(__file__).parents[2] / "shared"))

_PATIENCE_SECONDS = 8


def best_of(job: Callable[[], T], repeats: int = 3) -> tuple[float, T]:
    """The least wall time of a few runs, and the last result. A slow job runs once."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        result = job()
        best = min(best, time.perf_counter() - start)
        if best > _PATIENCE_SECONDS:
            break
    return best, result


def answers(relation: Any) -> pa.Table:
    """Labels and top probabilities in memory, which is what the peers deliver too."""
    return relation.select("prediction, probability").to_arrow_table()


def check_agreement(ours: pa.Table, theirs: pa.Table, tolerance: float = 1e-8) -> None:
    """Stop unless the probabilities agree, and the labels too wherever there is no tie."""
    p, q = (table["probability"].to_numpy() for table in (ours, theirs))
    np.testing.assert_allclose(p, q, rtol=0, atol=tolerance)
    a, b = (table["prediction"].cast(pa.string()).to_numpy() for table in (ours, theirs))
    np.testing.assert_array_equal(a[p > 0.5 + tolerance], b[p > 0.5 + tolerance])


def run_cli(*arguments: object) -> None:
    command = [sys.executable, "-m", "nbsql", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)


def public_sets(kind: str, folder: str = "data") -> list[tuple[str, str, str, str]]:
    """(name, target, training file, test file) of the shared data, if that is present."""
    catalog = SHARED / folder / "catalog.csv"
    if not catalog.exists():
        print(f"Skipped the {kind} sets: put the shared data at ../shared or set NBSQL_SHARED.\n")
        return []
    with catalog.open() as file:
        rows = [row for row in csv.DictReader(file) if row["kind"] == kind]
    files = f"{catalog.parent}/{{}}.{{}}.parquet".format
    return [
        (r["name"], r["target"], files(r["name"], "train"), files(r["name"], "test")) for r in rows
    ]


def versus(ours: float, theirs: float) -> str:
    ratio = theirs / ours
    return f"{seconds(ours)} ({ratio:.{1 if ratio >= 1 else 2}f}x)"


def seconds(time_taken: float) -> str:
    return f"{time_taken:.2f} s" if time_taken >= 0.1 else f"{time_taken * 1000:.1f} ms"


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row appears as soon as it is measured."""
    print(f"### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
