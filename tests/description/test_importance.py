"""Importance and information, against scikit-learn and planted answers."""

import shutil

import duckdb
import numpy as np
import pyarrow as pa
import pytest

import nbsql
from nbsql.kinds import Covariance
from tests.conftest import ROOT
from tests.helpers import EVERY_KIND, fit, mixed, rows


def figures(model, name="importance", **options):
    return dict(model.importance(**options).select(f"feature, {name}").fetchall())


def test_information_is_mutual_information_less_chance(con):
    metrics = pytest.importorskip("sklearn.metrics")
    random = np.random.default_rng(0)
    y = random.integers(3, size=3000)
    x = (y + random.integers(3, size=3000)).astype(str)
    entropy = metrics.mutual_info_score(y, y)
    expected = (metrics.mutual_info_score(x, y) - (9 - 5 - 3 + 1) / 2 / 3000) / entropy
    [row] = fit(con, pa.table({"x": x, "y": y}), kinds={"x": "categorical"}).importance().fetchall()
    assert row == ("x", "categorical", 1, pytest.approx(expected), pytest.approx(expected))


def test_one_row_for_each_column_and_details_add_up(con):
    model = fit(con, mixed(300), kinds=EVERY_KIND)
    columns, features = figures(model), figures(model, detail=True)
    assert set(columns) == set(EVERY_KIND)
    assert "multinomial counts" in features
    assert list(columns.values()) == sorted(columns.values(), reverse=True)
    assert sum(columns.values()) == pytest.approx(sum(features.values()))


@pytest.mark.parametrize("seed", range(4))
def test_both_columns_of_an_xor_lead(con, seed):
    random = np.random.default_rng(seed)
    a, b = random.normal(size=(2, 2000)) if seed % 2 else random.random((2, 2000)) < 0.5
    y = (a > 0) ^ (b > 0)
    table = pa.table({"weak": y / 2 + random.normal(size=2000), "a": a, "b": b, "y": y})
    model = nbsql.fit(con, "m", table, "y")
    assert list(figures(model))[2] == "weak"
    assert figures(model, "information")["a"] < 0.01


@pytest.mark.parametrize("method", ["auto", "classic"])
def test_a_nearly_constant_column_has_no_information(con, method):
    table = """SELECT i % 20 = 0 AS y, (i % 160 = 1)::INT AS rare, y::INT + sin(i) AS x
               FROM range(8000) AS t(i)"""
    assert figures(nbsql.fit(con, "m", table, "y", method=method), "information")["rare"] < 0.01


def test_a_column_that_only_cancels_noise_gets_its_part_of_a_covariance(con):
    random = np.random.default_rng(0)
    y, noise, idle, small = random.integers(2, size=2000), *random.normal(size=(3, 2000))
    table = pa.table({"signal": y + 2 * noise + small / 4, "noise": noise, "idle": idle, "y": y})
    model = nbsql.fit(con, "m", table, "y")
    assert any(isinstance(each.kind, Covariance) for each in model.record.plan.features)
    found = figures(model)
    assert min(found["signal"], found["noise"]) > 10 * found["idle"]


def test_it_follows_updates(con):
    model = fit(con, rows(a="pq" * 10, b="uuvv" * 5, y="01" * 10))
    assert list(figures(model)) == ["a", "b"]
    model.update(rows(a="ppqq" * 100, b="uv" * 200, y="01" * 200))
    assert list(figures(model)) == ["b", "a"]


def test_the_scale_of_small_weights_changes_nothing(con):
    table = "SELECT i % 5 > 1 AS x, i % 5 > 2 AS y, {} AS w FROM range(200) AS t(i)"
    whole, scaled = (figures(fit(con, table.format(w), weight="w")) for w in (1, 0.005))
    assert scaled == pytest.approx(whole)


def test_words_seen_once_or_everywhere_tell_nothing(con):
    model = fit(con, rows(x=[f"the w{n}" for n in range(40)], y="ab" * 20), kinds={"x": "text"})
    assert figures(model) == pytest.approx({"x": 0})
    assert model.importance(True).filter("value = 'the'").fetchall() == [("x", "the", 40, 0)]


@pytest.mark.parametrize("method", ["auto", "classic"])
@pytest.mark.parametrize(("topical", "strongest"), [(0, "x"), (0.2, "words")])
def test_a_text_is_ranked_fairly_beside_a_number(con, method, topical, strongest):
    random = np.random.default_rng(0)
    y = random.integers(2, size=2000)
    words = random.zipf(1.3, (2000, 15)) % 5000 + 50 * y[:, None] * (
        random.random((2000, 15)) < topical
    )
    texts = [" ".join(f"w{word}" for word in row) for row in words]
    table = pa.table({"words": texts, "x": y + random.normal(size=2000), "y": y})
    assert next(iter(figures(nbsql.fit(con, "m", table, "y", method=method)))) == strongest


def test_joints_count_towards_their_columns(tmp_path):
    copy = shutil.copy(ROOT / "tests/fixtures/format-1/models.duckdb", tmp_path)
    with duckdb.connect(copy) as con:
        model = nbsql.load(con, "auto")
        columns, joints = figures(model), model.importance(detail=True).filter("kind = 'joint'")
        assert set(columns) == {column.name for column in model.record.plan.columns}
        assert joints.sum("importance").fetchall()[0][0] > 0
        assert sum(columns.values()) == pytest.approx(sum(figures(model, detail=True).values()))


def test_month_matters_to_the_bank(con, shared):
    model = nbsql.fit(con, "m", shared / "data/bank_marketing.train.parquet", "y")
    assert "month" in list(figures(model))[:3]


def test_lending_clubs_nearly_constant_columns(con, shared):
    model = fit(con, shared / "data/lending_club.train.parquet", "Class")
    found = figures(model, "information")
    assert max(found["acc_now_delinq"], found["delinq_amnt"]) < 0.01
