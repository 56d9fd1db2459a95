"""The connection, its transaction and its other tables are the caller's."""

import duckdb
import polars
import pytest

import nbsql
from nbsql import Binned, ColumnError, LimitError, ModelError, OptionError, Text
from tests.helpers import EVERY_KIND, catalog, column, counts, fit, mixed, proba, rows, same, store

TABLE = rows(x=["p", "p", None, "q", "q"], n=[1, None, 2, 5, 7], y="aaabb")


@pytest.mark.parametrize(
    "convert",
    [
        lambda t: t.to_pandas(),
        lambda t: t.to_pandas().astype({"x": "category", "y": "category"}),
        polars.from_arrow,
        lambda t: polars.from_arrow(t).lazy(),
        lambda t: t.to_reader(),
    ],
    ids=["pandas", "categories", "polars", "lazy", "reader"],
)
def test_frames(con, convert):
    expected = proba(fit(con, TABLE), TABLE)
    model = fit(con, convert(TABLE)).update(convert(TABLE)).forget(convert(TABLE))
    same(proba(model, convert(TABLE)), expected)


def test_no_litter_no_changed_setting_and_nothing_printed(con, capsys):
    table, settings = mixed(30), "SELECT name, value FROM duckdb_settings()"
    before = catalog(con), con.sql(settings).fetchall()
    model = fit(con, table, kinds=EVERY_KIND, estimate=True)
    for relation in (model.conditionals(), model.importance(), model.telling_values()):
        assert relation.fetchall()
    model.evaluate(table)
    nbsql.cross_validate(con, TABLE, "y", method="classic", folds=2)
    with pytest.raises(nbsql.DataError):
        fit(con, table, kinds={"number": "poisson"})
    nbsql.drop(con, "m")
    assert (catalog(con), con.sql(settings).fetchall()) == before
    assert capsys.readouterr() == ("", "")


def test_writes_join_the_callers_transaction(con):
    model = fit(con, TABLE)
    before = counts(con), catalog(con)
    con.execute("BEGIN")
    model.update(rows(x="z", n=[1], y="c"))
    fit(con, TABLE, name="other")
    assert model.classes == ["a", "b", "c"]
    nbsql.drop(con, "m")
    con.execute("ROLLBACK")
    assert (counts(con), catalog(con)) == before
    assert model.classes == ["a", "b"]


def test_a_foreseeable_mistake_does_not_abort_the_transaction(con):
    model = fit(con, TABLE)
    con.execute("BEGIN; CREATE TABLE mine AS SELECT 1 AS x")
    for mistake in (
        lambda: model.update("mine"),
        lambda: model.update("absent"),
        lambda: model.forget(rows(x="z", n=[1], y="a")),
        lambda: model.merge("absent"),
        lambda: fit(con, TABLE, kinds={"x": Text(pattern="(")}),
        lambda: fit(con, TABLE, weight="x"),
        lambda: nbsql.fit(con, "m", TABLE, "y"),
    ):
        with pytest.raises(nbsql.NbsqlError):
            mistake()
    con.execute("COMMIT")
    assert con.sql("FROM mine").fetchall() == [(1,)]


def test_drop_and_replace_touch_only_what_nbsql_made(con, monkeypatch):
    monkeypatch.setattr("nbsql.kinds.text.MOST_HELD_NUMBERS", 0)
    con.execute("CREATE SCHEMA nb_m; CREATE TABLE nb_m.notes (x INT); CREATE MACRO nb_m.f() AS 1")
    con.execute("CREATE SCHEMA nb_mine; CREATE TABLE nb_mine.model (x INT)")
    before = catalog(con)
    fit(con, TABLE, kinds={"x": "text"})
    fit(con, TABLE)
    assert nbsql.models(con) == ["m"]
    nbsql.drop(con, "m")
    with pytest.raises(nbsql.ModelExistsError, match="did not make"):
        fit(con, TABLE, name="mine")
    with pytest.raises(nbsql.ModelNotFoundError):
        nbsql.drop(con, "mine")
    assert catalog(con) == before


def test_a_newer_format_is_refused_by_name(con):
    fit(con, TABLE)
    con.execute("UPDATE nb_m.model SET format_version = 99")
    for attempt in (nbsql.load, nbsql.drop, lambda con, _: fit(con, TABLE)):
        with pytest.raises(ModelError, match="version 99"):
            attempt(con, "m")


def test_the_record_follows_too_and_outlasts_the_connection():
    with duckdb.connect() as con:
        model = nbsql.fit(con, "m", store(con, "t", rows(x="pq", y="ab")), "y", method="classic")
        nbsql.load(con, "m").update("t")
        assert model.record.rows == 4
    assert model.record.rows == 4


def test_a_model_follows_the_stored_one(con):
    model = fit(con, TABLE)
    assert model.predict_one({"x": "p"}).label == "a"
    fit(con, rows(x="pq", y="dc"))
    assert model.predict_one({"x": "p"}).label == "d"
    nbsql.drop(con, "m")
    with pytest.raises(nbsql.ModelNotFoundError):
        model.predict(TABLE)


@pytest.mark.parametrize(
    "setting",
    [
        "default_order = 'DESC'",
        "default_null_order = 'NULLS FIRST'",
        "integer_division = true",
        "default_collation = 'nocase'",
        "preserve_identifier_case = false",
    ],
)
def test_the_callers_settings_change_no_answer(con, setting):
    kinds = {"level": "categorical", "size": "binned", "shape": "kde", "body": "text"}
    store(con, "t", mixed(40))

    def answers():
        model = fit(con, "t", features=[*kinds, "number"], kinds=kinds)
        ranked = model.predict("t", costs={"a": {"b": 3}}, priors={"a": 0.2, "b": 0.3, "c": 0.5})
        return model.classes, column(ranked), proba(model, "t"), model.evaluate("t").metrics

    classes, labels, probabilities, metrics = answers()
    con.execute(f"SET {setting}")
    assert answers() == (classes, labels, pytest.approx(probabilities), pytest.approx(metrics))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": -1}, "alpha"),
        ({"alpha": "1"}, "alpha"),
        ({"alfa": 1}, "Did you mean 'alpha'"),
        ({"variance": "pooled"}, "variance"),
        ({"smoothing_k": 0}, "smoothing_k"),
        ({"zero_probability": 2}, "zero_probability"),
        ({"priors": {"a": 1}}, "omits 'b'"),
        ({"priors": {"a": 0.5, "b": 0.4, "z": 0.1}}, "'z'"),
        ({"priors": {"a": 0.5, "b": 0.4}}, "sum to 1"),
        ({"priors": [0.5, 0.5]}, "priors"),
        ({"kinds": {"x": "normal"}}, "'normal'"),
        ({"kinds": {"z": "kde"}}, "'z'"),
        ({"kinds": {"x": Text(pattern="(")}}, "pattern"),
        ({"features": ["y"]}, "the target"),
        ({"features": 3}, "3"),
        ({"exclude": ["z"]}, "'z'"),
        ({"weight": "y"}, "weight"),
        ({"target": "z"}, "'z'"),
        ({"like": 3}, "model"),
    ],
)
def test_bad_fit_options_are_named(con, options, message):
    with pytest.raises((OptionError, ColumnError), match=message):
        fit(con, TABLE, **options)
    assert nbsql.models(con) == []


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (Binned, {"edges": [2, 1]}),
        (Binned, {"labels": ["one"]}),
        (Binned, {"closed": "up"}),
        (Text, {"model": "gaussian"}),
        (Text, {"stop_words": "french"}),
        (nbsql.KernelDensity, {"bandwidth": 0}),
    ],
)
def test_bad_settings_of_kinds_are_named(kind, settings):
    with pytest.raises(OptionError, match=next(iter(settings))):
        kind(**settings)


def test_limits_are_refused_by_name(con):
    for what, attempt in {
        "bins": lambda: Binned(bins=1_001),
        "n-gram": lambda: Text(ngrams=9),
        "classes": lambda: fit(con, "SELECT 1 AS x, 'c' || i AS y FROM range(20001) t(i)"),
        "folds": lambda: nbsql.cross_validate(con, TABLE, "y", folds=1_001),
    }.items():
        with pytest.raises(LimitError, match=what):
            attempt()
