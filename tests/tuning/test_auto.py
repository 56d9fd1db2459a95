"""The default method. Expected values come from how the data was made, or from scikit-learn."""

import datetime
import math

import duckdb
import numpy as np
import pyarrow as pa
import pytest
from scipy.special import expit

import nbsql
from tests.helpers import (
    EVERY_KIND,
    catalog,
    check,
    column,
    counts,
    explained,
    mixed,
    proba,
    rows,
    same,
    store,
)
from tests.tuning.tables import auto, kinds, parity, plan_of


def test_copies_of_a_column_do_not_make_it_overconfident(con):
    random = np.random.default_rng(0)
    x = random.normal(size=3000)
    copies = {f"x{i}": x + random.normal(0, 0.01, 3000) for i in range(6)}
    table = rows(**copies, y=random.random(3000) < expit(x))
    assert np.abs(proba(auto(con, table), table)[:, 1] - expit(x)).mean() < 0.04


@pytest.mark.parametrize(("size", "columns"), [(200, 30), (3000, 6)])
def test_random_labels_score_at_chance(con, size, columns):
    random = np.random.default_rng(3)

    def noise():
        values = {f"x{i}": random.normal(size=size) for i in range(columns)}
        return rows(**values, y=random.integers(0, 2, size))

    model = auto(con, noise())
    assert model.evaluate(noise()).log_loss < math.log(2) + 0.03
    assert plan_of(model).estimated_accuracy < 0.5 + 2 / math.sqrt(size)


def test_folds_do_not_leak_into_tuning(con):
    random = np.random.default_rng(1)
    table = rows(**{f"x{i}": random.normal(size=240) for i in range(8)}, y="ab" * 120)
    assert nbsql.cross_validate(con, table, "y", folds=3).accuracy == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("given", [{}, EVERY_KIND], ids=["chosen", "given"])
def test_macros_and_explanations_agree_with_python(con, given):
    before = catalog(con)
    table = mixed(300)
    model = auto(con, table, kinds=given)
    expected = proba(model, table)
    same(explained(model.explain(table)), expected)
    same(proba(nbsql.load(con, "m"), table), expected)
    same(list(model.predict_one(table.to_pylist()[0]).probabilities.values()), expected[0])
    assert {schema for _, schema, _ in catalog(con) - before} == {"nb_m"}
    check(model, table, expected)
    assert model.evaluate(mixed(300, seed=1)).accuracy > 0.55


def test_what_the_user_sets_is_respected(con):
    random = np.random.default_rng(0)
    y = random.permutation(np.arange(200) % 4 == 0)
    level = np.where(random.random(200) < 0.7, np.where(y, "p", "q"), "r")
    table = rows(level=level, y=y)
    model = auto(con, table, alpha=2, priors={True: 0.9, False: 0.1})
    [feature] = plan_of(model).features
    scores = [
        math.log(prior)
        + feature.weight
        * math.log((np.sum((level == "p") & (y == label)) + 2) / (np.sum(y == label) + 6))
        for label, prior in ((False, 0.1), (True, 0.9))
    ]
    assert model.predict_one({"level": "p"}).probabilities[True] == pytest.approx(
        expit(scores[1] - scores[0])
    )
    numbers = rows(a=random.normal(y), b=random.poisson(1 + y), y=y)
    assert kinds(auto(con, numbers, kinds={"a": "kde", "b": "poisson"})) == {
        "a": "kde",
        "b": "poisson",
    }


@pytest.mark.parametrize(
    "table",
    [
        rows(x=[1.0, 2.0, 8.0, 9.0], colour="rrgg", y="aabb"),
        rows(x=[1.0, 2.0, 9.0], y="aab"),
        rows(x=[1.0, 9.0], y="ab"),
        rows(text=["win cash now", "cash prize now", "see you soon", "see you there"], y="aabb"),
    ],
    ids=["two rows per class", "a class with one row", "one row per class", "text"],
)
def test_tiny_inputs_give_a_sensible_model(con, table):
    scored = auto(con, table).predict(table)
    assert column(scored) == table["y"].to_pylist()
    assert all(0.5 < p < 1 for p in column(scored, "probability"))


def test_it_is_deterministic_and_a_weight_is_copies(con):
    table = parity(200, 0)
    weights = np.random.default_rng(0).integers(0, 4, 200)
    copies = table.take(np.random.default_rng(1).permutation(np.repeat(np.arange(200), weights)))
    weighted = auto(con, table.append_column("w", pa.array(weights)), "weighted", weight="w")
    same(proba(weighted, table), proba(auto(con, copies), table), 1e-5)


def test_oversampled_rows_do_not_vouch_for_each_other(con):
    random = np.random.default_rng(0)
    table = rows(**{f"x{i}": random.normal(size=300) for i in range(6)}, y="ab" * 150)
    assert plan_of(auto(con, pa.concat_tables([table] * 3))).estimated_accuracy < 0.62


def test_a_rare_class_at_the_end_of_a_large_table_is_found(con):
    con.execute("""
        CREATE TABLE t AS
        SELECT
            range >= 199900 AS y,
            (hash(range) % 1000) / 1000 + 0.9 * y::INTEGER AS x,
            hash(range, 1) % 7 AS z
        FROM range(200000)
    """)
    # Nine in ten of the rare rows lie above all the others.
    assert auto(con, "t").evaluate("t").per_class[True].recall > 0.8


def test_gaps_and_parts_of_dates_are_evidence(con):
    days = [datetime.date(2024, 1, 1) + datetime.timedelta(n) for n in range(700)]
    model = auto(con, rows(day=days, y=[day.isoweekday() > 5 for day in days]))
    assert [model.predict_one({"day": day}).label for day in ("2030-06-01", "2030-06-03")] == [
        True,
        False,
    ]
    model = auto(con, rows(x=[None if n % 2 else n % 7 for n in range(100)], y="ab" * 50))
    assert model.predict_one({"x": None}).probabilities["b"] > 0.9
    assert model.predict_one({}).probability == pytest.approx(0.5)
    only_gaps = rows(x=[None, 1] * 20, y="ab" * 20)
    assert auto(con, only_gaps).evaluate(only_gaps).accuracy == 1


def test_a_gap_that_training_never_saw_adds_nothing_even_after_an_update(con):
    model = auto(con, rows(x="pq" * 50, y="ab" * 50))
    model.update("SELECT NULL::VARCHAR AS x, 'a' AS y")
    assert model.predict_one({"x": None}).probability == pytest.approx(51 / 101)


def test_one_outlier_does_not_flatten_the_probabilities(con):
    table = rows(
        x=[1000 if n == 3 else n for n in range(60)], z=np.arange(60) % 3, y=np.arange(60) < 30
    )
    assert np.mean(column(auto(con, table).predict(table), "probability")) > 0.85


def test_columns_named_like_working_ones_change_nothing(con):
    table = parity(150, 0)
    renamed = table.rename_columns(["place", "row", "share", "cells", "weight", "fold", "y"])
    first, second = (auto(con, each).evaluate(each) for each in (table, renamed))
    assert second.accuracy == pytest.approx(first.accuracy, abs=0.03)
    assert second.log_loss == pytest.approx(first.log_loss, abs=0.05)


@pytest.mark.parametrize("weight", [1e-12, 5, 1000])
def test_the_scale_of_weights_does_not_leak_the_label(con, weight):
    random = np.random.default_rng(0)
    levels = {name: random.choice(list("abcdefghij"), 100) for name in "pq"}
    table = rows(**levels, w=[weight] * 100, y=random.integers(0, 2, 100))
    assert plan_of(auto(con, table, weight="w")).estimated_accuracy < 0.65


def test_a_frequency_table_is_learnt_in_full(con):
    table = rows(p="uuuuvvvv", q="sstt" * 2, y="ab" * 4, w=[90, 10, 10, 90, 10, 90, 90, 10])
    assert auto(con, table, weight="w").predict_one(
        {"p": "u", "q": "s"}
    ).probability == pytest.approx(0.9, abs=0.05)


def test_unknown_words_add_nothing(con):
    model = auto(con, mixed(200).select(["body", "y"]), kinds={"body": "text"})
    plain, padded = (model.predict_one({"body": text}) for text in ("w12 w15", "w12 w15 zzzz qqqq"))
    assert padded.probability == pytest.approx(plain.probability)


def test_updates_add_counts_under_the_stored_tuning(con):
    first, second = parity(300, 0), parity(100, 1)
    model = auto(con, first)
    plan, before, learnt = plan_of(model), proba(model, second), counts(con)
    nbsql.fit(con, "whole", pa.concat_tables([first, second]), like=model)
    assert "rules" in kinds(model).values()
    assert plan_of(model.update(second)) == plan
    assert counts(con) == counts(con, "whole")
    assert model.describe().rows_since_fit == 100
    same(proba(model.forget(second), second), before)
    assert counts(con) == learnt
    model.merge(nbsql.fit(con, "rest", second, like=model))
    assert counts(con) == counts(con, "whole")


def test_numbers_stored_as_text_are_read_as_numbers(con):
    amounts = [" " if n == 5 else f"{n * 1.5}" for n in range(200)]
    model = auto(con, store(con, "t", rows(amount=amounts, y=["low"] * 100 + ["high"] * 100)))
    assert [model.predict_one({"amount": x}).label for x in ("20.25", "280.1")] == ["low", "high"]


@pytest.mark.parametrize(
    ("name", "target", "peer"),
    [
        ("car", "class", "logreg"),
        ("chess_krkp", "class", "logreg"),
        ("sms_spam", "label", "count_mnb"),
    ],
)
def test_it_beats_the_recorded_peers(con, shared, name, target, peer):
    data = shared / "data"
    [(accuracy, log_loss)] = con.execute(
        f"SELECT accuracy, log_loss FROM '{data}/baselines.csv' WHERE dataset = ? AND model = ?",
        [name, peer],
    ).fetchall()
    result = nbsql.fit(con, "m", data / f"{name}.train.parquet", target).evaluate(
        data / f"{name}.test.parquet"
    )
    assert result.accuracy > accuracy
    assert result.log_loss < log_loss


@pytest.mark.parametrize("size", [500, 30_000], ids=["whole", "sampled"])
def test_order_threads_and_settings_change_nothing(size):
    random = np.random.default_rng(0)
    table = parity(size, 0).append_column("case", pa.array(random.choice(["us", "US", "é"], size)))
    settings = {"threads": 1, "default_collation": "nocase", "default_null_order": "nulls_first"}
    settings |= {"default_order": "desc", "integer_division": True}
    first = auto(duckdb.connect(), table)
    second = auto(duckdb.connect(config=settings), table.take(random.permutation(size)))
    assert plan_of(first) == plan_of(second)


@pytest.mark.parametrize("seed", range(3))
def test_a_large_update_leaves_a_tiny_fit_no_worse(con, seed):
    model, new = auto(con, mixed(30, seed).drop_columns("id")), mixed(2000, 10)
    before = model.evaluate(new).accuracy
    assert model.update(mixed(8000, 11)).evaluate(new).accuracy >= before - 0.01


@pytest.mark.parametrize("noise", [0, 0.1])
def test_rows_that_repeat_by_nature_are_learnt(con, noise):
    random = np.random.default_rng(0)
    product = random.integers(0, 200, 4000)
    y = (random.random(200) < 0.5)[product] ^ (random.random(4000) < noise)
    table = rows(product=map("p{}".format, product), brand=map("b{}".format, product // 4), y=y)
    assert plan_of(auto(con, table)).estimated_accuracy == pytest.approx(1 - noise, abs=0.02)
