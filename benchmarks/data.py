"""Seeded, made-up inputs, written once as Parquet with pyarrow's default settings."""

import string
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

FOLDER = Path(tempfile.gettempdir()) / "nbsql-benchmarks"

LEVELS = (2, 3, 5, 8, 12, 20, 50, 100, 300, 1000)

_ROWS_PER_CHUNK = 1 << 20


def table_file(
    rows: int, classes: int, levels: Sequence[int] = LEVELS, numbers: int = 10, group: int = 0
) -> str:
    """String columns `s*` with the given numbers of levels, number columns `x*`, and `label`.

    group: the rows in a row group, if not pyarrow's default.
    """
    means = np.random.default_rng(0).normal(0, 0.25, (numbers, classes))

    def chunk(size: int, chance: np.random.Generator) -> pa.Table:
        label = chance.integers(0, classes, size)
        columns = {}
        for index, count in enumerate(levels):
            typical = (label * 7 + chance.integers(0, 1 + count // 4, size)) % count
            codes = np.where(chance.random(size) < 0.2, typical, chance.integers(0, count, size))
            columns[f"s{index}"] = _named("level", count).take(codes)
        for index in range(numbers):
            columns[f"x{index}"] = chance.normal(means[index][label], 1 + 0.3 * label / classes)
        return pa.table({**columns, "label": _named("class", classes).take(label)})

    name = f"table-{rows}-{classes}-{len(levels)}-{sum(levels)}-{numbers}"
    return _cached(f"{name}-{group}" if group else name, rows, chunk, group or _ROWS_PER_CHUNK)


def text_file(rows: int, classes: int, words: int = 60, vocabulary: int = 50_000) -> str:
    """Sentences of Zipf-distributed words with capitals and punctuation, in `text`."""
    seeded = np.random.default_rng(0)
    letters = seeded.choice(list(string.ascii_lowercase), (vocabulary, 9))
    lengths = seeded.integers(3, 10, vocabulary)
    spelt = pa.array(["".join(row[:n]) for row, n in zip(letters, lengths, strict=True)])
    cumulative = np.cumsum(1 / np.arange(1, vocabulary + 1))

    def chunk(size: int, chance: np.random.Generator) -> pa.Table:
        label = chance.integers(0, classes, size)
        ranks = np.searchsorted(cumulative, chance.random((size, words)) * cumulative[-1])
        topical = chance.random((size, words)) < 0.05
        ranks = np.where(topical, (ranks + 997 * (label[:, None] + 1)) % vocabulary, ranks)
        columns = []
        for position in range(words):
            word = spelt.take(ranks[:, position])
            mark = "." if position % 15 == 14 else "," if position % 15 == 6 else ""
            word = pc.utf8_capitalize(word) if position % 15 == 0 else word
            columns.append(pc.binary_join_element_wise(word, mark, ""))
        text = pc.binary_join_element_wise(*columns, " ")
        return pa.table({"text": text, "label": _named("class", classes).take(label)})

    return _cached(f"text-{rows}-{classes}-{words}-{vocabulary}", rows, chunk, 200_000)


def _named(prefix: str, count: int) -> pa.Array:
    return pa.array([f"{prefix}_{number}" for number in range(count)])


def _cached(
    name: str,
    rows: int,
    chunk: Callable[[int, np.random.Generator], pa.Table],
    rows_per_chunk: int,
) -> str:
    path = FOLDER / f"{name}.parquet"
    if not path.exists():
        FOLDER.mkdir(exist_ok=True)
        chance, draft = np.random.default_rng(1), path.with_suffix(".draft")
        with pq.ParquetWriter(draft, chunk(1, chance).schema) as writer:
            for start in range(0, rows, rows_per_chunk):
                writer.write_table(chunk(min(rows_per_chunk, rows - start), chance))
        draft.rename(path)
    return str(path)
