"""Cross-validation, and learning from rows without a label."""

import numpy as np
import pytest
from sklearn.naive_bayes import MultinomialNB

import nbsql
from nbsql import Binned, DataError
from nbsql.learning import cross_validation
from tests.helpers import EVERY_KIND, counts, fit, mixed, rows


def validate(con, source, **options):
    return nbsql.cross_validate(con, source, "y", method="classic", **options)


def test_folds_are_stratified_and_seeded(con):
    table = rows(x=np.random.default_rng(0).normal(size=60), y="a" * 45 + "b" * 15)
    first, again, other = (validate(con, table, folds=3, seed=seed) for seed in (1, 1, 2))
    assert [[m.rows for m in fold.per_class.values()] for fold in first.folds] == [[15, 5]] * 3
    assert first.mean == pytest.approx(again.mean)
    assert first.log_loss != pytest.approx(other.log_loss)
    assert first.std["log_loss"] == pytest.approx(np.std([f.log_loss for f in first.folds], ddof=1))


def test_leaving_one_out_equals_fitting_without_it(con):
    x, y = np.random.default_rng(0).poisson(2, (8, 2)), np.arange(8) % 2
    table = rows(u=x[:, 0], v=x[:, 1], y=y)
    found = validate(con, table, folds=8, kinds=dict.fromkeys("uv", "multinomial"))
    peers = (MultinomialNB().fit(np.delete(x, i, 0), np.delete(y, i)) for i in range(8))
    losses = [-peer.predict_log_proba(x)[i, y[i]] for i, peer in enumerate(peers)]
    assert sorted(fold.log_loss for fold in found.folds) == pytest.approx(sorted(losses))


def test_subtracting_a_fold_equals_refitting(con, monkeypatch):
    kinds = {name: kind for name, kind in EVERY_KIND.items() if name not in ("shape", "title")}
    options = {"kinds": kinds, "features": list(kinds), "folds": 2, "roc_auc": True}
    subtracted = validate(con, mixed(60), **options)
    monkeypatch.setattr(cross_validation, "_ignores_labels", lambda _: False)
    assert subtracted.mean == pytest.approx(validate(con, mixed(60), **options).mean)


@pytest.mark.parametrize("kind", ["categorical", "kde", Binned(strategy="supervised")])
def test_random_labels_score_at_chance(con, kind):
    x = np.random.default_rng(0).integers(200, size=(6, 400))
    columns = {f"x{i}": values for i, values in enumerate(x)}
    found = validate(
        con, rows(**columns, y="ab" * 200), kinds=dict.fromkeys(columns, kind), folds=3
    )
    assert found.accuracy == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("kind", ["gaussian", "kde"])
@pytest.mark.parametrize("priors", ["empirical", {"a": 0.4, "b": 0.4, "c": 0.2}])
def test_a_class_with_one_row_is_wrong_once(con, kind, priors):
    table = rows(x=[1, 2, 3, 4, 101, 102, 103, 104, 500], y="aaaabbbbc")
    found = validate(con, table, folds=3, kinds={"x": kind}, priors=priors)
    assert found.accuracy == pytest.approx(8 / 9)


def test_too_few_rows_for_the_folds(con):
    with pytest.raises(DataError, match="5 folds"):
        validate(con, rows(x="pq", y="ab"))


TOPICS = rows(x=["goal", "vote", "goal team", "vote law", "team", "law"], y=["a", "b", *[None] * 4])


def test_unlabelled_rows_are_left_out_and_counted(con):
    described = fit(con, TOPICS, kinds={"x": "text"}).describe()
    assert (described.rows, described.unlabelled_rows) == (2, 4)
    assert sum(counts(con).values()) == 2


def test_em_learns_words_that_no_labelled_row_has(con):
    model = fit(con, TOPICS, kinds={"x": "text"}, semi_supervised=True, unlabelled_weight=0.5)
    assert [model.predict_one({"x": word}).label for word in ("team", "law")] == ["a", "b"]
    assert sum(counts(con).values()) == pytest.approx(2 + 6 * 0.5)
    with pytest.raises(DataError, match="unlabelled"):
        model.forget(TOPICS.slice(2))


def test_one_round_of_em_counts_by_probability(con):
    fit(con, rows(x="pqp", y=["a", "b", None]), semi_supervised=True, max_rounds=1)
    expected = {("x", "p", "a"): 5 / 3, ("x", "p", "b"): 1 / 3, ("x", "q", "b"): 1}
    assert counts(con) == pytest.approx(expected)


@pytest.mark.parametrize("labels", [1, 2, 3, 10])
def test_em_finds_well_separated_clusters(con, caplog, labels):
    x = np.random.default_rng(labels).normal(np.arange(200) % 2 * 8)
    y = [*"ab" * labels, *[None] * (200 - 2 * labels)]
    fit(con, rows(x=x, y=y), semi_supervised=True, max_rounds=4)
    assert con.sql("SELECT sum(n) FROM nb_m.classes").fetchall() == [(pytest.approx(200),)]
    assert not caplog.records


def test_em_is_dropped_where_it_does_harm(con, caplog):
    # Five words tell the topic and one the label, so the unlabelled rows cluster by topic.
    texts = [f"label{i % 2}" + f" topic{i // 2 % 2}" * 5 for i in range(40)]
    unlabelled = [f"label{i % 2}" + f" topic{i % 2}" * 5 for i in range(400)]
    table = rows(x=texts + unlabelled, y=[*"ab" * 20, *[None] * 400])
    model = fit(con, table, kinds={"x": "text"}, semi_supervised=True, max_rounds=3)
    assert model.evaluate(table).accuracy == 1
    assert "unlabelled rows" in caplog.text


def test_em_cuts_errors_on_bbc_news(con, shared):
    data = shared / "data/bbc_news"
    con.execute(
        "CREATE TABLE t AS SELECT text, CASE WHEN row_number() OVER "
        "(PARTITION BY label ORDER BY md5(text)) <= 20 THEN label END AS label "
        f"FROM '{data}.train.parquet'"
    )
    plain, em = (
        1
        - fit(con, "t", "label", semi_supervised=em, max_rounds=3)
        .evaluate(f"{data}.test.parquet")
        .accuracy
        for em in (False, True)
    )
    assert em <= 0.7 * plain


def test_the_rows_of_a_group_are_held_out_together(con):
    # Each customer's code gives their label away, and says nothing about another's.
    con.execute(
        "CREATE TABLE t AS SELECT i // 6 AS customer, 'c' || customer AS code, "
        "customer % 2 AS y FROM range(600) t(i)"
    )
    options = {"method": "classic", "features": ["code"]}
    assert nbsql.cross_validate(con, "t", "y", **options).accuracy == 1
    grouped = nbsql.cross_validate(con, "t", "y", group="customer", **options)
    assert grouped.accuracy < 0.6
    assert [fold.rows for fold in grouped.folds] == [120] * 5
    estimated = nbsql.fit(con, "m", "t", "y", group="customer", estimate=True, **options)
    assert estimated.describe().estimated_accuracy < 0.6
    with pytest.raises(nbsql.DataError, match="too few"):
        nbsql.cross_validate(con, "FROM t LIMIT 18", "y", group="customer", **options)


def test_each_fold_in_time_is_trained_on_the_days_before_it(con):
    # From day 20 on, x means the opposite.
    con.execute(
        "CREATE TABLE t AS SELECT i % 40 AS day, (i // 40 % 2)::VARCHAR AS x, "
        "(x = '1') <> (day >= 20) AS y FROM range(400) t(i)"
    )
    found = nbsql.cross_validate(con, "t", "y", method="classic", features="x", time="day", folds=3)
    assert [(fold.rows, fold.accuracy) for fold in found.folds] == [(100, 1), (100, 0), (100, 0)]
