import json
import random
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import duckdb
import pytest

import nbsql
from nbsql.portable import from_bytes, import_model, to_bytes

EXAMPLES = Path(__file__).parents[2] / "examples"
CUSTOMERS = EXAMPLES / "customers.csv"
STATISTICS = ("classes", "counts", "moments", "idf", "history", "features", "left_out")
HOSTILE = "x'\"\\); DROP TABLE precious; --\r\n{{ 1 }}"

EVERY_KIND = """
    SELECT i % 3 AS y, 'l' || i % 5 AS level, sin(i) / 3 + i % 3 AS x, cos(i) + i % 3 AS dense,
        i % 7 AS binned, i % 4 AS events, ['a' || i % 3, 'b' || i % 11] AS tags,
        'word' || i % 3 || ' and other' || i % 13 AS words, 0.1 + i % 2 AS w
    FROM range(90) AS t(i)
"""
KINDS = {"dense": "kde", "binned": "binned", "events": "poisson", "words": nbsql.Text(tfidf=True)}


@pytest.fixture
def other():
    with duckdb.connect() as connection:
        yield connection


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    path = tmp_path_factory.mktemp("exported") / "churn.nbsql"
    with duckdb.connect() as con:
        nbsql.fit(con, "churn", CUSTOMERS, "churned", method="classic").export(path)
    return path


@pytest.fixture(params=["model.nbsql", "model.sql"])
def move(request, tmp_path, other):
    def moved(model):
        path = tmp_path / request.param
        model.export(path)
        if path.suffix != ".sql":
            return import_model(other, path)
        other.execute(path.read_bytes().decode())
        return nbsql.load(other, model.name)

    return moved


def contents(model):
    query, schema = 'FROM "{}"."nb_{}".{} ORDER BY ALL', model.name.replace('"', '""')
    [(database,)] = model.con.sql("SELECT current_database()").fetchall()
    return [model.con.sql(query.format(database, schema, t)).fetchall() for t in STATISTICS]


def probabilities(model, source):
    rows = model.predict_proba(source).select("map_values(probabilities)").fetchall()
    return [p for (row,) in rows for p in row]


def catalog(con):
    return con.sql("""
        SELECT schema_name, table_name FROM duckdb_tables()
        UNION ALL SELECT schema_name, function_name FROM duckdb_functions() WHERE NOT internal
        UNION ALL SELECT schema_name, '' FROM duckdb_schemas() ORDER BY ALL
    """).fetchall()


def altered(original, path, manifest=None, table=None, query=None):
    """A copy with valid checksums, as someone would craft it."""
    with ZipFile(original) as source, ZipFile(path, "w") as copy:
        for member in source.namelist():
            data = source.read(member)
            if member == "model.json" and manifest:
                manifest(decoded := json.loads(data))
                data = json.dumps(decoded)
            if member == f"{table}.parquet":
                with duckdb.connect() as con:
                    con.read_parquet(source.extract(member, path.parent)).to_table("t")
                    con.sql(query).write_parquet(str(path.parent / "new.parquet"))
                data = (path.parent / "new.parquet").read_bytes()
            copy.writestr(member, data)
    return path


@pytest.mark.parametrize("method", ["classic", "auto"])
def test_every_kind_arrives_exactly_and_can_learn_on(con, other, move, method):
    model = nbsql.fit(con, "m", EVERY_KIND, "y", kinds=KINDS, weight="w", method=method)
    model.update(EVERY_KIND + " LIMIT 7", batch="first")
    copy = move(model)
    assert contents(copy) == contents(model)
    assert copy.record.plan == model.record.plan
    expected = probabilities(model, EVERY_KIND)
    assert probabilities(copy, EVERY_KIND) == pytest.approx(expected, abs=1e-12)
    other.execute(f"CREATE TABLE rows AS {EVERY_KIND}")
    by_macro = other.sql("SELECT unnest(map_values(probabilities)) FROM nb_m.predict_proba('rows')")
    assert [p for (p,) in by_macro.fetchall()] == pytest.approx(expected, abs=1e-12)
    copy.update("rows", batch="first").update("rows", batch="second")
    assert copy.record.rows == 90 + 7 + 90


@pytest.mark.parametrize(
    "label",
    [
        "i % 2 = 0",
        "(i % 2)::HUGEINT + 170141183460469231731687303715884105000",
        "(i % 2 / 3)::FLOAT",
        "i % 2 / 3",
        "(i % 2 / 4)::DECIMAL(9, 2)",
        "DATE '2020-02-28' + (i % 2)::INTEGER",
        "['2020-01-01 00:00:00.123456789', '2020-01-01'][i % 2 + 1]::TIMESTAMP_NS",
        "['12:00', '13:00'][i % 2 + 1]::TIME",
        "md5((i % 2)::VARCHAR)::UUID",
        "['it''s', 'NULL'][i % 2 + 1]::ENUM('NULL', 'it''s')",
    ],
)
def test_labels_keep_their_type(con, move, label):
    rows = f"SELECT {label} AS y, i % 2 AS x FROM range(6) AS t(i)"
    model = nbsql.fit(con, "m", rows, "y", method="classic")
    ours, theirs = model.predict(rows), move(model).predict(rows)
    assert list(map(str, theirs.types)) == list(map(str, ours.types))
    assert theirs.select("y = prediction").fetchall() == [(True,)] * 6


def test_names_and_values_stay_text(con, other, move):
    values = [HOSTILE, "NULL", "", " a ", "nul\0", "नमस्ते", "[1, 2]", "\\"]
    quoted = HOSTILE.replace('"', '""')
    con.execute(f'CREATE TABLE t AS SELECT unnest($1) AS "{quoted}", unnest($1) AS y', [values])
    other.execute("CREATE TABLE precious AS SELECT 1")
    model = nbsql.fit(con, HOSTILE, "t", "y", kinds={HOSTILE: "categorical"}, method="classic")
    copy = move(model)
    assert contents(copy) == contents(model)
    assert copy.predict_one({HOSTILE: HOSTILE}).label == HOSTILE
    assert other.sql("FROM precious").fetchall() == [(1,)]


def test_a_model_too_large_to_inline(con, other, move):
    rows = "SELECT i % 2 AS y, 'level ' || i AS x FROM range(20000) AS t(i)"
    model = nbsql.fit(con, "m", rows, "y", kinds={"x": "categorical"}, method="classic")
    move(model)
    assert other.sql("SELECT nb_m.classify({'x': 'level 7'})").fetchall() == [(1,)]


@pytest.mark.parametrize("database", ["shop", "nb_churn"])
def test_the_script_runs_in_any_database_and_leaves_the_session_alone(
    con, other, exported, tmp_path, database
):
    model = import_model(con, exported)
    before = catalog(con)
    model.export(tmp_path / "m.sql")
    assert catalog(con) == before
    other.execute(f"ATTACH ':memory:' AS {database}; USE {database}; CREATE TABLE counts (x INT)")
    other.execute((tmp_path / "m.sql").read_text())
    place = (
        "SELECT current_database(), current_schema(), count(*) FROM duckdb_tables() WHERE temporary"
    )
    assert other.sql(place).fetchall() == [(database, "main", 0)]
    assert contents(nbsql.load(other, "churn")) == contents(model)


def test_the_script_replaces_nothing(con, exported, tmp_path):
    model = import_model(con, exported)
    model.export(tmp_path / "m.sql")
    before = contents(model.update(CUSTOMERS))
    with pytest.raises(duckdb.Error, match="Drop that first"):
        con.execute((tmp_path / "m.sql").read_text())
    con.execute("ROLLBACK")
    assert contents(model) == before


def test_nothing_is_replaced_unasked(con, exported, tmp_path):
    model = import_model(con, exported).update(CUSTOMERS)
    with pytest.raises(nbsql.ModelExistsError):
        import_model(con, exported)
    assert import_model(con, exported, "second").record.rows == 600
    with pytest.raises(nbsql.OutputError, match="overwrite"):
        model.export(exported)
    assert import_model(con, exported, replace=True).record.rows == 600
    assert nbsql.models(con) == ["churn", "second"]


def test_bytes(con, other, exported):
    model = import_model(con, exported)
    assert contents(from_bytes(other, to_bytes(model))) == contents(model)


def test_scripts_and_absent_files_are_not_imported(con, tmp_path):
    (tmp_path / "m.SQL").write_text("CREATE TABLE ran AS SELECT 1")
    with pytest.raises(nbsql.SourceError, match="never runs"):
        import_model(con, tmp_path / "m.SQL")
    with pytest.raises(nbsql.SourceError, match=r"absent\.nbsql"):
        import_model(con, tmp_path / "absent.nbsql")


def test_damage_is_refused_or_harmless(con, exported, tmp_path):
    whole, draw, path = exported.read_bytes(), random.Random(0), tmp_path / "bad.nbsql"
    expected = contents(import_model(con, exported))
    copies = [b"", b"label,text\n", whole[:-30], whole[100:]]
    for at in draw.sample(range(len(whole)), 30):
        copies.append(whole[:at] + bytes([whole[at] ^ 0x55]) + whole[at + 1 :])
    for copy in copies:
        path.write_bytes(copy)
        try:
            import_model(con, path, replace=True)
        except nbsql.ModelError as error:
            assert "bad.nbsql is damaged" in str(error)
    assert contents(nbsql.load(con, "churn")) == expected


def setting(**changes):
    def change(manifest):
        manifest["model"]["settings"] = json.dumps(
            json.loads(manifest["model"]["settings"]) | changes
        )

    return change


def feature(**changes):
    return lambda manifest: manifest["features"][0].update(changes)


@pytest.mark.parametrize(
    "change",
    [
        {"manifest": lambda m: m["model"].update(target_type="INT); DROP TABLE precious; --")},
        {"manifest": lambda m: m["model"].update(method=HOSTILE)},
        {"manifest": lambda m: m["history"][0].update(at=HOSTILE)},
        {"manifest": lambda m: m["history"][0].update(rows=HOSTILE)},
        {"manifest": lambda m: m.update(name=[1])},
        {"manifest": lambda m: m.pop("features")},
        {"manifest": setting(alpha=HOSTILE)},
        {"manifest": setting(smoothing_k=HOSTILE)},
        {"manifest": setting(priors={"yes": HOSTILE, "no": 1})},
        {"manifest": feature(weight=HOSTILE)},
        {"manifest": feature(kind=HOSTILE)},
        {"manifest": feature(columns=[])},
        {"manifest": feature(settings=json.dumps({"shrinkage": HOSTILE}))},
        {"table": "counts", "query": "SELECT * REPLACE (-n AS n) FROM t"},
        {"table": "counts", "query": "SELECT * REPLACE ('1); --' AS n) FROM t"},
        {"table": "counts", "query": "SELECT * REPLACE ('maybe' AS class) FROM t"},
        {"table": "counts", "query": "SELECT * EXCLUDE (n) FROM t"},
        {"table": "moments", "query": "SELECT * REPLACE ('nan'::DOUBLE AS mean) FROM t"},
        {"table": "classes", "query": "FROM t UNION ALL FROM t"},
    ],
)
def test_a_crafted_file_is_refused_and_the_transaction_lives(con, exported, tmp_path, change):
    path = altered(exported, tmp_path / "bad.nbsql", **change)
    con.execute("BEGIN; CREATE TABLE precious AS SELECT 1")
    with pytest.raises(nbsql.ModelError, match=r"bad\.nbsql is damaged"):
        import_model(con, path)
    con.execute("COMMIT")
    assert con.sql("SELECT table_name FROM duckdb_tables()").fetchall() == [("precious",)]


def test_a_column_type_never_reaches_sql(con, exported, tmp_path):
    path = altered(exported, tmp_path / "m.nbsql", feature(types=["VARCHAR); DROP TABLE t; --"]))
    import_model(con, path)
    macros = "SELECT bool_or(contains(macro_definition, 'DROP TABLE')) FROM duckdb_functions()"
    assert con.sql(macros).fetchall() == [(False,)]


def test_a_newer_format_is_refused_by_name(con, exported, tmp_path):
    path = altered(exported, tmp_path / "new.nbsql", lambda m: m.update(format_version=99))
    with pytest.raises(nbsql.ModelError, match=r"new\.nbsql has format version 99.*Upgrade"):
        import_model(con, path)
    assert nbsql.models(con) == []


@pytest.mark.parametrize("member", ["model.json", "counts.parquet"])
def test_an_archive_that_unpacks_without_bound_is_refused(con, exported, tmp_path, member):
    with ZipFile(exported) as source, ZipFile(tmp_path / "big.nbsql", "w", ZIP_DEFLATED) as copy:
        for name in source.namelist():
            copy.writestr(name, b" " * (300 << 20) if name == member else source.read(name))
    with pytest.raises(nbsql.NbsqlError, match="more than the limit"):
        import_model(con, tmp_path / "big.nbsql")


def test_a_table_that_unpacks_without_bound_is_refused(con, exported, tmp_path):
    query = "SELECT t.* REPLACE (repeat('x', 100000) AS value) FROM t, range(400)"
    path = altered(exported, tmp_path / "big.nbsql", table="counts", query=query)
    with pytest.raises(nbsql.NbsqlError, match="more than the limit"):
        import_model(con, path)
