"""What R's e1071 and naivebayes answer on a small table: see tests/fixtures/r/answers.R."""

from pathlib import Path

import pandas as pd
import pytest

from tests.helpers import fit, matrix, proba, same

FOLDER = Path(__file__).parents[1] / "fixtures/r"
MIXED = {"soil": "categorical", "slope": "categorical", "height": "gaussian", "girth": "gaussian"}
COUNTS = ("nests", "knots", "burls")


@pytest.mark.parametrize(
    ("name", "kinds", "options", "tolerance"),
    [
        ("plain", MIXED, {"alpha": 0, "zero_probability": 0.001}, 1e-9),
        ("laplace", MIXED, {"alpha": 2}, 1e-9),
        ("poisson", dict.fromkeys(COUNTS, "poisson"), {"alpha": 0}, 1e-9),
        ("poisson_laplace", dict.fromkeys(COUNTS, "poisson"), {"alpha": 1}, 1e-9),
        ("multinomial", dict.fromkeys(COUNTS, "multinomial"), {"alpha": 1}, 1e-9),
        # Each side reads its densities off a grid of its own.
        ("kernel", dict.fromkeys(("height", "girth"), "kde"), {}, 3e-3),
    ],
)
def test_probabilities_are_those_of_r(con, name, kinds, options, tolerance):
    trees = FOLDER / "trees.csv"
    model = fit(con, trees, "species", features=list(kinds), kinds=kinds, **options)
    expected = pd.read_csv(FOLDER / "answers.csv", index_col="model").loc[name, model.classes]
    same(proba(model, trees), expected, tolerance)
    con.read_csv(str(trees)).create("trees")
    same(matrix(con.sql("FROM nb_m.predict_proba('trees')")), expected, tolerance)
