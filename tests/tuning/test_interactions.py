"""Rules and the covariance: what they learn, and the limits that keep them readable."""

import re
from collections import Counter

import numpy as np
import pytest

from tests.helpers import counts, rows
from tests.tuning.tables import auto, kinds, parity, plan_of


def test_it_learns_columns_that_only_matter_together(con):
    model = auto(con, parity(600, 0))
    assert plan_of(model).method == "auto"
    assert model.evaluate(parity(600, 1)).accuracy > 0.93


def test_without_interactions_each_feature_reads_one_column(con):
    model = auto(con, parity(600, 0), interactions=False)
    assert {len(feature.columns) for feature in plan_of(model).features} == {1}


def test_the_covariance_finds_a_narrow_oblique_gap(con):
    def table(seed):
        random = np.random.default_rng(seed)
        y, a = random.random(400) < 0.5, random.normal(0, 20, 400)
        return rows(a=a, b=a + y + random.normal(0, 0.1, 400) + 2 * y, y=y)

    model = auto(con, table(0))
    assert "covariance" in kinds(model).values()
    assert model.evaluate(table(1)).accuracy > 0.97


@pytest.mark.parametrize("copies", [1, 3])
def test_rules_are_short_and_stand_on_ten_rows(con, copies):
    random = np.random.default_rng(0)
    x, level = random.normal(size=(6, 1500)), random.zipf(1.5, 1500) % 200
    y = (x[0] * x[1] > 0) ^ (level % 2 == 0) ^ (x[2] > 1)
    numbers = {f"x{i}": np.where(random.random(1500) < 0.1, np.nan, v) for i, v in enumerate(x)}
    names = [None if each == 3 else f"l{each}" for each in level]
    model = auto(con, rows(**numbers, level=names, w=[copies] * 1500, y=y), weight="w")
    trees = [f for f in plan_of(model).features if f.kind.name == "rules"]
    assert [f.name for f in trees] == [f"rules {n + 1}" for n in range(len(trees))]
    assert all(f.weight > 0 for f in trees)
    leaves, sizes = Counter(), Counter(names)
    for (feature, rule, _), n in counts(con).items():
        if feature.startswith("rules"):
            leaves[feature, rule] += n / copies
    assert len(leaves) == sum(len(list(f.kind.tree.paths())) for f in trees) > 20
    assert min(leaves.values()) >= 10
    for _, rule in leaves:
        assert len(set(re.findall(r"x\d|level", rule))) <= 4
        assert all(sizes[each] >= 10 for each in re.findall(r"'(l\d+)'", rule))
        assert not re.search(r"\.\d{5}", rule)


def test_a_large_table_of_independent_columns_gets_no_interactions(con):
    columns = ", ".join(
        f"(hash(range, {i}) % 1000 + hash(range, {i}, 1) % 1000) / 1000 + 0.2 * y AS x{i}"
        for i in range(4)
    )
    model = auto(con, f"SELECT range % 3 AS y, {columns} FROM range(1000000)")
    assert set(kinds(model).values()) <= {"binned", "gaussian"}
