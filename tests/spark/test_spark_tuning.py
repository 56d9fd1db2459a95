"""The default model, and the options that steer its tuning."""

import pytest

pytest.importorskip("pyspark", reason="needs Spark: pip install 'nbsql[spark]'")

import numpy as np
import pyarrow as pa

import nbsql
import nbsql.spark

from .helpers import assert_same_model, assert_same_rows


def entangled(size, seed):
    """Half of the label is an exclusive or, and half a narrow oblique gap."""
    random = np.random.default_rng(seed)
    level, above = random.choice(["p", "q"], size), random.random(size) < 0.5
    number, a = random.normal(size=size), random.normal(0, 20, size)
    return pa.table(
        {
            "id": np.arange(size),
            "level": level,
            "number": pa.array(number, mask=random.random(size) < 0.05),
            "a": a,
            "b": a + 3 * above + random.normal(0, 0.1, size),
            "label": 2 * above + ((level == "p") ^ (number > 0)),
        }
    )


def test_rules_and_covariance_fit_update_and_score_as_on_one_machine(spark, con):
    first, later = entangled(600, 0), entangled(200, 1)
    model = nbsql.spark.fit(con, "spread", spark.createDataFrame(first), target="label")
    local = nbsql.fit(con, "local", first, target="label")
    assert {"rules", "covariance"} <= {each.kind.name for each in model.record.plan.features}
    assert_same_model(model, local, later)
    frame = spark.createDataFrame(later).repartition(3)
    assert_same_model(nbsql.spark.update(model, frame), local.update(later), later)
    ours = nbsql.spark.predict_proba(model, frame, reasons=2)
    assert_same_rows(ours, local.predict_proba(later, reasons=2))


def test_interactions_can_be_turned_off(spark, con):
    frame = spark.createDataFrame(entangled(600, 0))
    model = nbsql.spark.fit(con, "m", frame, target="label", interactions=False)
    assert {len(feature.columns) for feature in model.record.plan.features} == {1}


@pytest.mark.parametrize(("option", "column"), [("group", "customer"), ("time", "day")])
def test_a_group_or_time_steers_tuning_as_on_one_machine(spark, con, option, column):
    # A customer's label can only be remembered, so rows held out at random would all be right.
    frame = spark.range(500, numPartitions=2).selectExpr(
        "id DIV 5 AS customer",
        "date_add(DATE '2020-01-01', int(id DIV 20)) AS day",
        "concat('t', id DIV 5) AS trait",
        "rand(1) AS noise",
        "hash(id DIV 5) > 0 AS label",
    )
    options = {"target": "label", "features": ["trait", "noise"], option: column}
    model, rows = nbsql.spark.fit(con, "spread", frame, **options), frame.toArrow()
    assert getattr(model.record.plan, option) == column
    assert model.record.plan.estimated_accuracy < 0.7
    assert_same_model(model, nbsql.fit(con, "local", rows, **options), rows)


def test_columns_of_one_name_are_harmless_unless_they_are_features(spark, con):
    frame = spark.range(200).selectExpr("id", "id", "id % 2 AS label", "id % 2 + rand(1) AS x")
    model = nbsql.spark.fit(con, "m", frame, target="label", features=["x"])
    assert model.record.rows == 200


@pytest.mark.parametrize("method", ["classic", "auto"])
def test_gaps_beyond_the_first_rows_are_judged_as_on_one_machine(spark, con, method):
    frame = spark.range(6_000, numPartitions=2).selectExpr(
        "id >= 3000 AS label", "if(id >= 3000, 'yes', NULL) AS flag", "rand(1) AS x", "1 AS one"
    )
    model = nbsql.spark.fit(con, "spread", frame, target="label", method=method)
    local = nbsql.fit(con, "local", frame.toArrow(), target="label", method=method)
    assert ("flag" in model.record.plan.left_out) == (method == "classic")
    assert model.record.plan.left_out == local.record.plan.left_out


def test_an_excluded_id_that_repeats_is_the_group(spark, con):
    frame = spark.range(500).selectExpr(
        "id DIV 5 AS customer_id", "rand(1) AS x", "hash(id DIV 5) > 0 AS label"
    )
    model = nbsql.spark.fit(con, "m", frame, target="label", exclude=["customer_id"])
    assert model.record.plan.group == "customer_id"


def test_the_estimate_of_a_classic_model_holds_out_by_group(spark, con):
    frame = spark.range(500).selectExpr(
        "id DIV 5 AS customer", "concat('t', id DIV 5) AS trait", "hash(id DIV 5) > 0 AS label"
    )
    options = {"method": "classic", "group": "customer", "estimate": True}
    model = nbsql.spark.fit(con, "m", frame, target="label", **options)
    assert model.record.plan.estimated_accuracy < 0.7
