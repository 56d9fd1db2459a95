"""Scripts for PostgreSQL and SQLite, run there. The expected values are DuckDB's."""

import csv
import shutil
import sqlite3
import unicodedata
from pathlib import Path

import duckdb
import numpy as np
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

import nbsql
from nbsql import Binned, Text
from nbsql.cli import main
from nbsql.sql import identifier
from tests.engines import Postgres, Sqlite
from tests.helpers import EVERY_KIND, column, fit, mixed, rows, store

FAILURES = (RuntimeError, sqlite3.Error)


@pytest.fixture(params=["postgres", "sqlite"])
def engine(request, tmp_path):
    if request.param == "sqlite":
        return Sqlite(tmp_path / "shop.sqlite")
    return request.getfixturevalue("postgres")


@pytest.fixture
def script(tmp_path):
    def exported(model, engine, source="t"):
        path = tmp_path / "m.sql"
        model.export(path, dialect=engine.dialect, source=source, overwrite=True)
        return path.read_text(encoding="utf-8")

    return exported


@pytest.fixture
def agrees(con, script):
    def check(model, engine, source, *settings):
        relation = model.con.sql(source) if isinstance(source, str) else con.from_arrow(source)
        relation = relation.select("row_number() OVER () AS place, *")
        engine.load("t", relation)
        engine.run(script(model, engine))
        expected = model.predict_proba(relation)
        view = identifier(f"nb_{model.name}_probabilities")
        found = engine.rows(f"SELECT * FROM {view} ORDER BY place", *settings)
        theirs = [[row["probability"], *list(row.values())[-len(model.classes) :]] for row in found]
        ours = [
            [top, *(each.values() if each else [None] * len(model.classes))]
            for top, each in expected.select("probability, probabilities").fetchall()
        ]
        assert_allclose(np.array(theirs, float), np.array(ours, float), rtol=0, atol=1e-9)
        assert [row["prediction"] for row in found] == column(expected)

    return check


@pytest.mark.parametrize("options", [{}, {"alpha": 0}], ids=["smoothed", "unsmoothed"])
def test_every_kind(con, engine, agrees, options):
    kinds = {
        n: k
        for n, k in EVERY_KIND.items()
        if engine.dialect == "postgres" or not isinstance(k, Text)
    }
    if options:
        del kinds["tags"]
    model = fit(con, mixed(200), kinds=kinds, features=list(kinds), **options)
    agrees(model, engine, mixed(100, seed=1))


@pytest.mark.parametrize("format_", ["format-1", "format-2"])
@pytest.mark.parametrize("name", ["auto", "many_classes"])
def test_stored_models(engine, agrees, tmp_path, format_, name):
    path = shutil.copy(Path(__file__).parents[1] / "fixtures" / format_ / "models.duckdb", tmp_path)
    with duckdb.connect(path) as con:
        model = nbsql.load(con, name)
        if engine.dialect == "sqlite" and con.sql(f"FROM nb_{name}.features WHERE kind = 'text'"):
            with pytest.raises(nbsql.ModelError, match="no regular expressions"):
                agrees(model, engine, f"FROM {name}_rows")
        else:
            agrees(model, engine, f"FROM {name}_rows")


@pytest.mark.parametrize("name", ["titanic_passengers"])
def test_the_default_model_on_public_data(con, engine, agrees, shared, name):
    with (shared / "data/catalog.csv").open() as file:
        [target] = [row["target"] for row in csv.DictReader(file) if row["name"] == name]
    model = nbsql.fit(con, "m", f"{shared}/data/{name}.train.parquet", target)
    agrees(model, engine, f"FROM '{shared}/data/{name}.test.parquet'")


def test_rules_and_covariance_with_gaps_and_unknown_levels(con, engine, agrees):
    random = np.random.default_rng(0)
    a, b, level = (
        random.normal(size=1500),
        random.normal(size=1500),
        random.choice(list("pqrs"), 1500),
    )
    y = np.where(a * b > 0.3, "x", np.where((level < "r") ^ (a > 0), "y", "z"))
    model = nbsql.fit(con, "m", rows(a=a, b=b, level=level, y=y), "y")
    assert {"rules", "covariance"} <= set(column(con.table("nb_m.features"), "kind"))
    numbers = "unnest('[NULL, nan, inf, -1e308, 1e-320, 0, 0.7, -1.2]'::DOUBLE[])"
    levels = "unnest([NULL, 'p', ' S', 'new'])"
    agrees(model, engine, f"FROM {numbers} a(a), {numbers} b(b), {levels} l(level) ORDER BY ALL")


@pytest.mark.parametrize(
    "kind",
    ["gaussian", "kde", "poisson", "multinomial", Binned(edges=[0, 0.3], closed="left")],
    ids=str,
)
def test_extreme_numbers(con, engine, agrees, kind):
    train = rows(x=[0.0, 0, 0, 0.3, 2, 9], z=[1.0, 2, 3, 1, 2, 1], y="aaabbb")
    model = fit(con, train, kinds={"x": kind, "z": kind})
    xs = [None, np.nan, np.inf, -np.inf, 0, 5e-324, 1e-200, 0.3, 0.1 + 0.2, 1e3, 1e30, 1e200, 1e300]
    agrees(model, engine, rows(x=xs, z=[1.0] * len(xs)))


@pytest.mark.parametrize("others", [0, 100, 5_100])
def test_levels_however_they_are_spelt(con, engine, agrees, others):
    levels = [
        "Zürich",
        "МОСКВА",
        "Việt",
        "한국",
        "İzmir",
        "ΟΔΟΣ",
        "7",
        "1.50",
        "a b",
        "US",
        "us",
        "",
    ]
    levels += [
        "it's",
        'a "b"',
        "back\\slash",
        "two\r\nlines",
        "$$",
        ":x",
        "2024-01-02",
        "long" * 900,
    ]
    train = [*levels, *levels[::2], None, *(f"other {n}" for n in range(others))]
    labels = [["it's", 'a "b"', "A\\"][n * n % 7 % 3] for n in range(len(train))]
    name = 'the "city\'s" name'
    model = fit(
        con, rows(**{name: train, "y": labels}), name='o\'dd "m"', kinds={name: "categorical"}
    )
    changes = (
        str,
        str.upper,
        str.lower,
        " {}\u3000".format,
        lambda s: unicodedata.normalize("NFD", s),
    )
    cells = [change(level) for level in levels for change in changes]
    cells += [
        None,
        "new",
        "7.0",
        "７",
        "1.5",
        "70",
        "a\xa0b",
        "Us",
        "2024-01-02 00:00:00",
        "OTHER 5",
        "Viê\u0323t",
    ]
    agrees(model, engine, rows(**{name: cells}))


TYPED = """
SELECT i % 3 = 0 AS flag, i % 5 AS whole, (i % 4)::DOUBLE * 0.1 AS part,
    DATE '2024-01-01' + (i % 6)::INTEGER AS day,
    TIMESTAMP '1969-12-01 00:00:00.9996' + to_hours(i * 31) AS moment,
    moment AS month, moment AS weekday,
    moment::TIMESTAMPTZ AS hour, TIME '08:00:00' + to_minutes(i * 7) AS clock, i % 7 < 3 AS y
FROM range(90) AS t(i)"""


def test_types_under_any_settings(con, engine, agrees):
    kinds = dict.fromkeys(["flag", "whole", "part", "day"], "categorical")
    kinds |= {"moment": "gaussian", "clock": "binned"}
    kinds |= {part: Binned(edges=[1, 3, 6, 11], part=part) for part in ("month", "weekday", "hour")}
    settings = ["SET TimeZone = 'Asia/Kolkata'; SET DateStyle = 'German';"]
    agrees(fit(con, TYPED, kinds=kinds), engine, TYPED, *settings * (engine.dialect == "postgres"))


def test_numbers_in_text_columns(con, engine, agrees):
    model = fit(con, rows(x=[1.0, 2, 4, 7], y="aabb"))
    agrees(model, engine, rows(x=["1.5", " 3 ", "1e1", "N/A", "", "-inf", None]))
    engine.run("INSERT INTO t VALUES (9, '12 apples')")
    with pytest.raises(FAILURES, match="12 apples"):
        engine.rows("SELECT * FROM nb_m_predictions")


@pytest.mark.parametrize("y", ["i % 2 - 1", "i % 2 * 0.1::DOUBLE"])
def test_labels_and_a_model_that_learnt_nothing(con, engine, agrees, y):
    table = f"SELECT 1.5::DOUBLE AS x, {y} AS y FROM range(5) AS t(i)"
    agrees(fit(con, table, kinds={"x": "gaussian"}), engine, table)


def test_long_names_that_begin_alike(con, engine, agrees):
    start = "How likely are you to recommend us to a friend or someone "
    table = rows(**{start + "1": "ppq", start + "2": "qpq"}, y=[start * 2 + each for each in "aab"])
    agrees(fit(con, table), engine, table.drop_columns("y"))


def test_the_most_bins(con, engine, agrees):
    table = rows(x=np.arange(1000) / 7, y="aab" * 333 + "b")
    agrees(fit(con, table, kinds={"x": Binned(edges=np.arange(999) / 7)}), engine, table)


def test_more_features_than_one_join_holds(con, engine, agrees):
    random = np.random.default_rng(0)
    table = rows(y="ab" * 10, **{f"x{n}": random.integers(3, size=20) for n in range(130)})
    agrees(fit(con, table, kinds={f"x{n}": "binned" for n in range(130)}), engine, table)


TEXTS = [
    "Straße ÜBER Äpfel, don't_stop!", "ΟΔΟΣ οδος İSTANBUL ıI", "ПРИВЕТ, мир 42",
    "我爱北京天安门 ok 很好", "カタカナーひらがな", "กินข้าวกัน น้ำ", "हिन्दी भाषा",
    "مرحبا بالعالم", "Ｆｕｌｌ so\xadft cafe\u0301 ☺ €5", "한국어 THE end", "", None,
]  # fmt: skip


@pytest.fixture(scope="module")
def turkish(postgres):
    """A collation with ideas of its own about I."""
    postgres.run("CREATE DATABASE turkish TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'tr'")
    return Postgres(postgres.folder, "turkish")


def test_text_in_every_script_and_collation(con, postgres, turkish, agrees):
    kinds = [
        Text(),
        Text(ngrams=3, stop_words=["the", "über"], tfidf=True),
        Text(model="bernoulli", lowercase=False, fold=False),
        *(Text(model="balanced", terms=terms) for terms in ("words", "pairs", "characters")),
    ]
    kinds = {f"text{n}": kind for n, kind in enumerate(kinds)}
    model = fit(con, rows(y="abc" * 4, **dict.fromkeys(kinds, TEXTS)), kinds=kinds)
    texts = [*TEXTS, *(text.swapcase() + text[::-1] for text in TEXTS if text), "x" * 9000]
    for server in (postgres, turkish):
        agrees(model, server, rows(**dict.fromkeys(kinds, texts)))


def test_a_newer_script_replaces_the_model_whole_or_not_at_all(con, engine, script):
    if engine.dialect == "sqlite" and not shutil.which("sqlite3"):
        pytest.skip("needs the sqlite3 shell")
    table = con.table(store(con, "own", rows(x="ppq", y="aab", z="ccd", absent="ppq")))
    engine.load("t", table.select("x"))
    old, new = (script(fit(con, "own", y, features=["x"]), engine) for y in "yz")
    engine.run(old)
    engine.run("CREATE VIEW mine AS SELECT * FROM nb_m_predictions")
    before = engine.rows("SELECT * FROM mine")
    assert [list(row) for row in before] == [["x", "prediction", "probability"]] * 3
    broken = [script(fit(con, "own", features=["absent"]), engine)]
    broken += [
        new.replace(start, "oops " + start, 1)
        for start in ('DROP TABLE IF EXISTS "', 'INSERT INTO "nb_m_lo', "source.*")
    ]
    for each in broken:
        assert engine.shell(each).stderr
        assert engine.rows("SELECT * FROM mine") == before
    assert engine.shell(new).stderr == ""
    assert [row["prediction"] for row in engine.rows("SELECT * FROM mine")] == list("ccd")


def test_a_full_disk_leaves_the_earlier_model(con, script, tmp_path):
    if not shutil.which("sqlite3"):
        pytest.skip("needs the sqlite3 shell")
    shop = Sqlite(tmp_path / "shop.sqlite")
    shop.run("CREATE TABLE t AS SELECT 'p' AS x;" + script(fit(con, rows(x="pq", y="ab")), shop))
    before = shop.shell(".dump").stdout
    large = fit(con, rows(x=map(str, range(3000)), y="cd" * 1500), kinds={"x": "categorical"})
    assert "full" in shop.shell("PRAGMA max_page_count = 30;\n" + script(large, shop)).stderr
    assert shop.shell(".dump").stdout == before


def test_a_column_named_like_an_output_is_refused(con, engine, script):
    engine.load("t", con.sql("SELECT 'p' AS x, 1 AS prediction"))
    with pytest.raises(FAILURES, match=r"named like an output|more than once"):
        engine.run(script(fit(con, rows(x="pq", y="ab")), engine))


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("text", {"dialect": "sqlite", "source": "t"}, "no regular expressions"),
        (Text(pattern="[a-z]"), {"dialect": "postgres", "source": "t"}, "RE2"),
        ("categorical", {"dialect": "postgres", "source": "t"}, "NUL"),
        ("categorical", {"dialect": "oracle", "source": "t"}, "postgres"),
        ("categorical", {"dialect": "sqlite"}, "must name the table"),
        ("categorical", {"dialect": "sqlite", "source": "SELECT * FROM t"}, "must name the table"),
        ("categorical", {"source": "t"}, "needs a dialect"),
    ],
)
def test_refusals(con, tmp_path, kind, options, message):
    model = fit(con, rows(x=["p\0", "q"], y="ab"), kinds={"x": kind})
    with pytest.raises(nbsql.NbsqlError, match=message):
        model.export(tmp_path / "m.sql", **options)
    assert list(tmp_path.iterdir()) == []


def test_the_command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with duckdb.connect("models.duckdb") as con:
        fit(con, rows(x="ppq", y="aab"))
    line = "export m.sql --db models.duckdb --dialect sqlite --source main.t"
    assert CliRunner().invoke(main, line.split()).exit_code == 0
    shop = Sqlite("shop.sqlite")
    shop.run("CREATE TABLE t AS SELECT 'Q' AS x;" + Path("m.sql").read_text(encoding="utf-8"))
    [row] = shop.rows("SELECT * FROM nb_m_predictions")
    assert row == {"x": "Q", "prediction": "b", "probability": pytest.approx(4 / 7)}
