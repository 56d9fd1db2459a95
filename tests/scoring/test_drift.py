"""Drift, and the warnings that come unasked."""

import math
import shutil
from pathlib import Path

import duckdb
import numpy as np
import pytest

import nbsql
from tests.helpers import EVERY_KIND, fit, mixed, rows, store

CHANGES = {
    "level": "upper(level) || '!'",
    "number": "number * 100",
    "size": "size / 100",
    "shape": "shape + 3",
    "events": "events * 60",
    "count1": "count1 * 10",
    "other2": "NULL::INTEGER",
    "flag": "1",
    "tags": "['new']",
    "amounts": "MAP {'w14': 3}",
    "body": "replace(body, 'w', 'v')",
    "title": "CASE WHEN id % 3 = 0 THEN title END",
}


def by_column(relation):
    return {row[0]: dict(zip(relation.columns, row, strict=True)) for row in relation.fetchall()}


def drifted(relation):
    return {name for name, row in by_column(relation).items() if row["drifted"]}


def changed(table, **changes):
    return f"SELECT * REPLACE ({', '.join(f'{v} AS {k}' for k, v in changes.items())}) FROM {table}"


@pytest.fixture(scope="module")
def every_kind():
    with duckdb.connect() as con:
        store(con, "new", mixed(400, seed=1))
        con.execute(f"CREATE TABLE altered AS {changed('new', **CHANGES)}")
        yield fit(con, mixed(1500), kinds=EVERY_KIND, exclude=["id"])


@pytest.fixture
def sales(con):
    """Labels follow `amount`. The table `new` has the later rows."""
    random, size = np.random.default_rng(0), 3000
    amount = random.lognormal(3, 0.5, size)
    table = rows(
        day=np.datetime64("2026-01-01T00:00:00") + np.arange(size) * np.timedelta64(1, "h"),
        month=random.choice(["may", "jun", "jul"], size),
        amount=amount,
        y=np.where(amount + random.normal(0, 3, size) > 20, "yes", "no"),
    )
    store(con, "old", table[:2500])
    store(con, "new", table[2500:])
    return con


def test_shares_and_index_are_the_textbook_s(con):
    model = fit(con, rows(x="a" * 500 + "b" * 300 + "c" * 200, y="pq" * 500))
    [found] = by_column(model.drift(rows(x="a" * 200 + "b" * 300 + "c" * 500))).values()
    assert list(found) == ["feature", "missing", "unseen", "out_of_range", "psi", "drifted"]
    assert found["psi"] == pytest.approx(2 * 0.3 * math.log(0.5 / 0.2))
    found = by_column(model.drift(rows(x=[None] * 10 + ["z"] * 30 + [" A"] * 60)))["x"]
    assert (found["missing"], found["unseen"], found["drifted"]) == (0.1, pytest.approx(0.3), True)


def test_the_same_shares_are_chance_in_few_rows_and_drift_in_many(con):
    model = fit(con, rows(x="ab" * 500, y="ppqq" * 250))
    assert [drifted(model.drift(rows(x="aaaab" * n))) for n in (2, 200)] == [set(), {"x"}]


def test_every_kind_is_quiet_until_its_column_changes(every_kind):
    assert by_column(every_kind.drift("new")).keys() == EVERY_KIND.keys()
    assert drifted(every_kind.drift("new")) == set()
    assert drifted(every_kind.drift("altered")) == CHANGES.keys()


def test_many_rows_are_tallied_as_few_are(every_kind, monkeypatch):
    few = every_kind.drift("altered").fetchall()
    monkeypatch.setattr("nbsql.scoring.drift._LEAST_ROWS_TO_GROUP_APART", 0)
    assert every_kind.drift("altered").fetchall() == [pytest.approx(row) for row in few]


def test_the_macro_agrees_with_python(every_kind):
    macro = by_column(every_kind.con.sql("WITH t AS (FROM altered) FROM nb_m.drift('t')"))
    for name, row in by_column(every_kind.drift("altered")).items():
        assert macro[name] == pytest.approx(row)


def test_the_caller_s_settings_change_nothing(con):
    model = fit(con, store(con, "t", mixed(300)), kinds=EVERY_KIND, exclude=["id"])
    query = changed("t", **CHANGES)
    expected = model.drift(query).fetchall()
    con.execute(
        "SET default_collation = nocase; SET integer_division = true; SET default_order = 'desc';"
        "SET default_null_order = nulls_first; SET preserve_insertion_order = false"
    )
    assert model.drift(query).fetchall() == [pytest.approx(row) for row in expected]


def test_no_rows_have_no_shares_and_no_features_no_rows(con):
    model = fit(con, store(con, "t", rows(x="aab", y="pqq")))
    assert model.drift("FROM t LIMIT 0").fetchall() == [("x", None, None, None, None, False)]
    bare = fit(con, rows(x="aaa", y="pqq"))
    assert bare.drift("t").fetchall() == con.sql("FROM nb_m.drift('t')").fetchall() == []


def test_yes_that_a_reader_made_true_is_seen(con):
    model = fit(con, rows(x=["yes", "no"] * 50, y="pq" * 50))
    assert by_column(model.drift(rows(x=[True, False] * 50)))["x"]["unseen"] == 0
    assert by_column(model.drift(rows(x="YN" * 50)))["x"]["unseen"] == 1


def test_rows_count_by_the_model_s_weight_column(con):
    store(con, "t", rows(x="a" * 900 + "b" * 100, y="pq" * 500, w=[1] * 900 + [9] * 100))
    model = fit(con, "t", weight="w")
    weighed = (model.drift("t"), con.sql("FROM nb_m.drift('t', weight := 'w')"))
    assert [by_column(each)["x"]["psi"] for each in weighed] == [0, 0]
    assert drifted(model.drift("SELECT x FROM t")) == {"x"}


def test_auto_expects_later_times_but_not_other_units(sales, caplog):
    model = nbsql.fit(sales, "m", "old", "y")
    found = by_column(model.drift("new"))
    assert (found["day"]["out_of_range"], drifted(model.drift("new"))) == (1, set())
    in_cents = model.drift(changed("new", amount="amount * 100"))
    assert (by_column(in_cents)["amount"]["out_of_range"], drifted(in_cents)) == (1, {"amount"})
    caplog.clear()
    model.evaluate("new")
    model.update("new")
    assert caplog.messages == []


@pytest.mark.parametrize("name", ["every_kind", "auto", "many_classes"])
def test_format_1_has_drift(tmp_path, name):
    stored = Path(__file__).parents[1] / "fixtures/format-1/models.duckdb"
    with duckdb.connect(shutil.copy(stored, tmp_path), read_only=True) as con:
        model = nbsql.load(con, name)
        found = model.drift(f"{name}_rows")
        assert list(by_column(found)) == [column.name for column in model.record.plan.columns]
        assert drifted(found) == set()


def test_the_macro_never_reads_another_file_s_model(con):
    con.execute("""ATTACH ':memory:' AS "a""b" """)
    fit(con, rows(x="ab" * 9, y="pq" * 9), database='a"b')
    fit(con, store(con, "t", rows(x="cd" * 9, y="pq" * 9)))
    with pytest.raises(duckdb.Error, match="Say which"):
        con.sql("""FROM "a""b".nb_m.drift('t')""").fetchall()
    found = con.sql("""FROM "a""b".nb_m.drift('t', database := 'a"b')""")
    assert by_column(found)["x"]["unseen"] == 1


def test_names_and_levels_stay_text(con):
    name = "$drift$'\" --"
    store(con, "t", rows(**{name: ["$drift$", "'"] * 9, "weight": [1, 2.5] * 9, "y": "pq" * 9}))
    fit(con, "t")
    assert list(by_column(con.sql("FROM nb_m.drift('t')"))) == [name, "weight"]


@pytest.mark.parametrize(
    "call", ["* FROM nb_m.predict('t')", "* FROM nb_m.drift('t')", "nb_m.classify(t) FROM t"]
)
def test_a_macro_names_the_column_that_rows_lack(every_kind, call):
    with pytest.raises(duckdb.BinderException, match='"shape"'):
        every_kind.con.sql(f"WITH t AS (SELECT * EXCLUDE (shape) FROM new) SELECT {call}")


def test_jobs_warn_of_strange_columns(sales, caplog):
    model = fit(sales, "old", exclude=["day"])
    query = changed("old", month="'05'", amount="amount * 100")
    sales.execute(f"CREATE TABLE recoded AS {query}")
    for job in (model.evaluate, lambda source: model.predict(source, warn=True), model.update):
        for source in (query, "recoded")[: 1 if job == model.update else 2]:
            caplog.clear()
            job(source)
            assert "'month' is 100.0% values that the model never saw" in caplog.text
            assert "'amount' is 100.0% outside the range" in caplog.text


@pytest.mark.parametrize("share", [0.2, 0.3, 1])
def test_the_warning_names_just_what_drift_finds_largely_strange(every_kind, caplog, share):
    changes = CHANGES | {"shape": "shape + 300", "size": "size + 1e6"}
    query = (
        f"FROM ({changed('new', **changes)} ORDER BY id LIMIT {round(400 * share)}) "
        f"UNION ALL FROM (FROM new ORDER BY id OFFSET {round(400 * share)})"
    )
    found = by_column(every_kind.drift(query).filter("drifted AND unseen + out_of_range > 0.25"))
    every_kind.predict(query, warn=True)
    assert [message.split("'")[1] for message in caplog.messages] == list(found)
    assert share < 1 or {"level", "number", "size", "shape", "tags", "body"} <= set(found)


def test_the_first_rows_of_a_sorted_source_raise_no_warning(sales, caplog):
    model = fit(sales, "old", exclude=["day"])
    model.evaluate(changed("old", month="CASE WHEN rowid < 500 THEN '05' ELSE month END"))
    assert caplog.messages == []


@pytest.mark.parametrize("estimate", [False, True])
@pytest.mark.parametrize("label", ["if(y = 'no', 'yes', 'no')", "if(rowid % 2, 'yes', 'no')", "y"])
def test_update_warns_of_labels_that_are_far_off(sales, caplog, label, estimate):
    fit(sales, "old", exclude=["day"], estimate=estimate).update(changed("new", y=label))
    assert ("labels wrong" in caplog.text) == (label != "y")


@pytest.mark.parametrize("method", ["classic", "auto"])
def test_the_bank_s_months(con, shared, method):
    train, test = (shared / f"data/bank_marketing.{part}.parquet" for part in ("train", "test"))
    model = nbsql.fit(con, "m", train, "y", method=method)
    assert drifted(model.drift(test)) == set()
    recoded = changed(f"'{test}'", month="replace(month, 'may', '05')", age="age * 12")
    assert drifted(model.drift(recoded)) == {"month", "age"}
