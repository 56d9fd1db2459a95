"""The macros need no Python, and no name or value confuses them."""

import json
import shutil
import subprocess
import sys

import duckdb
import pytest

import nbsql
from tests.conftest import ROOT
from tests.helpers import (
    EVERY_KIND,
    check,
    column,
    explained,
    fit,
    matrix,
    mixed,
    proba,
    rows,
    same,
    store,
)

CLIENT = """
import duckdb, json, sys
con = duckdb.connect(sys.argv[1], read_only=True)
answers = [con.sql(query).fetchall() for query in sys.argv[2:]]
assert "nbsql" not in sys.modules
print(json.dumps(answers))
"""
WORKING_NAMES = """
r k keep costs priors positive min_margin value class n rowid bag
input row feature terms weights amount weight word item entry i counts place
curve against threshold flagged precision p first ranked
""".split()  # noqa: SIM905
AWKWARD = [
    "it's",
    'say "hi"',
    "back\\slash\\",
    "two\nlines",
    "{{ 1 }}",
    "a.b --c",
    "NULL",
    "[1, 2]",
    "名前",
    "$1 ?",
    " pad ",
]


def make_file(path, labels="ab", kind="categorical"):
    with duckdb.connect(path) as con:
        fit(con, store(con, "t", rows(x="pq", y=labels)), kinds={"x": kind})
    return path


@pytest.fixture
def stored_tables(monkeypatch):
    monkeypatch.setattr("nbsql.kinds.text.MOST_HELD_NUMBERS", 0)


def test_a_read_only_client_without_nbsql(tmp_path, stored_tables):
    queries = {
        "SELECT prediction FROM nb_m.predict('t')": [["a"], ["b"]],
        "SELECT round(probabilities['a'], 2) FROM nb_m.predict_proba('t')": [[0.67], [0.33]],
        "SELECT x FROM t WHERE nb_m.classify(t) = 'b'": [["q"]],
        "SELECT round(nb_m.probability(t, 'b'), 2) FROM t ORDER BY x": [[0.33], [0.67]],
        "SELECT count(*) FROM nb_m.explain('t')": [[8]],
        "SELECT accuracy FROM nb_m.evaluate('t')": [[1]],
        "SELECT flagged, recall FROM nb_m.evaluate('t', curve := true)": [[1, 1], [2, 1]],
        "SELECT value, class FROM nb_m.explain('t', reasons := 1)": [["p", "a"], ["q", "b"]],
        "SELECT feature FROM nb_m.importance()": [["x"]],
    }
    path = make_file(tmp_path / "shop.duckdb", kind="text")
    output = subprocess.check_output([sys.executable, "-c", CLIENT, path, *queries])
    assert json.loads(output) == list(queries.values())


@pytest.mark.parametrize("kind", ["categorical", "text"])
def test_attached_beside_a_model_of_the_same_name(con, tmp_path, kind):
    con.execute(f"ATTACH '{make_file(tmp_path / 'shop.duckdb', kind=kind)}' AS other (READ_ONLY)")
    fit(con, store(con, "t", rows(x="pq", y="ba")), kinds={"x": kind})
    assert column(con.sql("FROM other.nb_m.predict('t')")) == ["a", "b"]
    assert con.sql("SELECT other.nb_m.classify(t) FROM t ORDER BY x").fetchall() == [("a",), ("b",)]
    with pytest.raises(nbsql.ModelError, match="read-only"):
        nbsql.load(con, "m", database="other").update("t")


def test_a_macro_never_reads_another_models_tables(con, tmp_path, stored_tables):
    con.execute(f"ATTACH '{make_file(tmp_path / 'shop.duckdb', kind='text')}' AS other")
    fit(con, store(con, "t", rows(x="pq", y="ba")), kinds={"x": "text"})
    with pytest.raises(duckdb.Error, match="first run USE"):
        con.sql("FROM other.nb_m.predict('t')").fetchall()
    con.execute("SET search_path = 'memory.main,memory.nb_m,other.nb_m'")
    assert column(con.sql("FROM other.nb_m.predict('t')")) == ["a", "b"]
    assert column(nbsql.load(con, "m", database="other").predict("t")) == ["a", "b"]
    con.execute("USE other")
    assert column(con.sql("FROM nb_m.predict('t')")) == ["a", "b"]


@pytest.mark.parametrize("cure", ["USE shop", "SET search_path = 'memory.main,shop.nb_m'"])
def test_a_macro_that_cannot_find_its_tables_says_what_to_run(con, tmp_path, stored_tables, cure):
    con.execute(f"ATTACH '{make_file(tmp_path / 'shop.duckdb', kind='text')}' (READ_ONLY)")
    con.execute("CREATE TEMP TABLE inbox AS SELECT 'q' AS x")
    for query in ("FROM shop.nb_m.predict('inbox')", "SELECT shop.nb_m.classify(i) FROM inbox i"):
        with pytest.raises(duckdb.Error, match="first run USE shop"):
            con.sql(query).fetchall()
    con.execute(cure)
    assert column(con.sql("FROM shop.nb_m.predict('inbox')")) == ["b"]


@pytest.mark.parametrize("kind", ["categorical", "text"])
def test_the_label_of_probability_may_be_a_subquery(con, kind):
    fit(con, store(con, "t", rows(x="pq", y="ab")), kinds={"x": kind})
    found = con.sql("SELECT nb_m.probability(t, (SELECT max(y) FROM t)) AS p FROM t ORDER BY x")
    same(column(found, "p"), [1 / 3, 2 / 3])


def test_export_and_import_database(con, tmp_path, stored_tables):
    table = rows(x=["p", "q"], z=["it's", "a\\b"], n=[1, 2], y="ab")
    expected = proba(fit(con, store(con, "t", table), kinds={"x": "text"}), "t")
    con.execute(f"EXPORT DATABASE '{tmp_path}'")
    with duckdb.connect() as copy:
        copy.execute(f"IMPORT DATABASE '{tmp_path}'")
        same(matrix(copy.sql("FROM nb_m.predict_proba('t')")), expected)
        same(explained(copy.sql("FROM nb_m.explain('t')")), expected)
        assert column(copy.sql("FROM nb_m.evaluate('t')"), "accuracy") == [1]
        assert set(column(copy.sql("FROM nb_m.importance()"), "feature")) == {"x", "z", "n"}
        assert copy.sql("SELECT bool_and(nb_m.classify(t) = y) FROM t").fetchall() == [(True,)]
        assert nbsql.load(copy, "m").update("t").describe().rows == 4


@pytest.mark.parametrize("names", [WORKING_NAMES, AWKWARD], ids=["working", "awkward"])
@pytest.mark.parametrize("kind", ["categorical", "gaussian", "binned", "multinomial", "text"])
def test_any_column_name(con, names, kind):
    names = names[:12] if kind == "text" else names

    def table(names):
        cells = [[str(1 + (i + 2) * j % 7) for j in range(6)] for i in range(len(names))]
        return rows(**dict(zip(names, cells, strict=True)), y="aabbab")

    plain = [f"x{number}" for number in range(len(names))]
    expected = proba(fit(con, table(plain), kinds=dict.fromkeys(plain, kind)), table(plain))
    model = fit(con, store(con, "t", table(names)), kinds=dict.fromkeys(names, kind))
    check(model, table(names), expected)
    same(explained(model.explain("t")), expected)
    same(explained(con.sql("FROM nb_m.explain('t')")), expected)
    scalar = con.sql("SELECT nb_m.probability(t, 'a') AS p FROM t ORDER BY p")
    same(column(scalar, "p"), sorted(expected[:, 0]))
    same(column(con.sql("FROM nb_m.evaluate('t')"), "log_loss"), [model.evaluate("t").log_loss])


@pytest.mark.parametrize("kind", ["categorical", "text"])
def test_passing_columns_may_have_any_name(con, kind):
    model = fit(con, rows(x="pq", y="ab"), kinds={"x": kind})
    store(con, "t", rows(**dict.fromkeys(WORKING_NAMES, (7, 7)), x="pq", y="ab"))
    for relation in (
        model.predict("t", reasons=1, top_k=1, min_margin=0.1, costs={}, priors="uniform"),
        con.sql("FROM nb_m.predict('t', positive := 'a', min_margin := 0.1)"),
        con.sql("FROM nb_m.predict_scores('t', k := 1)"),
    ):
        assert relation.columns[: len(WORKING_NAMES)] == WORKING_NAMES
        assert column(relation) == ["a", "b"]
    assert set(column(con.sql("FROM nb_m.explain('t', keep := ['keep', 'r'])"), "keep")) == {7}
    assert set(column(model.explain("t", keep=["value", "r"], prefix="_"), "value")) == {7}


def test_the_callers_names_are_not_captured(con):
    for kind in ("categorical", "text"):
        model = fit(con, rows(x="pq", y="ab"), kinds={"x": kind})
        for name in ("r", "k", "costs", "priors", "input", "terms", "weights", "step_1", "keyed"):
            con.execute(
                f"CREATE OR REPLACE TABLE {name} AS FROM (VALUES ('p', 'a'), ('q', 'b')) v(x, y)"
            )
            assert column(model.predict(name)) == ["a", "b"]
            assert column(con.sql(f"FROM nb_m.predict('{name}')")) == ["a", "b"]
            scalars = f"nb_m.classify({name}) = y, nb_m.probability({name}, {name}.y) > 0.6"
            assert con.sql(f"SELECT {scalars} FROM {name}").fetchall() == [(True, True)] * 2
        assert model.update("keyed").update("step_1").evaluate("terms").accuracy == 1


@pytest.mark.parametrize("values", [AWKWARD, [*AWKWARD, "nul\0byte", ""]], ids=["enum", "list"])
@pytest.mark.parametrize("listed", [False, True])
def test_any_value_as_a_level_a_term_and_a_label(con, values, listed):
    cells = [[value or "empty"] for value in values] if listed else values
    fit(
        con,
        store(con, "t", rows(x=cells, y=values)),
        kinds={"x": "multinomial" if listed else "categorical"},
    )
    model = nbsql.load(con, "m")
    assert column(model.predict("t")) == values
    assert column(con.sql("FROM nb_m.predict('t')")) == values
    assert [model.predict_one({"x": cell}).label for cell in cells] == values


@pytest.mark.parametrize("name", AWKWARD[:6])
def test_any_name_for_the_model_and_its_target(con, name):
    table = rows(x="pq", **{name: "ab"})
    fit(con, table, target=name, name=name)
    assert nbsql.models(con) == [name]
    assert nbsql.load(con, name).evaluate(table).accuracy == 1
    nbsql.drop(con, name)
    assert nbsql.models(con) == []


def test_an_input_column_named_like_an_output(con):
    model = fit(con, rows(x="pq", y="ab"))
    store(con, "t", rows(x="p", Prediction="z"))
    with pytest.raises(nbsql.ColumnError, match="prefix="):
        model.predict("t")
    with pytest.raises(duckdb.Error, match="EXCLUDE"):
        con.sql("FROM nb_m.predict('t')").fetchall()
    assert column(model.predict("t", prefix="new_"), "new_prediction") == ["a"]


def test_a_model_without_features(con):
    model = fit(con, store(con, "t", rows(y="abb")))
    expected = [[1 / 3, 2 / 3]] * 3
    check(model, rows(y="abb"), expected)
    same(explained(con.sql("FROM nb_m.explain('t')")), expected)
    assert con.sql("SELECT DISTINCT nb_m.classify(t) FROM t").fetchall() == [("b",)]
    assert model.update("t").predict_one({}).label == "b"
    assert model.describe().features == []
    assert nbsql.cross_validate(con, "t", "y", method="classic", folds=3).accuracy < 1


@pytest.mark.parametrize("positive", [None, "b"])
def test_reasons_are_those_of_python(con, positive):
    table = store(con, "t", mixed(60))
    kinds = {name: EVERY_KIND[name] for name in ("level", "number", "events", "body")}
    model = fit(con, table, kinds=kinds, features=list(kinds))
    expected = [
        (key, positive or label, each["feature"], each["value"], pytest.approx(each["evidence"]))
        for key, label, in_favour, against in model.predict(
            table, positive=positive, reasons=2, against=1
        )
        .select("id, prediction, reasons, against")
        .fetchall()
        for each in (*in_favour, *against)
    ]
    found = con.execute(
        "SELECT id, class, feature, value, contribution "
        "FROM nb_m.explain('t', keep := ['id'], reasons := 2, against := 1, positive := ?)",
        [positive],
    ).fetchall()
    assert found == expected
    assert len(found) > 120


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("reasons := 0", "at least 1"),
        ("positive := 'a'", "at least 1"),
        ("reasons := 1, positive := 'z'", "not a class"),
    ],
)
def test_reasons_refuse_bad_options(con, options, message):
    fit(con, store(con, "t", rows(x="pq", y="ab")))
    with pytest.raises(duckdb.Error, match=message):
        con.sql(f"FROM nb_m.explain('t', {options})").fetchall()


@pytest.mark.parametrize("method", ["classic", "auto"])
def test_importance_is_that_of_python_after_an_update(con, method):
    con.execute("""CREATE TABLE t AS SELECT ['p', 'it''s'][1 + i % 2] AS a, sin(i) AS b, i % 7 AS c,
                   (a = 'p') <> (b > 0) OR c = 0 AS y FROM range(400) AS t(i)""")
    model = nbsql.fit(con, "m", "t", "y", method=method).update("FROM t LIMIT 50")
    for detail in (False, True):
        found = con.sql(f"FROM nb_m.importance(detail := {detail})").fetchall()
        assert found == [pytest.approx(row) for row in model.importance(detail=detail).fetchall()]
        assert len(found) >= 3


def test_a_users_macro_beside_a_model_of_format_1_is_spared(tmp_path):
    copy = shutil.copy(ROOT / "tests/fixtures/format-1/models.duckdb", tmp_path)
    with duckdb.connect(copy) as con:
        con.execute("CREATE MACRO nb_auto.importance() AS TABLE SELECT 'mine'")
        with pytest.raises(nbsql.ModelExistsError, match="importance"):
            nbsql.load(con, "auto").update("auto_rows")
        nbsql.drop(con, "auto")
        assert con.sql("FROM nb_auto.importance()").fetchall() == [("mine",)]


def test_importance_never_reads_another_models_tables(con, tmp_path):
    con.execute(f"ATTACH '{make_file(tmp_path / 'shop.duckdb')}' AS other (READ_ONLY)")
    named = "FROM other.nb_m.importance(database := 'other')"
    expected = con.sql(named).fetchall()
    fit(con, rows(x="pq" * 20, y="ab" * 20))
    with pytest.raises(duckdb.Error, match="database :="):
        con.sql("FROM other.nb_m.importance()").fetchall()
    assert (
        con.sql(named).fetchall()
        == expected
        != con.sql(named.replace("other", "memory")).fetchall()
    )
