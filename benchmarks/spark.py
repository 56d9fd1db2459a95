"""Time nbsql beside MLlib's NaiveBayes in one warm Spark application.

    python -m benchmarks.spark [--scale 0.2] [--repeats 3] [--only text]

Both read the same Parquet files and learn the same textbook model. Predictions go to Spark's
`noop` sink with the input's columns, so that every row is computed and none is written.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import duckdb
from pyspark.ml import Pipeline
from pyspark.ml.classification import NaiveBayes
from pyspark.ml.feature import (
    CountVectorizer,
    OneHotEncoder,
    StringIndexer,
    Tokenizer,
    VectorAssembler,
)
from pyspark.sql import DataFrame, functions

import nbsql.spark

CLASSES = 4
COLUMNS = [f"x{number}" for number in range(20)]
LEAST_AGREEMENT = 0.999


@dataclass(frozen=True)
class Workload:
    rows: int
    columns: str
    """SQL for the features, given `label` and `i`."""
    stages: Callable[[], list[Any]]
    """MLlib's pipeline."""
    options: dict[str, Any]
    """What makes nbsql's model the same as that."""


def categorical_stages() -> list[Any]:
    """MLlib has no categorical model. Multinomial over one-hot columns is its equivalent."""
    indexed, encoded = ([f"{name}_{step}" for name in COLUMNS] for step in ("index", "vector"))
    return [
        StringIndexer(inputCols=COLUMNS, outputCols=indexed),
        OneHotEncoder(inputCols=indexed, outputCols=encoded, dropLast=False),
        VectorAssembler(inputCols=encoded, outputCol="features"),
        NaiveBayes(modelType="multinomial"),
    ]


WORKLOADS = {
    "numeric": Workload(
        4_000_000,
        ", ".join(
            f"random() + random() + random() + 0.2 * ((label + {n}) % {CLASSES}) AS {name}"
            for n, name in enumerate(COLUMNS)
        ),
        lambda: [
            VectorAssembler(inputCols=COLUMNS, outputCol="features"),
            NaiveBayes(modelType="gaussian"),
        ],
        {"variance": "population"},
    ),
    "categorical": Workload(
        1_000_000,
        ", ".join(
            f"'v' || floor({5 + 5 * n} * pow(random(), 1 + 0.2 * ((label + {n}) % {CLASSES})))::INT"
            f" AS {name}"
            for n, name in enumerate(COLUMNS)
        ),
        categorical_stages,
        {},
    ),
    "text": Workload(
        200_000,
        "array_to_string(list_transform(range(40 + i % 41), lambda _: "
        "'w' || (floor(pow(30000, random())) + label * (random() < 0.2)::INT)::INT), ' ') AS text",
        lambda: [
            Tokenizer(inputCol="text", outputCol="words"),
            CountVectorizer(inputCol="words", outputCol="features"),
            NaiveBayes(modelType="multinomial"),
        ],
        {},
    ),
}


def write_rows(workload: Workload, rows: int, folder: Path, files: int) -> None:
    """One file for each core, so that no core waits for another."""
    folder.mkdir()
    with duckdb.connect(config={"threads": 1}) as con:
        con.execute("SELECT setseed(0)").fetchall()
        for file in range(files):
            labels = f"SELECT i, (i % {CLASSES})::INT AS label FROM range({rows // files}) AS t(i)"
            query = f"SELECT label, {workload.columns} FROM ({labels})"
            con.sql(query).write_parquet(str(folder / f"{file}.parquet"))


def best_times(
    jobs: list[Callable[[DataFrame], Any]], rows: DataFrame, repeats: int
) -> list[float]:
    """The jobs take turns, after a run on a part of the rows that warms the JVM and the workers."""
    times: list[list[float]] = [[] for _ in jobs]
    for job in jobs:
        job(rows.sample(fraction=0.2, seed=0))
    for _ in range(repeats):
        for job, taken in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job(rows)
            taken.append(time.perf_counter() - start)
    return [min(taken) for taken in times]


def compare(name: str, rows: DataFrame, repeats: int, cores: int) -> list[str]:
    """A line of the table for fitting, and one for predicting."""
    workload, con, models = WORKLOADS[name], duckdb.connect(), {}
    options = {"target": "label", "method": "classic", "replace": True, **workload.options}

    def fit_ours(rows: DataFrame) -> None:
        models["nbsql"] = nbsql.spark.fit(con, name, rows, **options)

    def fit_theirs(rows: DataFrame) -> None:
        models["mllib"] = Pipeline(stages=workload.stages()).fit(rows)

    def predict_ours(rows: DataFrame) -> None:
        consume(nbsql.spark.predict(models["nbsql"], rows), rows)

    def predict_theirs(rows: DataFrame) -> None:
        consume(models["mllib"].transform(rows), rows)

    timings = {
        "fit": best_times([fit_ours, fit_theirs], rows, repeats),
        "predict": best_times([predict_ours, predict_theirs], rows, repeats),
    }
    ours = nbsql.spark.predict(models["nbsql"], rows.sample(fraction=0.05, seed=1), prefix="our_")
    same = (functions.col("prediction") == functions.col("our_prediction")).cast("double")
    [(agreement,)] = models["mllib"].transform(ours).agg(functions.avg(same)).collect()
    if agreement < LEAST_AGREEMENT:
        sys.exit(f"On {name} data, only {agreement:.2%} of the predictions agree.")
    size = rows.count()
    return [
        f"| {name} | {size:,} | {job} | {nbsql_time:.2f} | {mllib_time:.2f} "
        f"| {mllib_time / nbsql_time:.1f}x | {size / nbsql_time / cores:,.0f} | {agreement:.2%} |"
        for job, (nbsql_time, mllib_time) in timings.items()
    ]


def consume(scored: DataFrame, rows: DataFrame) -> None:
    kept = scored.select(*rows.columns, "prediction", "probability")
    kept.write.format("noop").mode("overwrite").save()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of rows")
    parser.add_argument("--repeats", type=int, default=2)
    parser.add_argument("--only", choices=WORKLOADS, action="append")
    arguments = parser.parse_args()
    cores = os.cpu_count() or 1
    os.environ.update(PYSPARK_PYTHON=sys.executable, SPARK_LOCAL_IP="127.0.0.1")
    spark = nbsql.spark.session(
        {
            "spark.master": f"local[{cores}]",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.memory": "4g",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.log.level": "ERROR",
            "spark.sql.shuffle.partitions": cores,
        }
    )
    print(f"Spark {spark.version}, DuckDB {duckdb.__version__}, {cores} cores\n")
    print("| Data | Rows | Job | nbsql, s | MLlib, s | Speed-up | Rows/s per core | Same class |")
    print("|---|--:|---|--:|--:|--:|--:|--:|")
    with spark, TemporaryDirectory(prefix="nbsql-") as scratch:
        for name in arguments.only or WORKLOADS:
            folder = Path(scratch, name)
            write_rows(WORKLOADS[name], int(WORKLOADS[name].rows * arguments.scale), folder, cores)
            lines = compare(name, spark.read.parquet(str(folder)), arguments.repeats, cores)
            print(*lines, sep="\n", flush=True)


if __name__ == "__main__":
    main()
