"""Quantile edges are short numbers that keep the bins even."""

import numpy as np
import pytest

from nbsql.tuning.bins import Quantiles


def edges(values, bins, is_time=False):
    values = np.array(values, dtype=float)
    return Quantiles(values, np.ones(len(values)), is_time).edges(bins).tolist()


def test_few_values_get_a_bin_each():
    assert edges([0, 0, 1, 2, 8, 114, np.nan], 8) == [0, 1, 5, 100]
    assert edges([0.1, 0.2, 0.31], 8) == [0.1, 0.3]
    assert edges([7, 7], 8) == edges([np.nan], 8) == []


def test_times_are_cut_at_midnight_where_they_can_be():
    assert edges([80_000, 200_000, 203_000], 8, is_time=True) == [172_800, 201_600]


@pytest.mark.parametrize("scale", [1e-9, 1, 1e12])
def test_bins_are_even_and_edges_short(scale):
    values = np.random.default_rng(0).normal(0, scale, 10_000)
    found = edges(values, 20)
    assert all(float(f"{edge:.2g}") == edge for edge in found)
    assert np.abs(np.bincount(np.searchsorted(found, values)) - 500).max() <= 250


def test_the_largest_doubles_are_cut_like_any():
    low, high = edges([-1.7e308, 1, 1.7e308], 8)
    assert -1.7e308 <= low < 1 <= high < 1.7e308
