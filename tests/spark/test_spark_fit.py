import pytest

pytest.importorskip("pyspark", reason="needs Spark: pip install 'nbsql[spark]'")

import pyarrow as pa
from pyspark.sql import DataFrame

import nbsql
import nbsql.spark

from .helpers import EVERY_KIND, assert_same_model, assert_same_rows, customers

CLASSIC = {"target": "label", "method": "classic"}


def test_every_kind_equals_the_model_of_one_machine(spark, con):
    rows = customers()
    options = {**CLASSIC, "kinds": EVERY_KIND, "weight": "weight"}
    # Three keys in five partitions: some are empty, and some hold one class.
    frame = spark.createDataFrame(rows).repartition(5, "label")
    model = nbsql.spark.fit(con, "spread", frame, **options)
    assert model.record.plan.left_out == {"id": "identifier"}
    assert_same_model(model, nbsql.fit(con, "local", rows, like=model), rows)
    fixed = {**CLASSIC, "features": ["plan", "age", "far", "note"], "priors": "uniform"}
    model = nbsql.spark.fit(con, "usual", frame.repartition(3), **fixed)
    assert_same_model(model, nbsql.fit(con, "usual_local", rows, **fixed), rows)


def test_auto_tunes_on_a_sample_and_counts_every_row(spark, con):
    rows = customers(2_000).select(["id", "label", "plan", "age", "calls", "flag", "note"])
    frame = spark.createDataFrame(rows)
    model = nbsql.spark.fit(con, "spread", frame, target="label", sample_rows=500)
    assert model.record.plan.method == "auto"
    assert model.record.rows == 2_000
    assert model.evaluate(customers(seed=1)).accuracy > 0.8
    assert_same_model(model, nbsql.fit(con, "local", rows, like=model), rows)
    assert_same_rows(nbsql.spark.predict(model, frame), model.predict(rows))


def test_update_adds_new_classes_and_applies_a_batch_once(spark, con):
    rows = customers()
    whole = nbsql.fit(con, "whole", rows, kinds=EVERY_KIND, exclude="weight", **CLASSIC)
    model = nbsql.spark.fit(con, "grown", spark.createDataFrame(rows[:300]), like=whole)
    assert model.classes == ["a", "b"]
    rest = spark.createDataFrame(rows[300:])
    for _ in range(2):
        nbsql.spark.update(model, rest, batch="rest")
    nbsql.spark.update(model, rest.limit(0))
    assert_same_model(model, whole, rows)


def test_em_equals_that_of_one_machine(spark, con):
    rows = customers().select(["label", "plan", "age", "note"])
    labels = [None if row % 5 else label for row, label in enumerate(rows["label"].to_pylist())]
    rows = rows.set_column(0, "label", pa.array(labels))
    options = {**CLASSIC, "semi_supervised": True, "unlabelled_weight": 0.5}
    model = nbsql.spark.fit(con, "spread", spark.createDataFrame(rows), **options)
    assert_same_model(model, nbsql.fit(con, "local", rows, **options), rows)
    assert con.sql("SELECT sum(n) FROM nb_spread.classes").fetchall() == [(pytest.approx(360),)]


@pytest.mark.parametrize("method", ["classic", "auto"])
def test_what_the_sample_misses_is_judged_on_all_rows(spark, con, method):
    frame = spark.range(40_000, numPartitions=2).selectExpr(
        "if(id = 777, 'rare', if(id % 2 = 0, 'even', 'odd')) AS label",
        "id % 2 + rand(1) AS x",
        "if(id = 777, 'other', 'usual') AS nearly_constant",
        "if(id BETWEEN 777 AND 778, id, NULL) AS nearly_empty",
        "1.5d AS constant",
        "if(id = 5, double('nan'), 1.5d) AS one_gap",
        "string(NULL) AS empty",
        "concat('u', id DIV 2) AS customer",
        "concat('r', id) AS receipt",
    )
    priors = {"even": 0.4, "odd": 0.4, "rare": 0.2}
    options = {"method": method, "priors": priors, "sample_rows": 200}
    model = nbsql.spark.fit(con, "m", frame, target="label", **options)
    assert model.classes == ["even", "odd", "rare"]
    left_out = {"constant": "constant", "empty": "empty", "receipt": "identifier"}
    assert left_out.items() <= model.record.plan.left_out.items()
    assert {"nearly_constant", "nearly_empty", "customer"} <= {
        c.name for c in model.record.plan.columns
    }
    gaps = "constant but for its gaps, which the method auto can use"
    assert model.record.plan.left_out.get("one_gap") == (gaps if method == "classic" else None)
    counted = (
        "SELECT class, n FROM nb_m.counts WHERE feature = 'nearly_constant' AND value = 'other'"
    )
    assert con.sql(counted).fetchall() == [("rare", 1)]


def test_sorted_numbers_are_not_judged_by_their_first_rows(spark, con):
    frame = spark.range(9_000, numPartitions=1).selectExpr(
        "id DIV 3000 AS label", "id DIV 4000 AS late", "id % 3000 AS shop_id", "id", "0 AS zero"
    )
    model = nbsql.spark.fit(con, "spread", frame, **CLASSIC)
    rows = frame.toArrow()
    assert model.record.plan.left_out == {"id": "identifier", "zero": "constant"}
    assert_same_model(model, nbsql.fit(con, "local", rows, **CLASSIC), rows)


def test_a_second_class_outside_the_sample_is_enough(spark, con):
    frame = spark.range(50_000).selectExpr("id = 777 AS label", "rand(1) AS x")
    model = nbsql.spark.fit(con, "m", frame, target="label", sample_rows=100)
    assert model.classes == [False, True]


def test_many_batches_fold_and_one_model_reaches_the_driver(spark, con, monkeypatch):
    columns = ["id % 2 AS label", "concat('v', id % 7) AS level", "1e9 + id % 11 AS x"]
    rows = f"SELECT {', '.join(columns)} FROM range(1300000) AS t(id)"
    local = nbsql.fit(con, "local", rows, **CLASSIC)
    received, concrete = [], type(spark.range(1))
    to_arrow = concrete.toArrow

    def recorded(frame: DataFrame):
        received.append(to_arrow(frame))
        return received[-1]

    monkeypatch.setattr(concrete, "toArrow", recorded)
    for partitions in (1, 12):
        frame = spark.range(1_300_000, numPartitions=partitions).selectExpr(*columns)
        model = nbsql.spark.fit(con, "spread", frame, like=local, replace=True)
        assert_same_model(model, local, f"{rows} LIMIT 100")
    # Two classes, their 14 counts and 2 moments, and the number of rows.
    assert [len(table) for table in received] == [19, 19]
