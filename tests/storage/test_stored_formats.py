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
