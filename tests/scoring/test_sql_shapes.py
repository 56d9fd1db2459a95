"""Size selects among SQL shapes. All give the same answers, and explain them exactly."""

import duckdb
import numpy as np
import pytest
from scipy.stats import norm

import nbsql
from nbsql import Binned, Gaussian, Text
from tests.helpers import (
    EVERY_KIND,
    column,
    counts,
    explained,
    fit,
    matrix,
    mixed,
    proba,
    rows,
    same,
    store,
)

MANY_ROWS = {"scoring.shapes.FEW_ROWS": 0}
LARGE = {
    "kinds.text.MOST_HELD_NUMBERS": 0,
    "kinds.vectors.MOST_HELD_NUMBERS": 0,
    "kinds.categorical._MOST_HELD_LEVELS": 0,
    "smoothing._MOST_DENSE_ROWS": 0,
}
SHAPES = {
    "usual": {},
    "written out with lookups": {**MANY_ROWS, "scoring.shapes._MOST_BRANCHES_TO_RUN": 0},
    "written out with dot products": {
        **MANY_ROWS,
        "scoring.shapes._MOST_BRANCHES_TO_RUN": 0,
        "scoring.shapes.Shape.writes_products": lambda *_: False,
    },
    "matrices": {
        "scoring.shapes._MOST_WRITTEN_CLASSES": 0,
        "scoring.parabolas._MOST_MAGNIFICATION": 0,
    },
    "blocks of products": {
        **MANY_ROWS,
        "scoring.shapes._MOST_WRITTEN_TERMS": 0,
        "scoring.shapes._MUCH_WORK": 0,
        "scoring.shapes._NUMBERS_PER_BLOCK": 1,
    },
    "spread rows": {"scoring.shapes._MUCH_WORK": 0, "scoring.shapes._LEAST_CLASSES_TO_SPREAD": 0},
    "observed pairs only": {"smoothing._MOST_DENSE_ROWS": 0},
    "stored tables": LARGE,
    "stored tables, many rows": {
        **LARGE,
        **MANY_ROWS,
        "scoring.shapes._LEAST_PAIRS_TO_RESTRICT": 0,
        "scoring.shapes._ROWS_PER_PAIR_TO_RESTRICT": 1,
    },
    "sparse": {**LARGE, **MANY_ROWS, "scoring.shapes._MOST_WIDE_CLASSES": 0},
    "grouping sets": {
        "counting.counter._FEW_ROWS": 0,
        "counting.counter._MOST_ROWS_TO_WALK": 0,
        "kinds.discrete._FEW_VALUES": 0,
    },
    "many scans": {
        "counting.counter._FEW_ROWS": 0,
        "counting.counter._MOST_GROUPING_SETS": 1,
        "counting.counter._MOST_AGGREGATED_COLUMNS": 1,
    },
}
TRAINING, NEW = mixed(90), mixed(25, seed=1)


def force(monkeypatch, shape):
    for name, value in SHAPES[shape].items():
        monkeypatch.setattr(f"nbsql.{name}", value)


@pytest.fixture(scope="module")
def expected():
    with duckdb.connect() as con:
        return proba(fit(con, TRAINING, kinds=EVERY_KIND), NEW)


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_one_answer(con, monkeypatch, expected, shape):
    force(monkeypatch, shape)
    model = fit(con, TRAINING, kinds=EVERY_KIND)
    store(con, "new", NEW)
    same(proba(model, "new"), expected)
    same(explained(model.explain("new")), expected)
    same(explained(model.explain("new", detail=True)), expected)
    for joined in (False, True):
        same(matrix(con.sql(model.to_sql("new", joined=joined, probabilities=True))), expected)
    same(matrix(con.sql("FROM nb_m.predict_proba('new')")), expected)
    same(explained(con.sql("FROM nb_m.explain('new')")), expected)
    scalar = con.sql("SELECT nb_m.probability(n, 'b') AS p FROM new n ORDER BY id")
    same(column(scalar, "p"), expected[:, 1])
    [first] = NEW.slice(0, 1).to_pylist(maps_as_pydicts="strict")
    same(list(model.predict_one(first).probabilities.values()), expected[0])


@pytest.mark.parametrize(
    "kinds",
    [
        {"body": Text(model="balanced"), "number": Gaussian(pooled=True)},
        {"body": Text(model="bernoulli"), "amounts": "complement", "tags": "multinomial"},
    ],
)
def test_wide_and_sparse_tables_agree(con, monkeypatch, kinds):
    wide = proba(fit(con, TRAINING, features=list(kinds), kinds=kinds), NEW)
    force(monkeypatch, "sparse")
    model = fit(con, TRAINING, features=list(kinds), kinds=kinds)
    same(proba(model, NEW), wide)
    same(explained(model.explain(NEW)), wide)


@pytest.mark.parametrize("shape", list(SHAPES)[:5])
@pytest.mark.parametrize("pooled", [True, False])
def test_clipped_numbers_count_as_their_bounds(con, monkeypatch, shape, pooled):
    force(monkeypatch, shape)
    chance, y = np.random.default_rng(0), np.arange(90) % 3
    x = chance.normal(y, 1 + y)
    model = fit(con, rows(x=x, y=y), kinds={"x": Gaussian(pooled=pooled, clip=(-1, 3))})
    means, variances = np.array(
        con.sql("SELECT mean, variance FROM nb_m.gaussians ORDER BY class").fetchall()
    ).T
    same(means, [x[y == label].clip(-1, 3).mean() for label in range(3)])
    new = [-1e308, -1, 0.3, 2.9, 1e308]
    densities = norm.pdf(np.clip(new, -1, 3)[:, None], means, np.sqrt(variances))
    expected = [*densities / densities.sum(1, keepdims=True), [1 / 3] * 3]
    same(proba(model, store(con, "new", rows(x=[*new, None]))), expected)


@pytest.mark.parametrize("shape", ["usual", "written out with dot products"])
@pytest.mark.parametrize("source", ["new", "new.parquet"])
def test_lanes_give_the_same_rows_in_order(con, monkeypatch, tmp_path, shape, source):
    monkeypatch.chdir(tmp_path)
    con.execute("SET threads = 4")
    store(con, "few", mixed(400, seed=1))
    con.execute("CREATE TABLE new AS SELECT few.*, i FROM range(20) t(i), few ORDER BY hash(i, id)")
    con.execute("COPY new TO 'new.parquet'")
    model = nbsql.fit(con, "m", mixed(600), "y", features=["level", "number", "events", "count1"])
    options = {"priors": {"a": 0.2, "b": 0.7, "c": 0.1}, "positive": "a", "threshold": 0.1}

    def answers():
        scored = model.predict_proba(source, **options)
        some, first = scored.filter("id = 7"), scored.limit(3)
        labels = column(scored) + column(first)
        return scored.sql_query(), column(some, "i"), labels, matrix(scored), matrix(some)

    (_, *expected), metrics = answers(), model.evaluate(source).metrics
    force(monkeypatch, shape)
    monkeypatch.setattr("nbsql.scoring.shapes._MUCH_WORK", 0)
    monkeypatch.setattr("nbsql.scoring.shapes._FEATURES_PER_LANE", 1)
    query, *found = answers()
    assert "POSITIONAL" in query
    assert found[:2] == expected[:2]
    same(np.vstack(found[2:]), np.vstack(expected[2:]))
    assert model.evaluate(source).metrics == pytest.approx(metrics)


EDGES = {
    "compared": np.arange(3.0),
    "even": np.arange(40) / 10,
    "skewed": np.arange(1, 20) ** 1.8,
    "crowded slots": np.sort([*range(10), *np.arange(10) + 1e-9, 4.001]),
    "far from zero": 1e9 + np.arange(30) * 1e-6,
    "bisected": 2.0 ** np.arange(-20, 20),
    "huge": np.arange(-9, 3) * 1e307,
}


@pytest.mark.parametrize("closed", ["right", "left"])
@pytest.mark.parametrize("edges", EDGES.values(), ids=EDGES)
@pytest.mark.parametrize("walks", [True, False])
def test_bin_search(con, monkeypatch, edges, closed, walks):
    if not walks:
        monkeypatch.setattr("nbsql.scoring.shapes.Shape.walks", False)
        monkeypatch.setattr("nbsql.counting.counter._MOST_ROWS_TO_WALK", 0)
    x = [*edges, *np.nextafter(edges, np.inf), *np.nextafter(edges, -np.inf), -1e308, 1e308]
    labels = [str(number) for number in range(len(edges) + 1)]
    kind = Binned(edges=edges, closed=closed, labels=labels)
    table = rows(x=[*x, None], y=(["a", "b"] * len(x))[: len(x) + 1])
    model = fit(con, table, kinds={"x": kind})
    bins = np.searchsorted(edges, x, side="left" if closed == "right" else "right")
    shown = model.explain(table).filter("feature = 'x' AND class = 'a'").order('"row"')
    assert column(shown, "value") == [*map(str, bins), None]
    assert sum(counts(con).values()) == len(x)


@pytest.mark.parametrize("kind", ["categorical", "text"])
def test_order_and_duplicates_survive_several_threads(con, tmp_path, kind):
    con.execute("SET threads = 4")
    con.execute(
        "CREATE TABLE t AS SELECT i * 7919 % 1009 AS id, 'w' || id % 2 AS x FROM range(260000) t(i)"
    )
    con.execute(f"COPY t TO '{tmp_path}/t.parquet' (ROW_GROUP_SIZE 30000)")
    model = fit(con, rows(x=["w0", "w1"], y=[0, 1]), kinds={"x": kind})
    ids = np.arange(260_000) * 7919 % 1009
    for relation in (
        model.predict("t"),
        model.predict(tmp_path / "t.parquet"),
        con.sql("FROM nb_m.predict('t')"),
    ):
        found = relation.select("id, prediction").fetchnumpy()
        assert np.array_equal(found["id"], ids)
        assert np.array_equal(found["prediction"], ids % 2)


@pytest.mark.parametrize("levels", [7, 40])
@pytest.mark.parametrize("method", ["classic", "auto"])
def test_an_inlined_model_joins_nothing_so_rows_keep_their_order(con, monkeypatch, method, levels):
    force(monkeypatch, "written out with lookups" if levels > 7 else "usual")
    con.execute(f"""
        CREATE TABLE t AS SELECT 'a' || hash(i) % {levels} AS a, hash(i, 1) % 50 AS x,
            (hash(i) % {levels} % 2 = 0) <> (x < 25) AS y
        FROM range(3000) t(i)
    """)
    model = nbsql.fit(con, "m", "t", "y", method=method)
    assert "cross" not in model.predict("t").explain().lower()
    for query in (model.to_sql("t"), "FROM nb_m.predict('t')", "SELECT nb_m.classify(t) FROM t"):
        assert "join" not in str(con.sql(f"EXPLAIN {query}").fetchall()).lower()


def test_walked_routes_count_and_score_as_cases_do(con, monkeypatch):
    con.execute("""
        CREATE TABLE t AS SELECT
            CASE WHEN i % 11 > 0 THEN 'a' || hash(i) % 30 END AS a,
            CASE WHEN i % 13 > 0 THEN hash(i, 1) % 50 END AS x,
            hash(i, 2) % 2 = 0 AS b,
            (hash(i) % 30 % 2 = 0) <> (hash(i, 1) % 50 < 25 AND b) AS y
        FROM range(3000) t(i);
        CREATE TABLE new AS FROM t LIMIT 200;
        INSERT INTO new (a, x, b) VALUES ('unseen', 3, true), (' A7', 1e9, NULL), (NULL, NULL, NULL)
    """)
    model = nbsql.fit(con, "m", "t", "y")
    assert {"rules", "binned"} <= {each.kind.name for each in model.record.plan.features}
    walked, counted = proba(model, "new"), counts(con)
    monkeypatch.setattr("nbsql.scoring.shapes.FEW_ROWS", 0)
    monkeypatch.setattr("nbsql.counting.counter._MOST_ROWS_TO_WALK", 0)
    same(proba(model, "new"), walked)
    nbsql.fit(con, "twin", "t", like=model)
    assert counts(con, "twin") == counted


@pytest.mark.parametrize("words", [3, 1000])
def test_a_word_is_present_once_in_a_text_of_any_length(con, words):
    texts = [" ".join(["spam", "eggs", "spam"] * words), "ham"]
    fit(con, rows(x=texts, y="ab"), kinds={"x": Text("bernoulli")})
    assert set(counts(con).values()) == {1}


def test_a_level_or_a_column_that_looks_like_a_working_one_stays_text(con):
    odd = 'a "b" (lambda'
    table = rows(**{odd: ["r.nb__scores", ") lambda '", "r.nb__top"]}, y="abc")
    model = fit(con, store(con, "t", table))
    scalar = con.sql("SELECT nb_m.classify(r) AS prediction FROM t r")
    assert column(scalar) == column(model.predict("t")) == ["a", "b", "c"]


def test_a_scalar_macro_of_a_model_that_learnt_only_its_priors(con):
    fit(con, store(con, "t", rows(x=[np.nan] * 3, y="aab")), kinds={"x": "gaussian"})
    found = con.sql("SELECT nb_m.classify(r), nb_m.probability(r, (SELECT 'a')) FROM t r")
    assert found.fetchall() == [("a", pytest.approx(2 / 3))] * 3
