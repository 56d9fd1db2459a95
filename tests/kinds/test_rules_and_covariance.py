"""The two kinds that span several columns, beside the same sums done in NumPy."""

import numpy as np
import pyarrow as pa
import pytest
from scipy.special import softmax
from scipy.stats import multivariate_normal

import nbsql
from nbsql.kinds import Categorical, Covariance, Feature, Rules, Split
from nbsql.kinds.covariance import SQUASH, shrunk_covariances
from nbsql.learning import fitting
from nbsql.learning.rows import TrainingRows
from nbsql.planning import FitOptions
from nbsql.sql import Column
from tests.helpers import check, column, explained, proba, rows, same

AGE, HOURS, JOB = Column("age", "BIGINT"), Column("hours", "DOUBLE"), Column("job", "VARCHAR")
TREE = Split(
    0,
    edge=28.5,
    yes=Split(1, edge=40.0, missing=True),
    no=Split(2, levels=("cook", "nurse"), yes=Split(0, edge=50.5)),
)
RULES = [
    "age <= 28 AND (hours <= 40 OR hours IS NULL)",
    "age <= 28 AND hours > 40",
    "28 < age <= 50 AND job IN ('cook', 'nurse')",
    "age > 50 AND job IN ('cook', 'nurse')",
    "age > 28 AND job NOT IN ('cook', 'nurse')",
]


def staff(size, seed=0):
    random = np.random.default_rng(seed)
    y = random.integers(0, 3, size)
    age = random.integers(18, 50, size) + 6 * y
    hours = random.normal(30 + age / 4, 4 + y)
    job = random.choice(["cook", "nurse", "pilot"], size)
    return pa.table({"age": age, "hours": hours, "job": job, "y": y})


def fit_with(con, table, *features):
    class Planned(TrainingRows):
        def adjusted(self, plan):
            return type(plan)(plan.target, "classic", features)

    return nbsql.Model(fitting.fit(con, "m", Planned(table), FitOptions("y", method="classic")))


def leaves(table):
    age, hours, job = (np.array(table[name]) for name in ("age", "hours", "job"))
    return np.select([age > 28], [np.where(job == "pilot", 4, 2 + (age > 50))], hours > 40)


@pytest.fixture
def ruled(con):
    rules = Feature("rules 1", (AGE, HOURS, JOB), Rules(tree=TREE), 0.5)
    return fit_with(con, staff(300), rules, Feature("job", (JOB,), Categorical(), 0.0))


@pytest.mark.parametrize("few_rows", [0, 500], ids=["cases", "walk"])
def test_rules_are_counted_like_levels(ruled, monkeypatch, few_rows):
    monkeypatch.setattr("nbsql.scoring.shapes.FEW_ROWS", few_rows)
    training, new = staff(300), staff(40, 1)
    n = np.zeros((5, 3))
    np.add.at(n, (leaves(training), training["y"]), 1)
    log_p = np.log((n + 1) / (n.sum(0) + 5))
    prior = n.sum(0) / 300
    check(ruled, new, softmax(np.log(prior) + 0.5 * log_p[leaves(new)], axis=1))
    named = ruled.explain(new, detail=True).filter("feature = 'rules 1' AND class = 0")
    assert column(named, "value") == [RULES[leaf] for leaf in leaves(new)]

    odd = rows(
        age=[None, 20, 40, 40], hours=[50.0, None, 1.0, 1.0], job=["cook", "cook", " COOK", "new"]
    )
    evidence = [np.zeros(3), log_p[0], log_p[2], np.zeros(3)]
    check(ruled, odd, softmax(np.log(prior) + 0.5 * np.array(evidence), axis=1))
    same(list(ruled.predict_one({"age": 20}).probabilities.values()), prior)


def test_a_rules_share_goes_to_its_columns_along_its_path(ruled):
    training, row = staff(300), rows(age=[20], hours=[45.5], job=["cook"])
    n = np.bincount(leaves(training)[np.array(training["y"]) == 0]) + 1
    lines = ruled.explain(row).filter("class = 0 AND feature <> '(prior)'")
    assert lines.select("feature, value, contribution").fetchall() == [
        ("age", "20", pytest.approx(0.5 * np.log(n[:2].sum() / n.sum()))),
        ("hours", "45.5", pytest.approx(0.5 * np.log(n[1] / n[:2].sum()))),
    ]
    same(explained(ruled.explain(staff(40, 1))), proba(ruled, staff(40, 1)))


def test_a_covariance_is_a_squashed_normal_density(con):
    kind = Covariance([18, 20], [55, 60], [40, 40], [10, 5])
    training, new = staff(300), staff(40, 1)
    model = fit_with(con, training.slice(0, 100), Feature("covariance", (AGE, HOURS), kind))
    model.update(training.slice(100))

    def z(table):
        x = np.column_stack([table["age"], table["hours"]])
        return (x.clip(kind.lows, kind.highs) - kind.centres) / kind.scales

    by_class = [z(training)[np.array(training["y"]) == label] for label in range(3)]
    n = np.array([len(each) for each in by_class], float)
    matrices = shrunk_covariances(n, np.array([np.cov(x.T, bias=True) * len(x) for x in by_class]))
    curves = map(multivariate_normal, (x.mean(0) for x in by_class), matrices)
    densities = np.column_stack([curve.logpdf(z(new)) for curve in curves])
    squashed = -SQUASH * np.log1p((densities.max(1, keepdims=True) - densities) / SQUASH)
    expected = softmax(np.log(n) + squashed, axis=1)
    check(model, new, expected)
    same(explained(model.explain(new)), expected)
    assert set(column(model.explain(new), "feature")) == {"(prior)", "age", "hours"}
    same(list(model.predict_one({}).probabilities.values()), n / 300)
