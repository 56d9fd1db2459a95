"""A large table is drawn from without grouping all of its rows, and the draw is the same."""

import pytest

from nbsql.tuning import drawing
from tests.tuning.tables import auto, plan_of


@pytest.mark.parametrize(
    "key",
    ["i", "i // 2", "i // 50", "greatest(i, 10000)", "i * sign(i % 97)"],
    ids=["distinct", "twice", "many copies", "one row is a quarter", "a rare class is one row"],
)
def test_copies_are_drawn_like_weights(con, monkeypatch, key):
    monkeypatch.setattr(drawing, "_MOST_ROWS", 500)
    copies = f"""
        SELECT k * 0.61803 % 1 AS x, if(k = 0, 2, (x > hash(k) % 100 / 100)::INT) AS y
        FROM (SELECT {key} AS k FROM range(1, 40000) AS t(i))
    """
    weights = f"SELECT *, count(*) AS w FROM ({copies}) GROUP BY ALL"
    first, second = plan_of(auto(con, copies)), plan_of(auto(con, weights, weight="w"))
    assert first.features == second.features
    assert first.estimated_accuracy == second.estimated_accuracy
