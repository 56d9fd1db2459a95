"""The macros of nbsql.sql, against worked examples, scikit-learn and the imported model."""

import math

import duckdb
import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

import nbsql

MIXED = """
    SELECT
        i AS id, md5(i::VARCHAR) AS code, 'same' AS flat, [i] AS items,
        ['us', 'US', 'é', 'e', 'it''s', '', NULL][(hash(i, 1) % 4 + c)::INT + 1] AS "le""vel {}",
        CASE i % 9 WHEN 0 THEN 'nan' WHEN 1 THEN NULL WHEN 2 THEN 'inf'
            ELSE hash(i, 2) % 1000 / 7e0 + 30 * c END AS "value",
        1e9 + hash(i, 3) % 100 / 50e0 + c AS "class",
        (hash(i, 4) % 3 + c)::INTEGER AS n,
        hash(i, 5) % 4 < c + 1 AS "source",
        ['yes', 'no'][(hash(i, 6) % 3 < c)::INTEGER + 1] AS r,
        make_timestamptz(1700000000000000 + (hash(i, 7) % 900 + 200 * c)::BIGINT * 3600000000) AS t,
        TIME '01:00' + to_minutes((hash(i, 8) % 900 + 99 * c)::BIGINT) AS label,
        CASE WHEN i % 11 = 0 THEN 'n/a' ELSE (hash(i, 9) % 900 + c * 99)::VARCHAR END AS amount,
        'A Note on 中文 and w' || hash(i, 10) % 9 + c || ' w' || i % 5 AS "text",
        CASE WHEN i % 50 > 0 THEN ['spam', 'Spam', 'ham'][c + 1] END AS y
    FROM (SELECT i, (hash(i) % 3)::INTEGER AS c FROM range(400) AS t(i))
"""
FIT = "nb_fit('train', 'Y', gaussian := 'class', categorical := ['N'], alpha := 0.5)"
RETYPED = """
    SELECT * REPLACE (
        upper("le""vel {}") || ' ' AS "le""vel {}", "value"::VARCHAR AS "VALUE", n::DOUBLE AS n,
        CASE WHEN source THEN 'yes' ELSE 'no' END AS source, make_timestamp(epoch_us(t)) || 'Z' AS t
    ) FROM fresh
"""
SETTINGS = """
    SET default_collation = 'nocase.noaccent'; SET default_null_order = 'nulls_first';
    SET default_order = 'desc'; SET integer_division = true; SET TimeZone = 'Asia/Tokyo';
    SET preserve_insertion_order = false
"""


@pytest.fixture
def mixed(con):
    con.execute(f"CREATE TABLE train AS FROM ({MIXED}) WHERE id < 300")
    con.execute(f"CREATE TABLE fresh AS FROM ({MIXED}) WHERE id >= 300")
    con.execute(f"CREATE TABLE m AS FROM {FIT}")
    return con


def table(con, name, columns, rows):
    con.execute(f"CREATE OR REPLACE TABLE {name} ({columns})")
    con.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(rows[0]))})", rows)


def answers(con, model, source, options=""):
    call = f"nb_predict('{model}', '{source}'{options})"
    return con.execute(f"SELECT prediction, probability FROM {call}").fetchall()


def assert_same(found, expected):
    """Through lists, tuples and structs."""
    if isinstance(expected, dict):
        assert_same(list(found.items()), list(expected.items()))
    elif isinstance(expected, list | tuple):
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    else:
        assert found == (pytest.approx(expected, abs=1e-9) if type(expected) is float else expected)


def assert_scores_alike(con, name, model, source):
    expected = model.predict(source).select("prediction, probability").fetchall()
    assert_same(answers(con, name, source), expected)


def test_levels_and_a_gaussian_by_hand(con):
    rows = [("u", 1, "a"), ("u", 3, "a"), ("v", None, "a"), ("v", 4, "b"), ("v", 8, "b")]
    table(con, "t", "s TEXT, x DOUBLE, y TEXT", rows)
    table(con, "new", "x DOUBLE, s TEXT", [(3, "u"), (None, "unseen"), (math.nan, None)])
    con.execute("CREATE TABLE m AS FROM nb_fit('t', 'y', gaussian := ['x'])")
    a = 3 / 5 * 3 / 5 * math.exp(-1 / 4) / math.sqrt(2)
    b = 2 / 5 * 1 / 4 * math.exp(-9 / 16) / math.sqrt(8)
    assert_same(answers(con, "m", "new"), [("a", a / (a + b)), ("a", 0.6), ("a", 0.6)])
    assert_same(answers(con, "m", "new", ", positive := 'b'")[0], ("a", b / (a + b)))


def test_a_gap_is_no_other_spelling_of_a_level(con):
    table(con, "t", "s TEXT, y TEXT", [("f", "a"), ("f", "a"), ("m", "b")])
    con.execute("CREATE TABLE m AS FROM nb_fit('t', 'y')")
    table(con, "new", "s TEXT", [(None,), (" M",), ("false",)])
    assert_same(answers(con, "m", "new"), [("a", 2 / 3), ("b", 4 / 7), ("a", 9 / 11)])


def test_bins_hold_equal_shares(con):
    con.execute("CREATE TABLE t AS SELECT i / 2 AS x, i > 30 AS y FROM range(1, 101) AS t(i)")
    found = con.sql("SELECT value, class, n FROM nb_fit('t', 'y') WHERE bin > 0").fetchall()
    names = ["(-inf, 5]", *(f"({low}, {low + 5}]" for low in range(5, 45, 5)), "(45, inf)"]
    assert found == [(name, index > 2, 10) for index, name in enumerate(names)]


def test_text_agrees_with_scikit_learn(con):
    chance = np.random.default_rng(0)
    labels = chance.integers(0, 4, 80).tolist()
    texts = [", ".join(f"Word{w}" for w in chance.integers(y, 30 + y, 8)) for y in labels]
    table(con, "t", "body TEXT, y INTEGER", list(zip(texts, labels, strict=True)))
    con.execute("CREATE TABLE m AS FROM nb_fit('t', 'y')")
    counts = CountVectorizer().fit_transform(texts)
    peer = MultinomialNB().fit(counts, labels).predict_proba(counts)
    assert_same(answers(con, "m", "t"), [(p.argmax(), float(p.max())) for p in peer])


def test_each_column_gets_its_kind(mixed):
    query = "SELECT feature, CASE kind WHEN 'left out' THEN value ELSE kind END FROM m"
    assert dict(mixed.sql(f"{query} WHERE type IS NOT NULL").fetchall()) == {
        "y": "target",
        "flat": "constant",
        "items": "no kind reads BIGINT[] unasked",
        "class": "gaussian",
        "text": "text",
        **dict.fromkeys(["id", "code"], "identifier"),
        **dict.fromkeys(['le"vel {}', "n", "source", "r"], "categorical"),
        **dict.fromkeys(["value", "t", "label", "amount"], "binned"),
    }


def test_a_row_counter_is_no_feature_unless_named(con):
    con.execute("CREATE TABLE t AS SELECT i AS line, i >= 20 AS y FROM range(60) AS t(i)")
    con.execute("CREATE TABLE m AS FROM nb_fit('t', 'y')")
    con.execute("CREATE TABLE named AS FROM nb_fit('t', 'y', binned := 'line')")
    assert_same(answers(con, "m", "t"), [(True, 2 / 3)] * 60)
    assert answers(con, "named", "t")[0][0] is False


def test_the_imported_model_scores_evaluates_and_updates_alike(mixed):
    model = nbsql.import_model(mixed, "m", name="churn")
    assert model.record.rows == 294
    mixed.execute(f"CREATE TABLE retyped AS {RETYPED}")
    mixed.execute("CREATE TABLE flags AS SELECT * REPLACE (r = 'yes' AS r) FROM fresh")
    for source in ("fresh", "retyped", "flags"):
        assert_scores_alike(mixed, "m", model, source)
    mixed.execute("UPDATE retyped SET y = 'new', text = 'fresh words' WHERE id % 7 = 0")
    ours = mixed.sql("FROM nb_evaluate('m', 'retyped')")
    theirs = mixed.sql("FROM nb_churn.evaluate('retyped')").select(*ours.columns)
    assert_same(ours.fetchall(), theirs.fetchall())
    mixed.execute("CREATE TABLE m2 AS FROM nb_update('m', 'retyped')")
    model.update("retyped")
    assert_scores_alike(mixed, "m2", model, "train")


def test_a_number_is_no_date(mixed):
    mixed.execute("CREATE VIEW years AS SELECT * REPLACE (year(t) AS t) FROM fresh")
    with pytest.raises(duckdb.Error, match="'t' must hold a date or time, not '202"):
        answers(mixed, "m", "years")


def test_features_with_little_to_learn_from(con):
    columns = "flat DOUBLE, lone DOUBLE, gaps DOUBLE, blank TEXT, unset INTEGER, y TEXT"
    rows = [(1, 1, 3, "", None, "a"), (1, 2, 5, "?", None, "a"), (1, 9, None, None, None, "b")]
    table(con, "t", columns, rows)
    table(con, "batch", columns, [(2, 3, 4, "word", 1, "b"), (4, 1, 1, "word", 2, "c")])
    options = "gaussian := ['flat', 'lone', 'gaps'], text := 'blank', binned := 'unset'"
    con.execute(f"CREATE TABLE m AS FROM nb_fit('t', 'y', {options})")
    con.execute("CREATE TABLE m2 AS FROM nb_update('m', 'batch')")
    model = nbsql.import_model(con, "m")
    assert_scores_alike(con, "m", model, "batch")
    model.update("batch")
    assert_scores_alike(con, "m2", model, "t")


def test_batches_give_the_model_of_one_fit(con):
    con.execute(f"CREATE TABLE t AS SELECT id, class, n, r, text, y FROM ({MIXED})")
    con.execute("CREATE VIEW first AS FROM t WHERE y <> 'ham'")
    # As a CSV reader would give yes and no.
    con.execute("CREATE VIEW rest AS SELECT * REPLACE (r = 'yes' AS r) FROM t WHERE y = 'ham'")
    options = "'y', gaussian := 'class', categorical := 'n', exclude := 'id'"
    con.execute(f"CREATE TABLE m AS FROM nb_fit('first', {options})")
    shown = "SELECT * EXCLUDE (mean, mean_rest), mean - 1e9 + mean_rest FROM"
    whole = con.sql(f"{shown} nb_fit('t', {options})").fetchall()
    assert_same(con.sql(f"{shown} nb_update('m', 'rest')").fetchall(), whole)


def test_settings_change_nothing(mixed):
    calls = [FIT, "nb_update('m', 'fresh')", "nb_evaluate('m', 'fresh')"]
    queries = [f"FROM {call}" for call in calls]
    queries.append("SELECT id, prediction, probability FROM nb_predict('m', 'fresh')")
    before = [mixed.execute(query).fetchall() for query in queries]
    mixed.execute(SETTINGS)
    assert_same([mixed.execute(query).fetchall() for query in queries], before)


@pytest.mark.parametrize(
    ("label", "retyped"),
    [
        ("b", "CASE WHEN y THEN 'yes' ELSE 'no' END"),
        ("['no', 'yes'][b::INTEGER + 1]", "y = 'yes'"),
        ("(9 + b::INTEGER)::TINYINT", "y::DOUBLE"),
        ("DATE '2024-01-01' + b::INTEGER", "y::VARCHAR"),
        ("b::VARCHAR::ENUM('true', 'false')", "y::VARCHAR"),
    ],
)
def test_labels_keep_their_type(con, label, retyped):
    rows = "SELECT i % 2 = 0 AS b FROM range(10) AS t(i)"
    con.execute(f"CREATE TABLE t AS SELECT b, {label} AS y FROM ({rows})")
    con.execute(f"CREATE TABLE batch AS SELECT b, {retyped} AS y FROM t")
    con.execute("CREATE TABLE m AS FROM nb_fit('t', 'y')")
    con.execute("CREATE TABLE m2 AS FROM nb_update('m', 'batch')")
    right = "SELECT bool_and(prediction = y AND typeof(prediction) = typeof(y)), min(probability)"
    assert_same(con.sql(f"{right} FROM nb_predict('m2', 't')").fetchall(), [(True, 11 / 12)])


def test_ties_and_impossible_rows(con):
    table(con, "t", "s TEXT, u TEXT, y INTEGER", [("p", "p", 10), ("q", "q", 9)])
    table(con, "new", "s TEXT, u TEXT", [(None, None), ("p", "q"), ("p", None)])
    con.execute("CREATE TABLE m AS FROM nb_fit('t', 'y', alpha := 0)")
    assert answers(con, "m", "new") == [(9, 0.5), (None, None), (10, 1)]


def test_many_rows_keep_their_order(con):
    rows = "SELECT i, i % 997 || '' AS s, i % 997 % 3 AS y FROM range(260000) AS t(i)"
    con.execute(f"CREATE TABLE t AS {rows}")
    con.execute("CREATE TABLE m AS FROM nb_fit('t', 'y')")
    con.execute(SETTINGS)
    found = con.execute("FROM nb_predict('m', 't') WHERE probability > 0.5 AND i > 9").fetchnumpy()
    np.testing.assert_array_equal(found["i"], np.arange(10, 260000))
    np.testing.assert_array_equal(found["prediction"], found["i"] % 997 % 3)


def test_tables_may_be_named_like_steps(con):
    table(con, "counts", "s TEXT, y TEXT", [("p", "a"), ("q", "b"), ("q", "b")])
    con.execute("CREATE TABLE classes AS FROM nb_fit('counts', 'y')")
    con.execute("CREATE TABLE model AS FROM nb_update('classes', 'counts')")
    query = "WITH cells AS (FROM counts) SELECT accuracy FROM nb_evaluate('model', 'cells')"
    assert con.sql(query).fetchall() == [(1,)]


@pytest.mark.parametrize(
    ("rows", "call", "message"),
    [
        ("FROM t", "nb_fit('u', 'z')", "target column 'z' is not in the source"),
        ("FROM t", "nb_fit('u', NULL)", "target column 'NULL' is not in the source"),
        ("FROM t", "nb_fit('u', 'y', exclude := ['z'])", "excluded column 'z' is not in"),
        ("FROM t", "nb_fit('u', 'y', text := 'y')", "'y' is named twice"),
        ("FROM t", "nb_fit('u', 'y', text := 'x')", "'x' is DOUBLE, which text cannot read"),
        ("FROM t", "nb_fit('u', 'y', gaussian := 's')", "'s' must hold a number, not '[pq]'"),
        ("FROM t", "nb_fit('u', 'y', alpha := -1)", "alpha must be a number of 0 or more"),
        ("FROM t", "nb_fit('u', 'y', alpha := 'much')", "alpha must be a number of 0 or more"),
        ("FROM t", "nb_fit('u', 'x')", "looks like regression"),
        ("FROM t LIMIT 0", "nb_fit('u', 'y')", "no rows to learn from"),
        ("FROM t WHERE y = 1", "nb_fit('u', 'y')", "only one class"),
        ("SELECT x, [y] AS y FROM t", "nb_fit('u', 'y')", "Labels must be text"),
        ("SELECT x * 1e200 AS x, y FROM t", "nb_fit('u', 'y', gaussian := 'x')", "too large"),
        ("SELECT *, 1 AS nb__row FROM t", "nb_fit('u', 'y')", "reserved"),
        ("SELECT x, y FROM t", "nb_predict('m', 'u')", "feature 's' is not in the source"),
        ("SELECT x, y FROM t", "nb_evaluate('m', 'u')", "feature 's' is not in the source"),
        ("SELECT x, y FROM t", "nb_update('m', 'u')", "feature 's' is not in the source"),
        ("SELECT x, s FROM t", "nb_evaluate('m', 'u')", "target 'y' is not in the source"),
        ("SELECT x, s FROM t", "nb_update('m', 'u')", "target 'y' is not in the source"),
        ("SELECT x, s, 1.5 AS y FROM t", "nb_update('m', 'u')", "'1.5' is not one"),
        ("SELECT s, s AS x FROM t", "nb_predict('m', 'u')", "'x' must hold a number"),
        ("SELECT s, today() AS x FROM t", "nb_predict('m', 'u')", "'x' must hold a number"),
        ("SELECT *, 1 AS Prediction FROM t", "nb_predict('m', 'u')", "'Prediction' already"),
        ("FROM t", "nb_predict('m', 'u', positive := 7)", "'7', which is not a class"),
        ("FROM t", "nb_predict('m', 'u', positive := 0.6)", "'0.6', which is not a class"),
        ("FROM t", "nb_predict('u', 'm')", "'u' is not a model"),
        ("FROM t", "nb_evaluate('u', 'm')", "'u' is not a model"),
        ("FROM t", "nb_update('u', 'm')", "'u' is not a model"),
    ],
)
def test_bad_input_is_refused(small, rows, call, message):
    with pytest.raises(duckdb.Error, match=f"nbsql: .*{message}"):
        small.execute(f"WITH u AS ({rows}) FROM {call}").fetchall()


def test_only_a_whole_model_is_imported(small):
    small.execute("CREATE OR REPLACE VIEW twice AS FROM m UNION ALL FROM m WHERE n > 0")
    for name, message in (("t", "no column"), ("twice", "a row twice")):
        with pytest.raises(nbsql.ModelError, match=f"not a model that nb_fit made.*{message}"):
            nbsql.import_model(small, name)
    with pytest.raises(nbsql.SourceError, match="No such file or directory, and no table"):
        nbsql.import_model(small, "nowhere")
    assert nbsql.models(small) == []


@pytest.mark.parametrize(("name", "target"), [("soybean", "Class"), ("hypothyroid", "Class")])
def test_real_tables_with_gaps_score_alike_once_imported(con, shared, name, target):
    train, test = (shared / "data" / f"{name}.{part}.parquet" for part in ("train", "test"))
    con.execute(f"CREATE TABLE m AS FROM nb_fit('{train}', '{target}')")
    assert_scores_alike(con, "m", nbsql.import_model(con, "m"), test)
