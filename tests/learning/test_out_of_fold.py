"""Out-of-fold predictions, one split, and the comparison of models."""

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from scipy import stats

import nbsql
from nbsql.learning.holdout import split
from nbsql.learning.planning import select_rows
from nbsql.learning.rows import TrainingRows
from nbsql.planning import FitOptions
from nbsql.sql import Session
from tests.helpers import catalog, column, fit, matrix, mixed, proba, rows, same, store

CLASSIC = {"method": "classic", "features": ["level", "number"]}


def test_leaving_one_out_gives_the_models_of_the_other_rows(con):
    table = rows(id=range(7), x="ppqqpqr", y="aaabbbc")
    before = catalog(con)
    found = nbsql.cross_predict(con, table, "y", folds=7, method="classic", probabilities=True)
    assert catalog(con) == before
    assert column(found, "id") == list(range(7))
    for at, (label, own) in enumerate(found.select("y, probabilities").fetchall()):
        others = fit(con, table.take([i for i in range(7) if i != at]), features=["x"])
        expected = others.predict_one({"x": table["x"][at].as_py()})
        assert own == pytest.approx({"c": 0, **expected.probabilities})
        assert column(found)[at] == expected.label
        assert column(found, "label_probability")[at] == own[label]


@pytest.mark.parametrize("options", [{}, {"group": "events"}, {"method": "auto"}])
def test_the_folds_are_those_of_cross_validate(con, options):
    table, options = store(con, "t", mixed(150)), {**CLASSIC, "folds": 2, "seed": 3, **options}
    folds = nbsql.cross_validate(con, table, "y", **options).folds
    found = nbsql.cross_predict(con, table, "y", **options)
    loss = sum(fold.log_loss * fold.rows for fold in folds)
    same(-np.log(column(found, "label_probability")).sum(), loss)
    assert found.columns[:-3] == con.table("t").columns


def test_rows_that_are_in_no_fold_come_back_in_order_with_empty_outputs(con):
    con.execute("""CREATE TABLE t AS SELECT i AS day, i % 3 AS x, i % 2 AS w,
        (CASE WHEN i <> 51 THEN i % 3 > 0 END) AS y FROM range(60) AS t(i) ORDER BY i DESC""")
    con.execute("SET preserve_insertion_order = false; SET default_order = 'desc'")
    options = {"method": "classic", "features": ["x"], "time": "day", "weight": "w", "folds": 2}
    found = nbsql.cross_predict(con, "t", "y", positive=False, probabilities=True, **options)
    assert column(found, "day") == list(range(59, -1, -1))
    scored = found.filter("prediction IS NOT NULL")
    assert set(column(scored, "day")) == set(range(21, 60, 2)) - {51}
    same(column(scored, "probability"), matrix(scored)[:, 0])


def test_wrong_labels_have_the_least_probability(con):
    rows = (
        "SELECT i, i % 2 * 6 + sin(i) AS x, (i % 2 = 1) <> (i % 41 = 40) AS y FROM range(200) t(i)"
    )
    found = nbsql.cross_predict(con, rows, "y", features=["x"], method="classic", prefix="cv_")
    assert set(column(found.order("cv_label_probability").limit(4), "i")) == {40, 81, 122, 163}
    with pytest.raises(nbsql.ColumnError, match="prefix="):
        nbsql.cross_predict(con, f"SELECT *, 1 AS probability FROM ({rows})", "y", method="classic")


def sides(con, share, **by):
    source = "SELECT i % 5 = 0 AS y, i // 4 AS shop, 99 - i // 2 AS day FROM range(200) AS t(i)"
    with Session(con) as session:
        select_rows(session, rows := TrainingRows(source), FitOptions("y", method="classic", **by))
        halves = split(rows.whole.labelled, share, by.get("group"), by.get("time"))
        return [con.sql(f"FROM {each.relation}").fetchnumpy() for each in halves]


@pytest.mark.parametrize("share", [0.1, 0.25, 0.3, 0.7])
def test_a_split_is_stratified_or_keeps_to_groups_or_time(con, share):
    kept, held = sides(con, share)
    assert len(held["nb__class"]) == 200 * share == 200 - len(kept["nb__class"])
    assert held["nb__class"].sum() == 40 * share
    kept, held = sides(con, share, group="shop")
    assert not set(kept["shop"]) & set(held["shop"])
    assert len(held["shop"]) == pytest.approx(200 * share, abs=2)
    kept, held = sides(con, share, time="day")
    assert kept["day"].max() < held["day"].min() == round(100 * (1 - share))


@pytest.fixture
def rivals(con):
    training = mixed(300, classes="ab")
    return [
        fit(con, training, name="weak", features=["number"]),
        fit(con, training, name="strong", features=["number", "level", "events", "count1"]),
    ]


def test_the_paired_tests_are_mcnemars_and_a_sign_flip(con, rivals):
    holdout = mixed(900, 1, "ab")
    found = nbsql.compare(rivals, pa.RecordBatchReader.from_stream(holdout))
    for model in rivals:
        assert found.evaluations[model.name].metrics == pytest.approx(
            model.evaluate(holdout).metrics
        )
    truth = (np.array(holdout["y"]) == "b").astype(int)
    weak, strong = (proba(model, holdout)[np.arange(900), truth] for model in rivals)
    first, second = (
        np.array(column(m.predict(holdout))) == holdout["y"].to_numpy() for m in rivals
    )
    accuracy, log_loss = found.differences
    mcnemar = stats.chisquare([(first & ~second).sum(), (second & ~first).sum()])
    assert accuracy[:4] == pytest.approx(
        ("strong", "accuracy", second.mean() - first.mean(), mcnemar.pvalue)
    )
    losses = np.log(weak) - np.log(strong)
    flips = stats.permutation_test([losses], np.mean, permutation_type="samples", random_state=0)
    assert log_loss[2:4] == (pytest.approx(losses.mean()), pytest.approx(flips.pvalue, abs=0.01))
    assert log_loss.verdict == "better"
    assert nbsql.compare(rivals[::-1], holdout).differences[1].verdict == "worse"


def test_a_weight_is_that_many_copies_and_equal_models_do_not_differ(con, rivals):
    store(con, "t", mixed(40, 1, "ab"))
    models = [*rivals, rivals[0].copy("twin")]
    weighted = nbsql.compare(models, "SELECT *, id % 3 AS w FROM t", "w").differences
    copied = nbsql.compare(models, "FROM t, range(id % 3) ORDER BY id").differences
    assert weighted == [pytest.approx(each) for each in copied]
    assert [each[2:] for each in weighted[2:]] == [(0, 1, "within chance")] * 2


@pytest.mark.parametrize("options", [{}, {"weight": "w"}, {"positive": "b", "threshold": 0.3}])
def test_the_macro_gives_what_python_does(con, rivals, options):
    store(con, "t", mixed(400, 1, "ab"))
    con.execute("""CREATE VIEW holdout AS
        SELECT * REPLACE (CASE WHEN id > 5 THEN y END AS y), id % 3 AS w FROM t""")
    given = "".join(f", {name} := {value!r}" for name, value in options.items())
    found = con.sql(f"FROM nb_weak.compare('holdout', 'strong'{given})").fetchall()
    expected = nbsql.compare(rivals, "holdout", **options)
    for (metric, *figures), each in zip(found, expected.differences, strict=True):
        sides = [getattr(side, metric) for side in expected.evaluations.values()]
        assert [metric, *figures] == pytest.approx([each.metric, *sides, *each[2:]])


def test_the_macro_refuses_what_it_cannot_pair(con):
    table = store(con, "t", rows(x="pq", y="ab"))
    fit(con, table, "x", "reverse")
    fit(con, table).copy("twin")
    with pytest.raises(duckdb.Error, match="another column: x"):
        con.sql("FROM nb_m.compare('t', 'reverse')").fetchall()
    con.execute("ATTACH ':memory:' AS old")
    nbsql.load(con, "twin").copy("twin", database="old")
    with pytest.raises(duckdb.Error, match="Say which"):
        con.sql("FROM nb_m.compare('t', 'twin')").fetchall()
    named = con.sql("FROM nb_m.compare('t', 'twin', database := 'memory')")
    assert column(named, "verdict") == ["within chance"] * 2


def test_each_model_reads_a_file_in_its_own_way(con, tmp_path):
    path = tmp_path / "codes.csv"
    path.write_text("code,y\n" + "007,a\n7,b\n8,b\n" * 4)
    kinds = ("gaussian", "categorical")
    models = [fit(con, path, name=kind, kinds={"code": kind}) for kind in kinds]
    found = nbsql.compare(models, path).evaluations
    assert [found[kind].accuracy for kind in kinds] == [m.evaluate(path).accuracy for m in models]
    assert found["gaussian"].accuracy < found["categorical"].accuracy == 1


def test_models_that_cannot_be_compared(con):
    table = rows(x="pq", y="ab")
    model = fit(con, table)
    for others, message in [
        ([], "two models"),
        (["m"], "Expected a model"),
        ([model], "given twice"),
        ([fit(con, table, "x", "reverse")], "different columns"),
        ([fit(duckdb.connect(), table, name="far")], "share a connection"),
    ]:
        with pytest.raises(nbsql.OptionError, match=message):
            nbsql.compare([model, *others], table)
    con.execute("ATTACH ':memory:' AS old")
    both = nbsql.compare([model, model.copy("m", database="old")], table)
    assert list(both.evaluations) == ["memory.m", "old.m"]
    shuffled = "SELECT 'p' AS x, ['a', 'b'][1 + i % 2] AS y FROM range(200) t(i) ORDER BY random()"
    with pytest.raises(nbsql.DataError, match="other rows each time"):
        nbsql.compare([model, model.copy("twin")], shuffled)
