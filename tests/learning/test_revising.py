"""Weights, update, forget and merge."""

import duckdb
import numpy as np
import pytest

import nbsql
from nbsql import Binned, DataError, ModelError, Text
from tests.helpers import EVERY_KIND, catalog, check, counts, fit, mixed, proba, rows, same

TABLE = rows(x="ppqqq", y="aaabb")


@pytest.mark.parametrize("seed", range(2))
def test_any_split_gives_the_model_of_one_fit(con, seed):
    table, new = mixed(80, seed), mixed(20, seed + 10)
    part = np.random.default_rng(seed).integers(3, size=80)
    first, second, third = (table.filter(part == number) for number in range(3))
    whole = fit(con, table, name="whole", kinds=EVERY_KIND)
    model = fit(con, first, like=whole)
    alone, counted = proba(model, new), counts(con)
    model.update(second).merge(fit(con, third, name="third", like="whole"))
    assert counts(con) == pytest.approx(counts(con, "whole"))
    same(proba(model, new), proba(whole, new))
    model.forget(table.filter(part > 0))
    assert counts(con) == pytest.approx(counted)
    same(proba(model, new), alone)
    assert model.describe().rows == len(first)


def test_a_weight_is_that_many_copies(con):
    table, weights = mixed(60), np.random.default_rng(0).integers(4, size=60)
    options = {"kinds": {**EVERY_KIND, "size": Binned(bins=4)}, "exclude": "id"}
    copies = fit(con, table.take(np.repeat(np.arange(60), weights)), name="copies", **options)
    weighted = fit(con, table.append_column("w", [weights]), weight="w", **options)
    same(proba(weighted, table), proba(copies, table))


def test_weight_zero_is_no_row(con):
    table = rows(x="pqz", n=[0, 4, 99], y="abc", w=[1, 1, 0])
    model = fit(con, table, weight="w", kinds={"n": Binned(bins=2, strategy="width")})
    assert model.classes == ["a", "b"]
    assert {value for _, value, _ in counts(con)} == {"p", "q", "(-inf, 2]", "(2, inf)"}


@pytest.mark.parametrize("weight", [-1, None, float("nan"), float("inf")])
def test_bad_weights(con, weight):
    with pytest.raises(DataError, match="'w'"):
        fit(con, rows(x="pq", y="ab", w=[1.0, weight]), weight="w")


def test_one_row_batches_bring_new_classes_levels_and_words(con):
    table = rows(
        c="pqrpz", x=np.array([1, 2, 4, 3, 9]) + 1e9, t=["u", "v", "u w", "", "x"], y="abacb"
    )
    kinds = {"t": Text(model="bernoulli", min_count=2)}
    model = fit(con, table.slice(0, 2), kinds=kinds)
    for start in range(2, 5):
        model.update(table.slice(start, 1))
    model.update(table.slice(0, 0))
    check(model, table, proba(fit(con, table, name="whole", kinds=kinds), table))


@pytest.mark.parametrize("fitted_on_all", [False, True])
def test_what_is_forgotten_leaves_every_table_and_macro(con, fitted_on_all):
    table = rows(
        c=["p", "q", "secret1", "p"],
        t=["u", "v", "secret2", "secret2"],
        x=[1, 2, 3, 4],
        y=["a", "b", "secret3", "a"],
    )
    kinds = {"t": Text(tfidf=True), "x": "kde"}
    model = fit(con, table if fitted_on_all else table.slice(0, 2), kinds=kinds)
    if not fitted_on_all:
        model.update(table.slice(2))
    model.forget(table.slice(2))
    tables = con.sql("SELECT table_name FROM duckdb_tables()").fetchall()
    stored = [con.sql(f"SELECT t::VARCHAR FROM nb_m.{name} t").fetchall() for (name,) in tables]
    macros = con.sql("SELECT macro_definition FROM duckdb_functions() WHERE schema_name = 'nb_m'")
    assert "secret" not in str([stored, macros.fetchall()])


def test_forgetting_an_outlier_is_right_or_refused(con):
    table = rows(x=np.random.default_rng(0).normal(50, 1, 10_000), y="ab" * 5_000)
    model = fit(con, table).update(rows(x=[1e12], y="a"))
    with pytest.raises(DataError, match="precision"):
        model.forget(rows(x=[1e12], y="a"))
    model = fit(con, table)
    expected = proba(model, table.slice(0, 9))
    model.update(rows(x=[1e3], y="a")).forget(rows(x=[1e3], y="a"))
    same(proba(model, table.slice(0, 9)), expected)


def test_forgetting_down_to_one_row_of_a_class(con):
    table = rows(x=[0.1, 0.7, 1.3, 0.9, 2.2], y="abbaa")
    expected = proba(fit(con, table.slice(0, 3)), table)
    same(proba(fit(con, table).forget(table.slice(3)), table), expected)


@pytest.mark.parametrize(
    "batch", [rows(x="p", y="b"), rows(x="p", y="z"), rows(x="ppp", y="aaa"), TABLE]
)
def test_a_refused_forget_changes_nothing(con, batch):
    model = fit(con, TABLE)
    before = counts(con), catalog(con)
    with pytest.raises(DataError, match="Cannot forget"):
        model.forget(batch)
    assert (counts(con), catalog(con)) == before


def test_given_priors_survive_an_update(con):
    model = fit(con, TABLE, priors={"a": 0.1, "b": 0.9}).update(TABLE)
    check(model, rows(x=[None]), [[0.1, 0.9]])
    with pytest.raises(nbsql.NbsqlError, match=r"priors.*'c'"):
        model.update(rows(x="p", y="c"))


def test_a_batch_id_is_applied_once(con):
    model = fit(con, TABLE)
    for _ in range(2):
        nbsql.load(con, "m").update(TABLE, batch="monday")
    assert counts(con)["x", "p", "a"] == 4
    assert model.describe().rows_since_fit == 5
    for _ in range(2):
        model.forget(rows(x="p", y="a"), batch="erase")
    assert counts(con)["x", "p", "a"] == 3


def test_a_batch_may_spell_codes_and_labels_in_another_type(con):
    model = fit(con, rows(x=[7, 8], y=[0, 1]), kinds={"x": "categorical"})
    model.update(rows(x=[7.0], y=[0.0])).update(rows(x=["7"], y=["0"]))
    assert counts(con) == {("x", "7", 0): 3, ("x", "8", 1): 1}


@pytest.mark.parametrize(("trained", "given"), [([True, False], 1), ([1, 0], True)])
def test_true_and_one_are_one_level_in_a_batch(con, trained, given):
    fit(con, rows(x=trained, y="ab"), kinds={"x": "categorical"}).update(rows(x=[given], y="a"))
    assert sorted(counts(con).values()) == [1, 2]


def test_merging_needs_one_plan(con):
    model = fit(con, TABLE)
    with pytest.raises(ModelError, match=r"alpha.*like="):
        model.merge(fit(con, TABLE, name="other", alpha=2))
    with pytest.raises(ModelError, match="itself"):
        model.merge("m")
    with pytest.raises(nbsql.OptionError, match="alpha"):
        fit(con, TABLE, name="other", like=model, alpha=2)


def test_like_and_merge_across_connections(con):
    model = fit(con, TABLE)
    with duckdb.connect() as elsewhere:
        model.merge(fit(elsewhere, rows(x="z", y="c"), like=model))
    assert model.classes == ["a", "b", "c"]
    assert counts(con)["x", "z", "c"] == 1
