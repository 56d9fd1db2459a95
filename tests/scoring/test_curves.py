"""Curves, average precision and thresholds, against scikit-learn."""

import duckdb
import numpy as np
import pytest

import nbsql
from tests.helpers import column, fit, proba, rows, same, store

metrics = pytest.importorskip("sklearn.metrics")


def tied(con, classes="ab", size=300):
    """Few levels, so many rows tie. The first class is the rarest. Some weights are 0."""
    random = np.random.default_rng(1)
    y = np.minimum(random.integers(2 * len(classes) - 1, size=size) + 1, 2 * len(classes)) // 2
    table = rows(
        x=random.binomial(5, 0.3 + 0.15 * y).astype(str),
        z=random.binomial(3, 0.6 - 0.1 * y).astype(str),
        y=np.array(list(classes))[y],
        w=random.integers(4, size=size) * random.random(size),
    )
    model = fit(con, store(con, "t", table), features=["x", "z"])
    return model, np.array(table["y"]), np.array(table["w"])


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize(("classes", "positive"), [("ab", "a"), ("ab", "b"), ("abc", "b")])
def test_the_curve_and_its_areas(con, classes, positive, weight):
    model, y, w = tied(con, classes)
    w, p = w if weight else np.ones(len(y)), proba(model, "t")
    truth, own = (y == positive)[w > 0], p[w > 0, classes.index(positive)]
    given = {"sample_weight": w[w > 0]}
    precision, recall, thresholds = metrics.precision_recall_curve(truth, own, **given)
    false_positives, *_ = metrics.roc_curve(truth, own, drop_intermediate=False, **given)
    expected = {
        "threshold": thresholds[::-1],
        "flagged": [w[w > 0][own >= each].sum() for each in thresholds[::-1]],
        "precision": precision[-2::-1],
        "recall": recall[-2::-1],
        "false_positive_rate": false_positives[1:],
        "lift": precision[-2::-1] / np.average(y == positive, weights=w),
    }
    assert len(thresholds) < 30
    curves = [model.curve("t", weight, positive=positive)]
    if not weight:
        curves.append(con.sql(f"FROM nb_m.evaluate('t', positive := '{positive}', curve := true)"))
    for curve in curves:
        assert curve.columns == list(expected)
        same(np.transpose(curve.fetchall()), list(expected.values()))

    found = model.evaluate("t", weight, positive=positive)
    same(found.average_precision, metrics.average_precision_score(truth, own, **given))
    scores = p if classes[2:] else p[:, 1]
    same(found.roc_auc, metrics.roc_auc_score(y, scores, sample_weight=w, multi_class="ovr"))


def test_without_a_positive_class(con):
    model, y, _ = tied(con)
    expected = metrics.average_precision_score(y == "a", proba(model, "t")[:, 0])
    assert (y == "a").mean() < 0.5
    assert (model.evaluate("t").positive, model.threshold("t", recall=1).positive) == ("a", "a")
    same(model.evaluate("t").average_precision, expected)
    same(column(con.sql("FROM nb_m.evaluate('t')"), "average_precision"), [expected])

    con.execute("DROP TABLE t")
    model, y, _ = tied(con, "abc")
    expected = metrics.average_precision_score(y, proba(model, "t"))
    same(model.evaluate("t").average_precision, expected)
    with pytest.raises(nbsql.OptionError, match="positive="):
        model.curve("t")
    with pytest.raises(duckdb.Error, match="needs positive"):
        con.sql("FROM nb_m.evaluate('t', curve := true)").fetchall()


def test_a_holdout_of_one_class(con):
    model, *_ = tied(con)
    without, only = "FROM t WHERE y = 'b'", "FROM t WHERE y = 'a'"
    assert model.evaluate(without, "w").average_precision is None
    assert model.evaluate(only, "w").average_precision == pytest.approx(1)
    assert model.evaluate(only, "w").roc_auc is None
    assert set(column(model.curve(without), "recall")) == {None}
    with pytest.raises(nbsql.DataError, match="No row is labelled 'a'"):
        model.threshold(without, precision=0)


def test_a_row_that_no_class_explains_is_never_flagged(con):
    model = fit(con, rows(x="pq", z="pq", y="ab"), alpha=0)
    holdout = rows(x="ppq", z="pqq", y="aab")
    assert model.curve(holdout, positive="a").select("threshold, flagged, recall").fetchall() == [
        (1, 1, 0.5),
        (0, 2, 0.5),
    ]
    with pytest.raises(nbsql.DataError, match=r"The most is 50\.0%"):
        model.threshold(holdout, positive="a", recall=1)


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize(
    ("measure", "wanted"), [("precision", 0.5), ("recall", 0.8), ("recall", 1), ("flagged", 90)]
)
def test_the_threshold_is_the_best_that_meets_the_goal(con, measure, wanted, weight):
    model, y, w = tied(con)
    w, p = w if weight else np.ones(len(y)), proba(model, "t")[:, 0]
    choices = [
        {
            "flagged": w[flags].sum(),
            "precision": metrics.precision_score(y == "a", flags, sample_weight=w),
            "recall": metrics.recall_score(y == "a", flags, sample_weight=w),
        }
        for flags in (p >= each for each in np.unique(p[w > 0])[::-1])
    ]
    if measure == "flagged":
        best = [each for each in choices if each["flagged"] <= wanted][-1]
    else:
        enough = [each for each in choices if each[measure] >= wanted]
        best = enough[0] if measure == "recall" else max(enough, key=lambda each: each["recall"])
    found = model.threshold("t", weight, **{measure: wanted})
    assert {name: getattr(found, name) for name in best} == pytest.approx(best)
    assert len(str(found.threshold)) <= 5
    judged = model.evaluate("t", weight, positive="a", threshold=found.threshold).per_class["a"]
    assert (judged.precision, judged.recall) == pytest.approx((found.precision, found.recall))


def test_a_threshold_keeps_its_promise_among_extreme_probabilities(con):
    """They crowd against 0 and 1, and each shape of SQL rounds them in its own way."""
    model = fit(con, rows(x=[-1, 0, 1, 9, 10, 11], y="aaabbb"))
    con.execute(
        "CREATE TABLE t AS SELECT -80 + i // 2 / 5 + i % 2 * 1e-13 AS x FROM range(900) t(i)"
    )
    for most in (40, 100, 401, 849, 851, 881, 900):
        found = model.threshold("t", positive="b", flagged=most)
        flagged = model.predict("t", positive="b", threshold=found.threshold)
        in_sql = f"nb_m.classify(t, positive := 'b', threshold := {found.threshold})"
        assert column(flagged).count("b") == found.flagged <= most
        assert column(con.sql(f"SELECT {in_sql} AS prediction FROM t")) == column(flagged)
        assert found.precision is None


def test_rows_without_a_label_are_flagged_but_not_judged(con):
    model = fit(con, rows(x="ppqq", y="aaab"))
    holdout = rows(x="qqqp", y=["b", "a", None, "a"])
    assert model.threshold(holdout, recall=1)[2:5] == (3, 0.5, 1)
    assert column(model.curve(holdout), "flagged") == [2, 3]


@pytest.mark.parametrize(
    ("goal", "error", "message"),
    [
        ({}, nbsql.OptionError, "Give one of"),
        ({"recall": 1, "flagged": 1}, nbsql.OptionError, "Give one of"),
        ({"recall": 80}, nbsql.OptionError, "from 0 to 1"),
        ({"precision": 0.9}, nbsql.DataError, r"The most is 50\.0%"),
        ({"flagged": 1}, nbsql.DataError, "The fewest is 2"),
    ],
)
def test_goals_that_cannot_be_met(con, goal, error, message):
    table = rows(x="ppqq", y="aaab")
    with pytest.raises(error, match=message):
        fit(con, table).threshold(table, **goal)


def test_no_setting_changes_a_curve(con):
    model, *_ = tied(con, "aAb")

    def answers():
        return [
            model.curve("t", positive="A").fetchall(),
            con.sql("FROM nb_m.evaluate('t', positive := 'A', curve := true)").fetchall(),
            con.sql("FROM nb_m.explain('t', reasons := 1)").fetchall(),
            model.threshold("t", positive="A", recall=0.5),
            round(model.evaluate("t").average_precision, 12),
            round(model.evaluate("t").roc_auc, 12),
        ]

    expected = answers()
    con.execute("""SET default_collation = nocase; SET default_null_order = nulls_first;
        SET default_order = 'desc'; SET integer_division = true;
        SET preserve_insertion_order = false""")
    assert answers() == expected
