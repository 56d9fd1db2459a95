import pytest

pytest.importorskip("pyspark", reason="needs Spark: pip install 'nbsql[spark]'")

import nbsql
import nbsql.spark

from .helpers import EVERY_KIND, assert_same_model, assert_same_rows, customers

CLASSIC = {"target": "label", "method": "classic"}


def test_every_kind_and_option_gives_the_columns_of_one_machine(spark, con):
    model = nbsql.fit(con, "m", customers(), kinds=EVERY_KIND, **CLASSIC)
    rows = customers(200, seed=1)
    frame = spark.createDataFrame(rows).repartition(5, "label")
    assert_same_rows(nbsql.spark.predict(model, frame), model.predict(rows))
    options = {
        "positive": "b",
        "min_probability": 0.99,
        "priors": "uniform",
        "top_k": 2,
        "log_joint": True,
        "prefix": "nb.`",
    }
    ours = nbsql.spark.predict_proba(model, frame, **options)
    assert_same_rows(ours, model.predict_proba(rows, **options))
    model = nbsql.fit(con, "few", customers(), features=["age", "plan"], **CLASSIC)
    assert_same_rows(nbsql.spark.predict(model, frame, reasons=2), model.predict(rows, reasons=2))


def test_a_large_vocabulary_travels_and_rows_keep_their_own_answers(spark, con):
    columns = ["id", "id % 50000 % 3 AS label", "concat('w', id % 50000, ' and') AS text"]
    rows = f"SELECT {', '.join(columns)} FROM range(100000) AS t(id)"
    model = nbsql.fit(con, "m", rows, features=["text"], kinds={"text": "text"}, **CLASSIC)
    assert model.record.weight_tables
    frame = spark.range(300_000, numPartitions=1).selectExpr(*columns)
    scored = nbsql.spark.predict(model, frame)
    nbsql.drop(con, "m")
    assert scored.where("prediction = label").count() == 300_000


def test_predict_runs_no_job_and_checks_at_once(spark, con):
    model = nbsql.fit(con, "m", customers(), features=["age"], **CLASSIC)
    frame = spark.range(1).selectExpr("double(raise_error('ran')) AS AGE")
    assert nbsql.spark.predict(model, frame).columns == ["AGE", "prediction", "probability"]
    with pytest.raises(nbsql.ColumnError, match="'age' is not in the source"):
        nbsql.spark.predict(model, spark.range(1))
    with pytest.raises(nbsql.ColumnError, match="prefix="):
        nbsql.spark.predict(model, frame.selectExpr("*", "1 AS Prediction"))
    with pytest.raises(nbsql.ColumnError, match="several columns named 'age'"):
        nbsql.spark.predict(model, frame.selectExpr("*", "1 AS age"))
    with pytest.raises(nbsql.OptionError, match="not a class"):
        nbsql.spark.predict(model, frame, positive="z")


def test_spark_types_and_awkward_names(spark, con):
    con.execute("SET TimeZone = 'America/New_York'")
    frame = spark.range(300, numPartitions=2).selectExpr(
        "id",
        "date_add(DATE '2020-01-01', int(id % 2)) AS `the.label`",
        "timestamp_seconds(1.6e9 + id * 3600) AS `zoned ``time```",
        "timestamp_seconds(1.6e9 + id % 3) AS moment",
        "to_timestamp_ntz(string(timestamp_seconds(id * 999))) AS naive",
        "CAST(id / 7 AS DECIMAL(20, 4)) AS `it's`",
        "tinyint(id % 5) AS class",
        "float(rand(1)) AS `é`",
        "array(string(id % 4), 'x') AS items",
        "map(string(id % 6), id % 3) AS amounts",
        "NULL AS nothing",
        "struct(id AS inner) AS nested",
        "binary('x') AS bytes",
    )
    options = {"target": "THE.LABEL", "method": "classic", "kinds": {"moment": "categorical"}}
    model = nbsql.spark.fit(con, "spread", frame, **options)
    rows = frame.toArrow()
    assert model.record.plan.left_out.keys() == {"id", "nothing", "nested", "bytes"}
    assert_same_model(model, nbsql.fit(con, "local", rows, **options), rows)
    exotic = frame.selectExpr("*", "parse_json('1') AS v", "INTERVAL 1 MONTH AS i")
    scored = nbsql.spark.predict_proba(model, exotic)
    assert scored.schema["prediction"].dataType.simpleString() == "date"
    assert_same_rows(scored.drop("v", "i"), model.predict_proba(rows))


@pytest.mark.parametrize(
    ("label", "spark_type"),
    [
        ("(['x', 'y'])[1 + id % 2]::ENUM('x', 'y')", "string"),
        ("(id % 2)::UTINYINT", "bigint"),
        ("(id % 2)::DECIMAL(4, 1)", "decimal(4,1)"),
        ("to_timestamp(id % 2)", "timestamp"),
        ("make_timestamp(id % 2)", "timestamp_ntz"),
    ],
)
def test_labels_come_back_in_the_nearest_spark_type(spark, con, label, spark_type):
    con.execute("SET TimeZone = 'America/New_York'")
    rows = f"SELECT {label} AS label, id % 2 AS x FROM range(10) AS t(id)"
    model = nbsql.fit(con, "m", rows, **CLASSIC)
    scored = nbsql.spark.predict(model, spark.range(2, numPartitions=1).toDF("x"))
    assert scored.schema["prediction"].dataType.simpleString() == spark_type
    assert scored.toArrow()["prediction"].to_pylist() == model.classes
