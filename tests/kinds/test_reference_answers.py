"""Published examples, and the answers of R's e1071 and naivebayes."""

import math

import pandas as pd
import pytest

from nbsql import Binned
from tests.helpers import column, fit, matrix, proba, rows, same

# The counts of J. McCaffrey's article (MSDN Magazine, 2013): 24 men and 16 women.
MEN = {
    "occupation": {"administrative": 2, "construction": 5, "education": 2, "technology": 15},
    "dominance": {"left": 7, "right": 17},
    "height": {64.0: 1, 67.0: 19, 71.0: 4},
}
WOMEN = {
    "occupation": {"administrative": 7, "education": 4, "technology": 5},
    "dominance": {"left": 2, "right": 14},
    "height": {57.0: 6, 70.5: 8, 78.0: 2},
}
HEIGHT = Binned(edges=[64, 71], closed=["right", "left"], labels=["short", "medium", "tall"])
ARTICLE = [({"alpha": 0}, 0.3505), ({"alpha": 1, "smoothing_k": 3}, 0.3855)]
QUERY = {"occupation": "education", "dominance": "right", "height": 72}


@pytest.mark.parametrize(("options", "male"), ARTICLE)
def test_forty_people(con, options, male):
    columns = {
        name: [v for sex in (MEN, WOMEN) for v, n in sex[name].items() for _ in range(n)]
        for name in MEN
    }
    people = rows(**columns, y=["male"] * 24 + ["female"] * 16)
    answer = fit(con, people, kinds={"height": HEIGHT}, **options).predict_one(QUERY)
    assert answer.label == "female"
    assert answer.probabilities == pytest.approx({"male": male, "female": 1 - male}, abs=5e-5)


@pytest.mark.parametrize("height", [HEIGHT, Binned(bins=3, strategy="width")])
@pytest.mark.parametrize(("options", "male"), ARTICLE)
def test_forty_people_from_their_file(con, shared, options, male, height):
    source = shared / "reference/input_people40.csv"
    model = fit(con, source, "sex", kinds={"height": height}, **options)
    assert model.predict_one(QUERY).probabilities["male"] == pytest.approx(male, abs=5e-5)


def test_wikipedias_eight_people(con):
    people = rows(
        y=["male"] * 4 + ["female"] * 4,
        height=[6, 5.92, 5.58, 5.92, 5, 5.5, 5.42, 5.75],
        weight=[180, 190, 170, 165, 100, 150, 130, 150],
        foot=[12, 11, 12, 10, 6, 8, 7, 9],
    )
    scored = fit(con, people).predict(rows(height=[6], weight=[130], foot=[8]), log_joint=True)
    [joint] = column(scored, "log_joint")
    assert math.exp(joint["male"]) == pytest.approx(6.1984e-9, rel=1e-3)
    assert math.exp(joint["female"]) == pytest.approx(5.3778e-4, rel=1e-3)
    curve = (
        "SELECT mean, m2 / (n - 1) FROM nb_m.moments WHERE (feature, class) = ('height', 'male')"
    )
    assert con.sql(curve).fetchall() == [pytest.approx((5.855, 3.5033e-2), rel=1e-4)]


@pytest.mark.parametrize(
    ("data", "target", "kind", "options", "answers", "tolerance"),
    [
        ("housevotes84", "Class", None, {"alpha": 0}, "e1071_{}_laplace0", 1e-9),
        ("housevotes84", "Class", None, {"alpha": 3}, "e1071_{}_laplace3", 1e-9),
        ("titanic_table", "Survived", None, {"alpha": 0, "weight": "Freq"}, "e1071_{}", 1e-9),
        ("iris", "Species", None, {}, "e1071_{}", 1e-9),
        ("penguins", "species", None, {"alpha": 0, "zero_probability": 0.001}, "e1071_{}", 1e-9),
        ("iris", "Species", "kde", {}, "exact_{}_kernel", 2e-3),
        ("iris", "Species", "kde", {}, "naivebayes_{}_kernel", 3e-3),
        ("sms_counts", "label", "poisson", {"alpha": 0}, "naivebayes_{}_poisson_laplace0", 1e-9),
        ("sms_counts", "label", "poisson", {"alpha": 1}, "naivebayes_{}_poisson_laplace1", 1e-9),
    ],
)
def test_answers_of_r(con, shared, data, target, kind, options, answers, tolerance):
    source = shared / f"reference/input_{data}.csv"
    kinds = dict.fromkeys(pd.read_csv(source).columns.drop(target), kind) if kind else {}
    model = fit(con, source, target, kinds=kinds, **options)
    expected = pd.read_csv(shared / f"reference/{answers.format(data)}.csv", index_col="row")
    by_macro = matrix(con.sql(f"FROM nb_m.predict_proba('{source}')"))
    for found in (proba(model, source), by_macro):
        same(found[expected.index], expected[model.classes], tolerance)


def test_bandwidths_are_those_of_r(con, shared):
    expected = pd.read_csv(shared / "reference/naivebayes_iris_kernel_bandwidths.csv")
    kinds = dict.fromkeys(expected.feature, "kde")
    model = fit(con, shared / "reference/input_iris.csv", "Species", kinds=kinds)
    widths = {feature.name: feature.kind.class_bandwidths for feature in model.record.plan.features}
    same([widths[name][label] for name, label, _ in expected.values], expected.bw)
