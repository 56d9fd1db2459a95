"""How time and memory grow. Each job runs in a process of its own, to measure its peak memory."""

import multiprocessing
import re
import time
from collections.abc import Iterator
from pathlib import Path

import nbsql
from benchmarks import data
from benchmarks.harness import print_table, seconds
from benchmarks.race import connect

_HEADER = ("", "Fit", "Predict to Parquet", "Peak memory")


def memory() -> None:
    """Under a DuckDB memory limit, classic"""

    def rows() -> Iterator[list[str]]:
        for millions in (5, 50):
            yield [
                f"{millions}M rows, 1 GB",
                *_measure(data.table_file(millions * 10**6, 5), "1GB"),
            ]
        for millions in (10, 100):
            path = data.text_file(millions * 10**6 // 60, 12)
            yield [f"{millions}M words, 2 GB", *_measure(path, "2GB")]

    print_table(memory.__doc__, _HEADER, rows())


def growth() -> None:
    """Ten times the columns, classes and vocabulary, classic"""
    inputs = {
        "400k rows, 20 columns, 5 classes": lambda: data.table_file(400_000, 5),
        "200 columns": lambda: data.table_file(400_000, 5, data.LEVELS * 10, 100),
        "50 classes": lambda: data.table_file(400_000, 50),
        "150k documents, 12 classes, 50k words": lambda: data.text_file(150_000, 12),
        "120 classes": lambda: data.text_file(150_000, 120),
        "500k words": lambda: data.text_file(150_000, 12, vocabulary=500_000),
    }
    print_table(
        growth.__doc__, _HEADER, ([name, *_measure(path())] for name, path in inputs.items())
    )


def _measure(path: str, memory_limit: str | None = None) -> list[str]:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(_fit_and_predict, (path, memory_limit))


def _fit_and_predict(path: str, memory_limit: str | None) -> list[str]:
    con, output = connect(), data.FOLDER / "scored.parquet"
    con.execute(f"SET temp_directory = '{data.FOLDER / 'spill'}'")
    if memory_limit:
        con.execute(f"SET memory_limit = '{memory_limit}'")
    start = time.perf_counter()
    model = nbsql.fit(con, "m", path, "label", method="classic")
    fitted = time.perf_counter()
    model.predict(path).write_parquet(str(output))
    scored = time.perf_counter()
    output.unlink()
    peak = re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())
    return [seconds(fitted - start), seconds(scored - fitted), f"{int(peak[1]) / 1e6:.2f} GB"]
