"""Labels, priors, decisions, reasons and importance."""

import math

import duckdb
import numpy as np
import pytest

import nbsql
from nbsql import DataError, OptionError
from tests.helpers import check, column, fit, matrix, proba, rows, same, store

# P(a | p) = 18/23 and P(a | q) = 4/9.
TABLE = rows(x="ppqqq", y="aaabb")


@pytest.fixture
def model(con):
    store(con, "t", rows(x="pq", y="ab"))
    return fit(con, TABLE)


@pytest.mark.parametrize(
    ("first", "second", "type_"),
    [
        ("false", "true", "BOOLEAN"),
        ("-1", "10", "TINYINT"),
        ("9007199254740992", "9007199254740993", "BIGINT"),
        ("0.1", "2", "DOUBLE"),
        ("0.1", "2", "FLOAT"),
        ("1.5", "2", "DECIMAL(4, 2)"),
        ("2020-01-01", "2020-02-01", "DATE"),
        ("2020-01-01 10:00:00", "2020-02-01", "TIMESTAMP"),
        ("10:00:00", "11:00:00", "TIME"),
        ("Spam", "spam", "VARCHAR"),
        ("", "NULL", "VARCHAR"),
        ("it''s", "low", "ENUM('low', 'it''s', 'unused')"),
        ("0" * 32, "f" * 32, "UUID"),
    ],
)
def test_labels_keep_their_type_and_spelling(con, first, second, type_):
    con.execute(f"CREATE TABLE t (x VARCHAR, y {type_})")
    con.execute(f"INSERT INTO t VALUES ('p', '{first}'), ('q', '{second}')")
    fit(con, "t").update("t")
    model, labels = nbsql.load(con, "m"), column(con.table("t"), "y")
    for relation in (model.predict_proba("t"), con.sql("FROM nb_m.predict_proba('t')")):
        assert relation.types[2] == relation.types[1]
        assert column(relation) == labels
    assert (
        con.sql("SELECT nb_m.classify(t) = y, nb_m.probability(t, y) FROM t").fetchall()
        == [(True, pytest.approx(0.75))] * 2
    )
    assert model.predict_one({"x": "p"}, positive=labels[1])[:2] == (labels[0], pytest.approx(0.25))
    assert model.evaluate("t").accuracy == 1
    assert column(con.sql("FROM nb_m.evaluate('t')"), "accuracy") == [1]


@pytest.mark.parametrize(
    ("label", "size", "message"),
    [
        ("'a'", 5, "only one class"),
        ("i", 0, "no rows"),
        ("NULL::INT", 5, "no rows"),
        ("i / 7", 50, "regression"),
    ],
)
def test_targets_that_cannot_be_classified(con, label, size, message):
    with pytest.raises(DataError, match=message):
        fit(con, f"SELECT i AS x, {label} AS y FROM range({size}) t(i)")


def test_a_tie_goes_to_the_larger_prior_then_the_smaller_label(con):
    assert fit(con, rows(x="pp", y=[10, 9])).predict_one({}).label == 9
    assert fit(con, rows(x="ppq", y="abb"), alpha=0).predict_one({"x": "p"}).label == "b"


def test_given_priors(con):
    tenths = dict.fromkeys("abcdefghij", 0.1)
    check(fit(con, rows(x="p" * 11, y="aabcdefghij"), priors=tenths), rows(x="p"), [[0.1] * 10])
    model = fit(
        con, rows(x=[["p"], ["q"]], y="ab"), kinds={"x": "complement"}, priors={"a": 0.2, "b": 0.8}
    )
    check(model, rows(x=[["p"]]), [[1 / 3, 2 / 3]])


def test_a_label_that_training_never_saw_is_wrong(model):
    found = model.evaluate(rows(x="ppp", y=["a", "z", None]))
    assert (found.rows, found.accuracy) == (2, 0.5)
    assert found.confusion["z"]["a"] == 1


@pytest.mark.parametrize(
    ("options", "sql", "labels", "probabilities"),
    [
        ({"positive": "b"}, "positive := 'b'", ["a", "b"], [5 / 23, 5 / 9]),
        ({"min_probability": 0.6}, "min_probability := 0.6", ["a", None], [18 / 23, 5 / 9]),
        ({"min_margin": 0.2}, "min_margin := 0.2", ["a", None], [18 / 23, 5 / 9]),
        (
            {"costs": {"b": {"a": 4}}},
            "costs := MAP {'b': MAP {'a': 4}}",
            ["b", "b"],
            [5 / 23, 5 / 9],
        ),
        (
            {"costs": {"b": {"a": 3}}},
            "costs := MAP {'b': MAP {'a': 3}}",
            ["a", "b"],
            [18 / 23, 5 / 9],
        ),
        (
            {"priors": {"b": 0.1, "a": 0.9}},
            "priors := MAP {'b': 0.1, 'a': 0.9}",
            ["a", "a"],
            [108 / 113, 24 / 29],
        ),
    ],
)
def test_decisions(con, model, options, sql, labels, probabilities):
    for relation in (model.predict("t", **options), con.sql(f"FROM nb_m.predict('t', {sql})")):
        assert column(relation) == labels
        same(column(relation, "probability"), probabilities)
    assert [model.predict_one({"x": x}, **options).label for x in "pq"] == labels
    if "positive" not in options:
        assert column(con.sql(f"SELECT nb_m.classify(t, {sql}) AS prediction FROM t")) == labels


def test_priors_at_scoring_equal_priors_at_fitting(con):
    table, priors = rows(x="ppqqpq", y="cccaab"), {"b": 0.5, "c": 0.2, "a": 0.3}
    expected = proba(fit(con, table, priors=priors), store(con, "t", table))
    for fitted in ("empirical", {"a": 0.1, "b": 0.4, "c": 0.5}, {"a": 0, "b": 0.5, "c": 0.5}):
        same(proba(fit(con, table, priors=fitted), "t", priors=priors), expected)
        same(matrix(con.sql(f"FROM nb_m.predict_proba('t', priors := MAP {priors})")), expected)


@pytest.mark.parametrize(
    "option",
    [
        "positive := 'z'",
        "priors := MAP {'a': 1}",
        "priors := MAP {'a': 0.5, 'z': 0.5}",
        "costs := MAP {'z': MAP {'a': 1}}",
        "min_probability := 80",
        "min_margin := -1",
    ],
)
def test_macros_refuse_bad_options(con, model, option):
    with pytest.raises(duckdb.Error, match=f"nbsql: {option.split()[0]}"):
        con.sql(f"FROM nb_m.predict('t', {option})").fetchall()


def test_coverage(con, model):
    found = model.evaluate("t", min_probability=0.6)
    assert (found.coverage, found.decided_accuracy, found.accuracy) == (0.5, 1, 0.5)
    assert found.confusion["b"][None] == 1
    assert column(con.sql("FROM nb_m.evaluate('t', min_probability := 0.6)"), "coverage") == [0.5]


def test_top_classes_and_log_odds(con, model):
    for relation in (
        model.predict("t", top_k=1, log_odds=True),
        con.sql("FROM nb_m.predict_scores('t', k := 1)"),
    ):
        assert [[each["class"] for each in top] for top in column(relation, "top_classes")] == [
            ["a"],
            ["b"],
        ]
        same(column(relation, "log_odds"), np.log([5 / 18, 5 / 4]))


def test_reasons_are_single_words_strongest_first(con):
    model = fit(con, rows(x=["p p p q z", "r r r q z"], y="ab"), kinds={"x": "text"})
    relation = model.predict(rows(x=["p p r z", None]), reasons=2, against=1)
    assert column(relation, "reasons") == [
        [{"feature": "x", "value": "p", "evidence": pytest.approx(math.log(16))}],
        [],
    ]
    assert [each["value"] for each in column(relation, "against")[0]] == ["r"]


def test_explain_keeps_columns_and_numbers_rows(con, model):
    for relation in (
        model.explain("t", keep=["y"]),
        con.sql("FROM nb_m.explain('t', keep := ['y'])"),
    ):
        assert relation.columns == ["y", "row", "feature", "value", "class", "contribution"]
        assert relation.filter("class = 'a' AND y = 'b'").fetchall() == [
            ("b", 2, "(prior)", None, "a", pytest.approx(math.log(0.6))),
            ("b", 2, "x", "q", "a", pytest.approx(math.log(0.4))),
        ]
    with pytest.raises(duckdb.Error, match="absent"):
        con.sql("FROM nb_m.explain('t', keep := ['absent'])").fetchall()


def test_importance(con):
    table = rows(x=["p the", "q the"] * 10, noise="uuvv" * 5, leak="pq" * 10, y="ab" * 10)
    model = fit(con, table, kinds={"x": "text"})
    by_value = dict(model.importance(by_value=True).select("value, importance").fetchall())
    assert by_value["the"] == pytest.approx(0, abs=1e-12)
    described = model.describe()
    assert described.features[-1].name == "noise"
    assert described.features[-1].importance == pytest.approx(0, abs=1e-12)
    assert ("x", "p") in described.classes[0].telling_values
    assert "'leak'" in described.warnings[0]


@pytest.mark.parametrize(
    "options",
    [
        {"positive": "z"},
        {"positive": ["a"]},
        {"min_probability": 2},
        {"costs": {"a": 1}},
        {"top_k": 0},
        {"priors": {"a": 1}},
        {"priors": np.array([0.5, 0.5])},
        {"prefix": 1},
        {"prefix": "nb__"},
        {"colour": 1},
    ],
)
def test_bad_scoring_options_are_named(model, options):
    with pytest.raises(OptionError, match=next(iter(options))):
        model.predict("t", **options)


def test_impossible_rows_beside_others_under_costs_and_in_evaluation(con):
    model = fit(con, rows(x="pq", z="uv", y="ab"), alpha=0)
    holdout = rows(x="ppq", z="uvv", y="aab")
    assert column(model.predict(holdout, costs={"a": {"b": 2}})) == ["a", None, "b"]
    assert model.evaluate(holdout).coverage == pytest.approx(2 / 3)


def test_reasons_speak_for_the_positive_class(con):
    model = fit(con, rows(x="ppq", z="sst", y="aab"))
    [(chosen,)] = model.predict({"x": "p", "z": "t"}, reasons=2).select("reasons").fetchall()
    [(other,)] = (
        model.predict({"x": "p", "z": "t"}, reasons=2, positive="b").select("reasons").fetchall()
    )
    assert chosen == [{"feature": "x", "value": "p", "evidence": pytest.approx(math.log(9 / 4))}]
    assert other == [{"feature": "z", "value": "t", "evidence": pytest.approx(math.log(8 / 3))}]


def test_filling_in_labels(con):
    table = rows(x="pqqp", y=["a", "b", None, None])
    model = fit(con, table)
    assert model.fill_labels(table).select("x, y").fetchall() == [("q", "b"), ("p", "a")]
    whole = model.fill_labels(table, all_rows=True).select("y, prediction").fetchall()
    assert whole == [("a", None), ("b", None), ("b", "b"), ("a", "a")]
    with pytest.raises(nbsql.DataError, match="nothing to fill in"):
        model.fill_labels(table.slice(0, 2))


def test_a_holdout_whose_labels_are_all_unknown(con):
    model = fit(con, rows(x="pq", y=["ham", "spam"]))
    with pytest.raises(nbsql.DataError, match=r"'ham\.'.*'ham'"):
        model.evaluate(rows(x="pq", y=["ham.", "spam."]))


def test_a_no_break_space_in_a_level_matches_a_space(con):
    model = fit(con, rows(x=["new\u00a0york", "rome"], y="ab"))
    assert model.predict_one({"x": "new york"}).probability == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("threshold", "expected"), [(0.0, "bb"), (0.2, "bb"), (0.3, "ab"), (0.6, "aa"), (1.0, "aa")]
)
def test_a_threshold_decides_for_the_positive_class(con, model, threshold, expected):
    options = {"positive": "b", "threshold": threshold}
    named = f"positive := 'b', threshold := {threshold}"
    answers = [
        column(model.predict("t", **options), "prediction"),
        [model.predict_one({"x": x}, **options).label for x in "pq"],
        column(con.sql(f"FROM nb_m.predict('t', {named})"), "prediction"),
        column(con.sql(f"SELECT nb_m.classify(t, {named}) AS y FROM t"), "y"),
    ]
    assert answers == [list(expected)] * 4


def test_a_row_exactly_at_the_threshold_is_positive(model):
    probability = column(model.predict("t", positive="b"), "probability")[0]
    assert column(model.predict("t", positive="b", threshold=probability), "prediction")[0] == "b"


def test_below_the_threshold_the_likeliest_other_class_wins(con):
    model = fit(con, rows(x="pppppp", y="aaabbc"))
    assert model.predict_one({"x": "p"}, positive="a", threshold=0.6).label == "b"


def test_a_threshold_needs_a_positive_class_and_no_costs(con, model):
    for options in ({}, {"positive": "a", "costs": {"a": {"b": 2}}}):
        with pytest.raises(OptionError, match="threshold needs positive"):
            model.predict("t", threshold=0.5, **options)
    with pytest.raises(duckdb.Error, match="threshold needs positive"):
        con.sql("FROM nb_m.predict('t', threshold := 0.5)").fetchall()
