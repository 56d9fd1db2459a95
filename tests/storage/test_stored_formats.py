"""Models stored by earlier releases open, score and update as they did.

Never make these files again. For a new format, add a folder beside them.
"""

import json
import shutil
from pathlib import Path

import duckdb
import pytest
from numpy.testing import assert_allclose

import nbsql
from nbsql.storage.writing import TABLES
from tests.helpers import explained, same

FORMATS = sorted((Path(__file__).parents[1] / "fixtures").glob("format-*"))
MODELS = ["every_kind", "auto", "many_classes"]


def probabilities(relation):
    return [each for (each,) in relation.select("map_values(probabilities)").fetchall()]


@pytest.fixture(params=FORMATS, ids=lambda folder: folder.name)
def folder(request):
    return request.param


@pytest.fixture
def stored(folder, tmp_path):
    with duckdb.connect(shutil.copy(folder / "models.duckdb", tmp_path)) as con:
        yield con


@pytest.mark.parametrize("name", MODELS)
def test_a_stored_model_scores_and_updates_the_same(folder, stored, name):
    expected = json.loads((folder / "probabilities.json").read_text())[name]
    rows = f"{name}_rows"
    model = nbsql.load(stored, name)
    macro = stored.sql(f"FROM nb_{name}.predict_proba('{rows}')")
    for relation in (macro, model.predict_proba(rows)):
        assert_allclose(probabilities(relation), expected, rtol=0, atol=1e-9)
    model.update(rows).forget(rows)
    assert_allclose(probabilities(model.predict_proba(rows)), expected, rtol=0, atol=1e-9)


def test_an_exported_model_scores_the_same(folder, stored):
    expected = json.loads((folder / "probabilities.json").read_text())["every_kind"]
    model = nbsql.import_model(stored, folder / "every_kind.nbsql", "imported")
    assert_allclose(probabilities(model.predict_proba("every_kind_rows")), expected, atol=1e-9)


@pytest.mark.parametrize("name", MODELS)
def test_a_stored_model_opens_whole_when_read_only(folder, tmp_path, name):
    expected = json.loads((folder / "probabilities.json").read_text())[name]
    path = shutil.copy(folder / "models.duckdb", tmp_path)
    with duckdb.connect(path, read_only=True) as con, duckdb.connect() as other:
        model, rows = nbsql.load(con, name), f"{name}_rows"
        same(probabilities(model.predict_proba(rows)), expected)
        same(explained(model.explain(rows)), expected)
        [first] = con.table(rows).limit(1).to_arrow_table().to_pylist(maps_as_pydicts="strict")
        first = {column.name: first[column.name] for column in model.record.plan.columns}
        for _ in range(2):
            same(list(model.predict_one(first).probabilities.values()), expected[0])
        assert model.describe().rows == model.record.rows > 0

        model.export(tmp_path / "m.sql")
        other.execute((tmp_path / "m.sql").read_text(encoding="utf-8"))
        other.from_arrow(con.table(rows).to_arrow_table()).create(rows)
        same(probabilities(other.sql(f"FROM nb_{name}.predict_proba('{rows}')")), expected)


@pytest.mark.parametrize("name", MODELS)
def test_the_next_write_migrates(folder, stored, name):
    expected = json.loads((folder / "probabilities.json").read_text())[name]
    rows = f"{name}_rows"
    nbsql.load(stored, name).update(rows).forget(rows)
    assert stored.sql(f"SELECT format_version FROM nb_{name}.model").fetchall() == [(2,)]
    tables = stored.sql(f"SELECT table_name FROM duckdb_tables() WHERE schema_name = 'nb_{name}'")
    assert {table for (table,) in tables.fetchall()} == set(TABLES)
    same(probabilities(stored.sql(f"FROM nb_{name}.predict_proba('{rows}')")), expected)
    scalar = stored.sql(f"SELECT nb_{name}.classify(r) FROM {rows} AS r").fetchall()
    chosen = stored.sql(f"SELECT prediction FROM nb_{name}.predict('{rows}')").fetchall()
    assert sorted(scalar) == sorted(chosen)


@pytest.mark.parametrize("export", ["older_rules.nbsql", "older_rules.sql"])
def test_format_1_keeps_the_rules_that_it_was_fitted_under(con, export):
    """Fitted in Kolkata, with a class in which a number is constant, and full-width words."""
    answers = json.loads((FORMATS[0] / "older_rules.json").read_text(encoding="utf-8"))
    con.execute(f"SET TimeZone = 'America/Lima'; CREATE TABLE t AS {answers['rows']}")
    if export.endswith(".sql"):
        con.execute((FORMATS[0] / export).read_text(encoding="utf-8"))
    else:
        nbsql.import_model(con, FORMATS[0] / export)
    model = nbsql.load(con, "older_rules")
    same(probabilities(model.predict_proba("t")), answers["probabilities"])
    same(probabilities(model.update("t").forget("t").predict_proba("t")), answers["probabilities"])


def test_migration_spares_a_users_table_of_the_same_name(tmp_path):
    with duckdb.connect(shutil.copy(FORMATS[0] / "models.duckdb", tmp_path)) as con:
        con.execute("CREATE TABLE nb_auto.gaussians AS SELECT 1 AS mine")
        with pytest.raises(nbsql.ModelExistsError, match="gaussians"):
            nbsql.load(con, "auto").update("auto_rows")
        nbsql.drop(con, "auto")
        assert con.sql("FROM nb_auto.gaussians").fetchall() == [(1,)]
