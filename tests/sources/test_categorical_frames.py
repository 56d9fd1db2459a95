"""A pandas Categorical holds levels, whatever their type."""

import pandas as pd
import pytest

import nbsql


@pytest.mark.parametrize("method", ["auto", "classic"])
def test_a_categorical_of_integers_is_levels(con, method):
    zips = [n % 20 for n in range(200)]
    frame = pd.DataFrame({"zip": zips, "y": [z % 2 for z in zips]}, dtype="category")
    model = nbsql.fit(con, "m", frame, "y", method=method)
    assert [feature.kind for feature in model.describe().features] == ["categorical"]
    assert [model.predict_one({"zip": z}).label for z in (6, 7, 8)] == [0, 1, 0]
    assert model.evaluate(frame.astype(int)).accuracy == 1


def test_a_kind_that_the_user_names_prevails(con):
    frame = pd.DataFrame({"size": pd.Categorical([1, 2, 8, 9]), "y": list("aabb")})
    model = nbsql.fit(con, "m", frame, "y", method="classic", kinds={"size": "gaussian"})
    assert model.describe().features[0].kind == "gaussian"
