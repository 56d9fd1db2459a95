"""The bandwidths of kernel densities."""

import numpy as np
import pytest

from tests.helpers import fit, rows


def nrd0(x):
    low, high = np.quantile(x, [0.25, 0.75])
    return 0.9 * min(x.std(ddof=1), (high - low) / 1.34) * len(x) ** -0.2


@pytest.mark.parametrize("weighted", [False, True])
def test_each_column_and_class_has_r_s_bandwidth(con, weighted):
    random, size = np.random.default_rng(0), 30
    columns = {f"x{n}": random.lognormal(n, 0.1 * (n + 1), size) for n in range(10)}
    y = np.resize(["a", "b"], size)
    copies = random.integers(1, 4, size) if weighted else np.ones(size, int)
    model = fit(
        con,
        rows(**columns, y=y, w=copies),
        features=list(columns),
        kinds=dict.fromkeys(columns, "kde"),
        weight="w" if weighted else None,
    )
    assert {f.name: dict(f.kind.class_bandwidths) for f in model.record.plan.features} == {
        name: {c: pytest.approx(nrd0(x[y == c].repeat(copies[y == c])), rel=1e-9) for c in "ab"}
        for name, x in columns.items()
    }
