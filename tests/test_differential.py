"""Random tables of every type of column, through every way to score, under every setting."""

import random

import duckdb
import numpy as np
import pytest

import nbsql
from nbsql import Text
from tests.helpers import explained, matrix, same

# Each type: SQL for some values, and the kinds that can read it. None leaves the choice to nbsql.
LEVELS, NUMBERS = ["categorical"], [None, "binned", "kde", "categorical"]
COUNTS = [*NUMBERS, "poisson", "multinomial", "complement", "bernoulli"]
WORDS = ["text", Text("bernoulli"), Text("complement", tfidf=True), Text("balanced", ngrams=2)]
TYPES = {
    "VARCHAR": (["'us'", "'US'", "'e'", "'é'", "'it''s'", "'7'", "'?'"], [None]),
    "VARCHAR COLLATE NOCASE": (["'us'", "'US'", "'Us'"], LEVELS),
    "TEXT": (["'café, e é'", "'cafe au lait'", "'US us é é'", "''", "'名前 e'"], WORDS),
    "ENUM('lo', 'Lo', 'hi')": (["'lo'", "'Lo'", "'hi'"], [None]),
    "BOOLEAN": (["true", "false"], [None, "bernoulli"]),
    "TINYINT": (["0", "1", "2", "5"], COUNTS),
    "HUGEINT": (["0", "3", "7", "12"], COUNTS),
    "FLOAT": (["0.1", "0.7", "-3.3", "1e-5", "'nan'"], NUMBERS),
    "DOUBLE": (["0.1", "7", "-2.5e-7", "1e16", "'inf'"], ["binned", "categorical"]),
    "DECIMAL(12, 8)": (["0", "1.5", "100", "0.00000001"], NUMBERS),
    "DATE": (["'2024-02-29'", "'2024-03-31'", "'1969-12-31'"], NUMBERS),
    "TIMESTAMP": (["'2024-01-01'", "'2024-03-31 02:30:00.5'", "'2024-07-01 23:00:00'"], NUMBERS),
    "TIMESTAMPTZ": (["'2024-01-01 00:00:00+00'", "'2024-07-01 23:30:00.25+02'"], NUMBERS),
    "TIME": (["'00:00:00'", "'12:30:00.5'"], LEVELS),
    "INTERVAL": (["'1 month'", "'2 days 3 hours'", "'1 year'", "'0.5 seconds'"], LEVELS),
    "UUID": ([f"'{digit * 8}-0000-4000-8000-000000000000'" for digit in "1af"], LEVELS),
    "BLOB": (["'a'", "'\\x00\\xFF'", "'it''s'"], LEVELS),
    "STRUCT(a FLOAT, b TEXT)": (["(0.1, 'e')", "(0.1, 'é')", "(2, NULL)"], LEVELS),
    "VARCHAR[]": (["['us', 'US']", "['é', NULL]", "[]", "['e', 'e']"], [None, "bernoulli"]),
    "TIMESTAMPTZ[]": (["['2024-01-01 00:00:00+00']", "['2024-07-01 09:00:00+09']"], [None]),
    "MAP(TEXT, DOUBLE)": (["MAP {'us': 2, 'US': 0.5}", "MAP {'e': 1}"], [None, "complement"]),
}
LABELS = {
    "VARCHAR": ["'us'", "'US'", "'é'", "'e'"],
    "INTEGER": ["-1", "2", "10"],
    "BOOLEAN": ["true", "false"],
    "TIMESTAMPTZ": ["'2024-01-01 00:00:00+00'", "'2024-07-01 12:00:00+00'"],
}
NAMES = ["class", "value", "n", "r", "k", "e", "é", 'a "b"', "a.b --c", "{{ x }}", "名前", "x\ny"]

SETTINGS = {
    "default_collation": "nocase.noaccent",
    "default_null_order": "nulls_first",
    "default_order": "desc",
    "integer_division": True,
    "TimeZone": "Pacific/Chatham",
    "preserve_insertion_order": False,
}


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


def make_tables(con, seed):
    """`train` and `new`, and the kinds to fit. Successive seeds go through all the types."""
    chance, types = random.Random(seed), list(TYPES)
    chosen = dict(zip(chance.sample(NAMES, 6), (types * 9)[6 * seed :], strict=False))
    label_type = list(LABELS)[seed % len(LABELS)]
    columns = {name: (type_, TYPES[type_][0]) for name, type_ in chosen.items()}
    declared = ", ".join(f"{quoted(name)} {type_}" for name, (type_, _) in columns.items())
    for table, size in (("train", 60), ("new", 8)):
        con.execute(f"CREATE TABLE {table} (id INTEGER, {declared}, y {label_type})")
        for number in range(size):
            label = number % len(LABELS[label_type])
            cells = [
                chance.choice(["NULL", *values, *[values[label % len(values)]] * 2])
                for _, values in columns.values()
            ]
            row = ", ".join([str(number), *cells, LABELS[label_type][label]])
            con.execute(f"INSERT INTO {table} VALUES ({row})")
    kinds = {name: chance.choice(TYPES[type_][1]) for name, type_ in chosen.items()}
    return {name: kind for name, kind in kinds.items() if kind}


def connect(**settings):
    con = duckdb.connect()
    for name, value in settings.items():
        con.execute(f"SET {name} = '{value}'")
    return con


def check_every_way(con, model, expected):
    same(matrix(model.predict_proba("new")), expected)
    same(explained(model.explain("new")), expected)
    for joined in (False, True):
        same(matrix(con.sql(model.to_sql("new", joined=joined, probabilities=True))), expected)
    rows = con.sql("SELECT * EXCLUDE (id, y) FROM new ORDER BY id ASC")
    singles = [
        model.predict_one(dict(zip(rows.columns, row, strict=True))) for row in rows.fetchall()
    ]
    same([list(each.probabilities.values()) for each in singles], expected)
    check_macros(con, expected)


def check_macros(con, expected):
    same(matrix(con.sql("FROM nb_m.predict_proba('new')")), expected)
    same(explained(con.sql("FROM nb_m.explain('new', detail := true)")), expected)
    chosen = con.sql("SELECT probability, prediction FROM nb_m.predict('new')").fetchall()
    same([p for p, _ in chosen], expected.max(axis=1))
    scores = con.sql("SELECT top_classes[1].class FROM nb_m.predict_scores('new')").fetchall()
    scalars = con.sql(
        "SELECT nb_m.classify(t), nb_m.probability(t, y) FROM new AS t ORDER BY id ASC"
    ).fetchall()
    assert [label for _, label in chosen] == [s for (s,) in scores] == [c for c, _ in scalars]
    [(log_loss,)] = con.sql("SELECT log_loss FROM nb_m.evaluate('new')").fetchall()
    same(log_loss, -np.log(np.maximum([p for _, p in scalars], 2.220446049250313e-16)).mean(), 1e-7)


@pytest.mark.parametrize("method", ["classic", "auto"])
@pytest.mark.parametrize("seed", range(7))
def test_one_answer(tmp_path, seed, method):
    with connect(TimeZone="UTC") as usual, connect(**SETTINGS) as odd, connect(**SETTINGS) as copy:
        kinds, *_ = (make_tables(con, seed) for con in (usual, odd, copy))
        options = {"method": method, "kinds": kinds, "exclude": ["id"]}
        model, other = (nbsql.fit(con, "m", "train", "y", **options) for con in (usual, odd))
        expected = matrix(model.predict_proba("new"))
        assert np.ptp(expected, axis=0).max() > 0.01
        check_every_way(*((usual, model) if seed % 2 else (odd, other)), expected)
        same(matrix(other.predict_proba("new")), expected)
        same(matrix(other.update("new").forget("new").predict_proba("new")), expected)

        model.export(tmp_path / "m.sql")
        copy.execute((tmp_path / "m.sql").read_text(encoding="utf-8"))
        check_macros(copy, expected)
        model.export(tmp_path / "m.nbsql")
        imported = nbsql.import_model(copy, tmp_path / "m.nbsql", replace=True)
        same(matrix(imported.predict_proba("new")), expected)


@pytest.mark.parametrize("seed", range(4))
def test_settings_change_no_fold(seed):
    with connect() as usual, connect(**SETTINGS) as odd:
        kinds, _ = (make_tables(con, seed) for con in (usual, odd))
        first, second = (
            nbsql.cross_validate(con, "train", "y", method="classic", kinds=kinds, exclude="id")
            for con in (usual, odd)
        )
    assert first.mean == pytest.approx(second.mean)


@pytest.mark.parametrize("kind", ["categorical", "text"])
def test_rows_and_drawn_folds_keep_their_order_on_several_threads(kind):
    table = "CREATE TABLE t AS SELECT i, 'w' || i % 7 AS x, i % 7 < 3 OR i % 5 = 0 AS y FROM range(400000) t(i) ORDER BY i"  # noqa: E501
    options, losses = {"method": "classic", "kinds": {"x": kind}, "exclude": "i"}, []
    for keeps_order in (True, False):
        with connect(threads=4) as con:
            con.execute(f"{table}; SET preserve_insertion_order = {keeps_order}")
            model = nbsql.fit(con, "m", "t", "y", **options)
            for relation in (model.predict("t"), con.sql("FROM nb_m.predict('t')")):
                assert np.array_equal(relation.select("i").fetchnumpy()["i"], np.arange(400_000))
            folds = nbsql.cross_validate(con, "t", "y", folds=2, **options).folds
            assert [fold.rows for fold in folds] == pytest.approx([200_000] * 2, rel=0.01)
            losses.append([fold.log_loss for fold in folds])
    same(*losses, tolerance=1e-11)
