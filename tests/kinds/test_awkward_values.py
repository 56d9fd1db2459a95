"""Gaps, spellings, extreme numbers and text, through Python and the stored macros."""

import math
import unicodedata
from datetime import date

import duckdb
import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from scipy.stats import norm, poisson

from nbsql import Binned, ColumnError, DataError, Text
from tests.helpers import check, column, counts, explained, fit, matrix, proba, rows, same, store

CITIES = rows(city=["Paris", "Paris", "Rome", "Rome", "Rome"], x=[1, 2, 4, 5, 7], y="aaabb")
PRIOR = [0.6, 0.4]
PARIS = [18 / 23, 5 / 23]  # 3/5 * 3/5 against 2/5 * 1/4


@pytest.mark.parametrize("seed", range(5))
def test_random_tables_follow_the_textbook(con, seed):
    random = np.random.default_rng(seed)
    size, alpha = 60, random.uniform(0.1, 2)
    y = np.arange(size) % random.integers(2, 6)
    frame = pd.DataFrame(
        {"c": random.choice(list("pqrs"), size), "g": random.normal(y), "p": random.poisson(y + 1)}
    ).mask(random.random((size, 3)) < 0.15)
    scores = [
        np.log(len(own) / size)
        + np.nansum(
            [
                [
                    math.nan
                    if pd.isna(c)
                    else math.log(((own.c == c).sum() + alpha) / (own.c.count() + 4 * alpha))
                    for c in frame.c
                ],
                norm.logpdf(frame.g, own.g.mean(), own.g.std()),
                poisson.logpmf(frame.p, (own.p.sum() + alpha) / own.p.count()),
            ],
            axis=0,
        )
        for _, own in frame.groupby(y)
    ]
    model = fit(con, frame.assign(y=y), alpha=alpha, kinds={"p": "poisson"})
    joint = column(model.predict(frame, log_joint=True), "log_joint")
    same([list(each.values()) for each in joint], np.transpose(scores))
    same(proba(model, frame), softmax(scores, axis=0).T)


def test_unseen_levels_and_missing_values_add_nothing(con):
    model = fit(con, CITIES)
    check(
        model,
        rows(city=["Oslo", None, "Paris"], x=[None, math.nan, math.inf]),
        [PRIOR, PRIOR, PARIS],
    )
    check(model, rows(city=[None], x=[None]), [PRIOR])


@pytest.mark.parametrize("gap", [None, math.nan, math.inf])
def test_a_gap_in_training_still_counts_in_the_prior(con, gap):
    model = fit(con, rows(x=[1, gap, 3, 5, 6.0], y="aaabb"))
    assert con.sql("SELECT n, mean FROM nb_m.moments WHERE class = 'a'").fetchall() == [(2, 2)]
    check(model, rows(x=[None]), [PRIOR])


@pytest.mark.parametrize(
    "kind", ["gaussian", "categorical", "binned", "kde", "poisson", "bernoulli"]
)
def test_a_column_that_is_null_for_a_whole_class(con, kind):
    table = rows(x=[1, 2, 4, None, None], y="aaabb")
    found = proba(fit(con, table, kinds={"x": kind}, alpha=0), table)
    same(found.sum(axis=1), np.ones(5))


def test_absent_and_unknown_columns(con):
    model = fit(con, CITIES)
    store(con, "partial", rows(x=[1]))
    with pytest.raises(ColumnError, match="city"):
        model.predict("partial")
    for query in ("FROM nb_m.predict('partial')", "SELECT nb_m.classify(p) FROM partial p"):
        with pytest.raises(duckdb.Error, match="city"):
            con.sql(query).fetchall()
    assert model.predict_one({"CITY": "Paris"}).probability == pytest.approx(PARIS[0])
    with pytest.raises(ColumnError, match=r"'cty'.*'city'"):
        model.predict_one({"cty": "Paris"})


def test_columns_reordered_extra_or_in_another_case(con):
    model = fit(con, CITIES)
    check(model, rows(extra="vwxyz", X=CITIES["x"], City=CITIES["city"]), proba(model, CITIES))


@pytest.mark.parametrize("trained", [(7, 8), (7.0, 8.0), ("7", "8")])
def test_a_code_is_one_level_in_any_type(con, trained):
    seven, eight = trained
    model = fit(con, rows(x=[seven] * 2 + [eight] * 3, y="aaabb"), kinds={"x": "categorical"})
    for given in (7, 7.0, "7"):
        check(model, rows(x=[given]), [PARIS])
        assert model.predict_one({"x": given}).probability == pytest.approx(PARIS[0])


def test_yes_and_no_from_files(con, tmp_path):
    (tmp_path / "old.csv").write_text("x,y\nyes,no\nyes,no\nno,no\nno,yes\nno,yes\n")
    (new := tmp_path / "new.csv").write_text("x,y\nyes,no\n")
    model = fit(con, tmp_path / "old.csv")
    assert model.classes == ["no", "yes"]
    same(proba(model, new), [PARIS])
    same(matrix(con.sql(f"FROM nb_m.predict_proba('{new}')")), [PARIS])
    assert column(con.sql(f"FROM nb_m.evaluate('{new}')"), "accuracy") == [1]


def test_case_and_padding_of_levels(con, caplog):
    check(fit(con, CITIES, features="city"), rows(city=[" Paris", "PARIS"]), [PARIS, PARIS])
    model = fit(con, rows(city=["Paris", "Paris", "PARIS", "PARIS", "PARIS"], y="aaabb"))
    check(model, rows(city=["Paris", "paris"]), [PARIS, PRIOR])
    assert "'PARIS'" in caplog.text


def test_numbers_arriving_as_text(con):
    model = fit(con, CITIES, features="x")
    check(model, rows(x=["2", " 5.0", "NA"]), proba(model, rows(x=[2, 5, None])))
    store(con, "bad", rows(x=["many"]))
    for relation in (model.predict("bad"), con.sql("FROM nb_m.predict('bad')")):
        with pytest.raises(duckdb.Error, match=r"'x'.*'many'"):
            relation.fetchall()
    with pytest.raises(DataError, match=r"'x'.*'many'"):
        model.predict_one({"x": "many"})


@pytest.mark.parametrize(("last", "levels"), [("NA", {"FR"}), ("4", {"FR", "NA"})])
def test_na_is_namibia_unless_numbers_use_it_too(con, tmp_path, last, levels):
    (path := tmp_path / "t.csv").write_text(f"c,x,y\nNA,1,a\nFR,2,a\nFR,3,b\nNA,{last},b\n")
    fit(con, path, features=["c", "x"])
    assert {value for _, value, _ in counts(con)} == levels


@pytest.mark.parametrize("kind", ["poisson", "multinomial", "bernoulli", "complement"])
def test_negative_counts_are_refused(con, kind):
    with pytest.raises(DataError, match=r"'x'.*negative"):
        fit(con, rows(x=[1, -1], y="ab"), kinds={"x": kind})
    model = fit(con, rows(x=[1, 0], z=[0, 1], y="ab"), kinds={"x": kind, "z": kind})
    with pytest.raises(duckdb.Error, match=r"'x'.*negative"):
        model.predict(rows(x=[-1], z=[0])).fetchall()


@pytest.mark.parametrize("features", [None, ["x"]])
@pytest.mark.parametrize("value", [1, 0.1])
def test_a_constant_gives_the_prior(con, features, value):
    model = fit(con, rows(x=[value] * 3, y="abb"), features=features)
    check(model, rows(x=[value, 5]), [[1 / 3, 2 / 3]] * 2)


@pytest.mark.parametrize(
    ("a", "b", "x", "label"),
    [
        ([1, 1], [1, 2, 3], 1, "a"),
        ([1, 1], [1, 2, 3], 2, "b"),
        ([1, 2], [9], 9, "b"),
        ([-1, 1], [9, 11], 60, "b"),
        ([-1, 1], [9, 11], 1000, "b"),
    ],
)
@pytest.mark.parametrize("kind", ["gaussian", "kde"])
def test_small_classes_and_far_values(con, a, b, x, label, kind):
    model = fit(con, rows(x=a + b, y="a" * len(a) + "b" * len(b)), kinds={"x": kind})
    answer = model.predict_one({"x": x})
    assert answer.label == label
    assert sum(answer.probabilities.values()) == pytest.approx(1)


def test_the_variance_floor_is_each_features_own(con):
    model = fit(con, rows(x=[0, 0.001, 0.01, 0.011], noise=[1e6, -1e6] * 2, y="aabb"))
    check(model, rows(x=[0.0005], noise=[0]), [[1, 0]])


@pytest.mark.parametrize("kind", ["gaussian", "kde"])
def test_values_far_from_zero_lose_nothing(con, kind):
    x, y = np.random.default_rng(0).integers(-512, 512, 60) / 256, "ab" * 30
    near = proba(fit(con, rows(x=x, y=y), kinds={"x": kind}), rows(x=x))
    check(
        fit(con, rows(x=x + 1e9, y=y), kinds={"x": kind}),
        rows(x=x + 1e9),
        near,
        1e-9 if kind == "gaussian" else 1e-6,
    )


def test_dates_are_numbers(con):
    days, y = [1, 3, 4, 9, 12], "aaabb"
    expected = proba(fit(con, rows(x=days, y=y)), rows(x=days))
    dates = [date(2020, 1, day) for day in days]
    model = fit(con, rows(x=dates, y=y))
    check(model, rows(x=dates), expected)
    check(model, rows(x=map(str, dates)), expected)


def test_hundreds_of_features(con):
    x = np.random.default_rng(0).normal(size=(300, 20))
    table = rows(**{f"x{i}": values for i, values in enumerate(x)}, y="ab" * 10)
    scores = [
        norm.logpdf(x.T, own.mean(axis=1), own.std(axis=1, ddof=1)).sum(axis=1)
        for own in (x[:, ::2], x[:, 1::2])
    ]
    same(proba(fit(con, table), table), softmax(scores, axis=0).T)


def test_a_row_impossible_under_every_class(con):
    model = fit(con, rows(u="pq", v="pq", y="ab"), alpha=0)
    store(con, "t", rows(u="pp", v="qp"))
    for relation in (model.predict("t"), con.sql("FROM nb_m.predict('t')")):
        assert relation.fetchall() == [("p", "q", None, None), ("p", "p", "a", 1)]
    assert model.predict_one({"u": "p", "v": "q"}).label is None


def test_edges_belong_to_the_side_asked_for(con):
    kind = Binned(edges=[64, 71], closed=["right", "left"], labels=["short", "medium", "tall"])
    fit(con, rows(x=[64, 64.1, 70.9, 71], y="abbc"), kinds={"x": kind})
    assert counts(con) == {("x", "short", "a"): 1, ("x", "medium", "b"): 2, ("x", "tall", "c"): 1}


@pytest.mark.parametrize(
    ("strategy", "sizes"),
    [("quantile", [25] * 4), ("width", [50, 21, 15, 14]), ("supervised", [30, 70])],
)
def test_bin_strategies(con, strategy, sizes):
    table = rows(x=np.arange(100) ** 2, y="a" * 30 + "b" * 70)
    model = fit(con, table, kinds={"x": Binned(bins=4, strategy=strategy)})
    edges = model.record.plan.features[0].kind.edges
    assert np.bincount(np.searchsorted(edges, table["x"])).tolist() == sizes


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("FREE, free!", {"free"}),
        (unicodedata.normalize("NFD", "Café naïve"), {"café", "naïve"}),
        ("Привет مرحبا नमस्ते दुनिया", {"привет", "مرحبا", "नमस्ते", "दुनिया"}),
        ("很好吃", {"很", "好", "吃", "很好", "好吃"}),
    ],
)
def test_words_of_every_script(con, text, words):
    model = fit(con, rows(x=[text, "other"], y="ba"), kinds={"x": "text"})
    assert {value for _, value, label in counts(con) if label == "b"} == words
    assert column(model.predict(rows(x=[unicodedata.normalize("NFC", text)]))) == ["b"]


def test_unknown_words_and_empty_texts_add_nothing(con):
    table = rows(x=["p", "p", "p q", "q", "q"], y="aaabb")
    check(fit(con, table, kinds={"x": "text"}), rows(x=["", None, "zz"]), [PRIOR] * 3)
    absent = np.array([0.6 * 1 / 5 * 3 / 5, 0.4 * 3 / 4 * 1 / 4])
    model = fit(con, table, kinds={"x": Text(model="bernoulli")})
    check(model, rows(x=["", "zz", None]), [absent / absent.sum()] * 2 + [PRIOR])


def test_prose_is_recognised_and_the_prior_counts_once(con):
    texts = [f"this is the text number {word}" for word in "ppqqr"]
    table = CITIES.drop(["x"]).append_column("x", [texts])
    alone = [proba(fit(con, table, features=name), table) for name in ("city", "x")]
    model = fit(con, table)
    assert [feature.kind.name for feature in model.record.plan.features] == ["categorical", "text"]
    check(model, table, softmax(np.log(alone[0] * alone[1] / PRIOR), axis=1))


def test_a_document_of_100_000_words(con):
    model = fit(con, rows(x=["p p q", "p q q"], y="ab"), kinds={"x": "text"})
    long = rows(x=["p q " * 50_000 + "p"])
    check(model, long, [[0.6, 0.4]], 1e-6)
    same(explained(model.explain(long)), [[0.6, 0.4]], 1e-6)


def test_5000_classes_store_observed_pairs_only(con):
    con.execute(
        "CREATE TABLE t AS SELECT 'c' || i AS y, "
        "concat('u', i, ' v', i, ' all') AS x FROM range(5000) t(i)"
    )
    model = fit(con, "t", kinds={"x": "text"})
    assert len(counts(con)) == 15_000
    assert con.sql("SELECT count(*) FROM nb_m.log_probabilities").fetchall() == [(20_000,)]
    for relation in (
        model.predict("FROM t LIMIT 20"),
        con.sql("WITH s AS (FROM t LIMIT 20) FROM nb_m.predict('s')"),
    ):
        assert column(relation) == column(relation, "y")
        same(column(relation, "probability"), [4 / 5003] * 20)


def test_identifiers_constants_and_empty_columns_are_left_out(con):
    query = (
        "SELECT i AS id, md5(i::VARCHAR) AS code, i AS x, 1 AS one, NULL::INT AS gap, "
        "i % 2 AS y FROM range(50) t(i)"
    )
    model = fit(con, query)
    assert set(model.describe().left_out) == {"id", "code", "one", "gap"}
    assert [feature.name for feature in model.record.plan.features] == ["x"]


@pytest.mark.parametrize("kind", ["gaussian", "kde"])
@pytest.mark.parametrize("scale", [1e150, 1e-160])
def test_numbers_too_extreme_to_square(con, kind, scale):
    with pytest.raises(DataError, match=r"'x'.*Rescale"):
        fit(con, rows(x=np.array([0, 1, 2, 5]) * scale, y="aabb"), kinds={"x": kind})


@pytest.mark.parametrize(
    ("cells", "kind", "given"),
    [
        ([True, False], "bernoulli", np.True_),
        ([[True], [False]], "multinomial", np.array([True])),
        ([["p"], ["q"]], "multinomial", ("p", None)),
    ],
)
def test_predict_one_reads_python_and_numpy_values(con, cells, kind, given):
    model = fit(con, rows(x=cells, y="ba"), kinds={"x": kind})
    assert model.predict_one({"x": given}).probabilities["b"] == pytest.approx(2 / 3)


def test_settings_may_be_numpy_numbers(con):
    model = fit(con, rows(x=range(9), y="aaabbbccc"), kinds={"x": Binned(bins=np.int64(3))})
    assert model.predict_one({"x": 4}).label == "b"


@pytest.mark.parametrize("variance", ["sample", "population"])
def test_a_class_in_which_a_number_is_constant_borrows_the_pooled_variance(con, variance):
    fit(con, rows(x=[1, 1, 1, 2, 3], y="aabbb"), variance=variance)
    found = dict(con.sql("SELECT class, variance FROM nb_m.gaussians").fetchall())
    assert found == pytest.approx({"a": 2 / 5, "b": 1 if variance == "sample" else 2 / 3})


def test_full_width_letters_and_invisible_characters(con):
    table = rows(town=["Paris", "Rome"], note=["free prize", "see you"], y="ab")
    model = fit(con, table, kinds={"note": "text"})
    odd = rows(town=["Ｐａｒｉｓ", "ROME "], note=["ｆｒｅｅ pri\u00adze", "s\u200bee you"])
    check(model, odd, proba(model, table))
