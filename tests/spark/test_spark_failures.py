import os
import subprocess
import sys

import pytest

pytest.importorskip("pyspark", reason="needs Spark: pip install 'nbsql[spark]'")

from pyspark import TaskContext

import nbsql
import nbsql.spark

from .helpers import assert_same_model, customers

CLASSIC = {"target": "label", "method": "classic"}


def failing(frame, attempts, marks):
    """The same rows, but each task's first few attempts fail after they have given all theirs."""

    def fail_late(batches):
        yield from batches
        task = TaskContext.get()
        if task.attemptNumber() < attempts:
            (marks / str(task.taskAttemptId())).touch()
            raise OSError("the disk went away")

    return frame.mapInArrow(fail_late, frame.schema)


def test_a_retried_task_counts_once(spark, con, tmp_path):
    columns = ["id % 2 AS label", "id % 7 AS x"]
    rows = f"SELECT {', '.join(columns)} FROM range(1200000) AS t(id)"
    local = nbsql.fit(con, "local", rows, **CLASSIC)
    # Each task has more than one batch, so it has counted some rows by the time it fails.
    frame = spark.range(1_200_000, numPartitions=2).selectExpr(*columns)
    model = nbsql.spark.fit(con, "spread", failing(frame, 1, tmp_path), like=local)
    assert len(list(tmp_path.iterdir())) == 2
    assert_same_model(model, local, f"{rows} LIMIT 100")


def test_a_failed_job_leaves_the_model_as_it_was(spark, con, tmp_path):
    rows = customers().select(["label", "age", "plan"])
    model, before = (nbsql.fit(con, name, rows, **CLASSIC) for name in ("m", "before"))
    broken = failing(spark.createDataFrame(rows), 99, tmp_path)
    with pytest.raises(nbsql.SourceError, match="the disk went away"):
        nbsql.spark.update(model, broken, batch="b")
    with pytest.raises(nbsql.SourceError, match="nothing was stored"):
        nbsql.spark.fit(con, "m", broken, replace=True, **CLASSIC)
    assert_same_model(nbsql.load(con, "m"), before, rows)
    assert len(model.record.history) == 1
    assert con.sql("FROM duckdb_tables() WHERE temporary").fetchall() == []


@pytest.mark.parametrize(
    ("label", "x", "options", "expected"),
    [
        ("1", "id", {}, "only one class"),
        ("int(NULL)", "id", {}, "no row has a value in 'label'"),
        ("id / 2", "id", {}, "3,000 different numbers in 3,000 rows"),
        ("id % 2", "if(id % 1000 = 7, -1, 1)", {"weight": "x"}, r"in 3 row\(s\)"),
        ("id % 2", "if(id = 777, -1, id % 3)", {"kinds": {"x": "poisson"}}, "negative value -1"),
    ],
)
def test_bad_rows_get_the_message_of_one_machine(spark, con, label, x, options, expected):
    frame = spark.range(3_000).selectExpr(f"{label} AS label", f"{x} AS x", "id % 5 AS z")
    with pytest.raises(nbsql.DataError, match=expected) as spread:
        nbsql.spark.fit(con, "m", frame, sample_rows=100, **CLASSIC, **options)
    with pytest.raises(nbsql.DataError) as local:
        nbsql.fit(con, "m", frame.toArrow(), **CLASSIC, **options)
    assert str(spread.value) == str(local.value)
    assert nbsql.models(con) == []


def test_a_continuous_target_is_refused_before_it_is_counted(spark, con):
    frame = spark.range(30_000).selectExpr("id / 2 AS label", "id % 5 AS x")
    with pytest.raises(nbsql.LimitError, match=r"30,000.*regression"):
        nbsql.spark.fit(con, "m", frame, target="label")


def test_other_sources_are_refused(spark, con):
    with pytest.raises(nbsql.SourceError, match="Expected a Spark DataFrame"):
        nbsql.spark.fit(con, "m", customers(), target="label")
    with pytest.raises(nbsql.SourceError, match="foreachBatch"):
        nbsql.spark.fit(con, "m", spark.readStream.format("rate").load(), target="value")


def test_executors_without_nbsql_name_the_fix(spark, con, tmp_path, monkeypatch):
    rows = customers(30).select(["label", "age"])
    model = nbsql.fit(con, "m", rows, **CLASSIC)
    (tmp_path / "nbsql.py").write_text("raise ModuleNotFoundError(\"No module named 'nbsql'\")")
    monkeypatch.setitem(spark.sparkContext.environment, "PYTHONPATH", str(tmp_path))
    frame = spark.createDataFrame(rows).coalesce(1)
    with pytest.raises(nbsql.DependencyError, match=r"executors lack nbsql.*nbsql\[spark\]"):
        nbsql.spark.update(model, frame)
    with pytest.raises(Exception, match=r"on a Spark executor.*nbsql\[spark\]"):
        nbsql.spark.predict(model, frame).collect()


@pytest.mark.parametrize(
    ("script", "fix"),
    [
        ("import sys; sys.modules['pyspark'] = None; import nbsql.spark", "'nbsql[spark]'"),
        ("import nbsql.spark; nbsql.spark.session()", "Install Java 17"),
    ],
)
def test_a_driver_without_pyspark_or_java_names_the_fix(tmp_path, script, fix):
    kept = {name: value for name, value in os.environ.items() if "PYSPARK_GATEWAY" not in name}
    without_java = {**kept, "JAVA_HOME": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-c", script], env=without_java, capture_output=True, text=True
    )
    assert "DependencyError" in run.stderr.splitlines()[-1]
    assert fix in run.stderr.splitlines()[-1]
