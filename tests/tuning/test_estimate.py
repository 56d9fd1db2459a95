"""The accuracy estimate and the probabilities hold for new rows, new groups and later times."""

import numpy as np
import pyarrow as pa
import pytest
from scipy.stats import norm

from tests.helpers import column, rows
from tests.tuning.tables import auto, plan_of, signal


def visits(seed, key="customer"):
    """Six rows for each of 500 customers, whose traits give away who they are."""
    random = np.random.default_rng(seed)
    y = random.random(500) < 0.5
    traits = {f"trait{i}": random.integers(0, 40, 500).repeat(6) for i in range(4)}
    who = random.permutation(100_000)[:500].repeat(6)
    return rows(
        **{key: who}, x=signal(y, seed + 100).repeat(6), **traits, y=y.repeat(6)
    ).append_column("noise", pa.array(random.normal(size=3000)))


@pytest.mark.parametrize(
    ("key", "options"),
    [
        ("customer", {"group": "customer"}),
        ("customer", {"exclude": ["customer"]}),
        ("customer_id", {"exclude": ["customer_id"]}),
    ],
)
def test_groups_are_held_out_together(con, key, options):
    model, new = auto(con, visits(0, key), **options), visits(1, key)
    real = model.evaluate(new).accuracy
    assert plan_of(model).group == key
    assert real > 0.7
    assert plan_of(model).estimated_accuracy == pytest.approx(real, abs=0.05)
    assert np.mean(column(model.predict(new), "probability")) == pytest.approx(real, abs=0.06)


def test_an_excluded_measurement_or_category_is_no_group(con):
    random = np.random.default_rng(0)
    y = random.random(3000) < 0.5
    seconds, region = np.round(50 * signal(y, 1)).astype(int), random.integers(0, 12, 3000) + y
    table = rows(x=signal(y, 2), seconds=seconds, region=map(str, region), y=y)
    assert plan_of(auto(con, table, exclude=["seconds", "region"])).group is None


def test_with_a_time_only_the_past_is_counted(con):
    def months(first, last):
        """A campaign lasts one month, and all but decides the label while it does."""
        random = np.random.default_rng(first)
        month = random.integers(first, last, 3000)
        y = random.random(3000) < 0.5
        campaign = [f"c{m}{'ab'[int(each)]}" for m, each in zip(month, y, strict=True)]
        return rows(month=month, campaign=campaign, x=signal(y, first + 1), y=y)

    assert plan_of(auto(con, months(0, 30))).estimated_accuracy > 0.95
    model = auto(con, months(0, 30), time="month")
    real = model.evaluate(months(30, 40))
    assert real.accuracy == pytest.approx(0.76, abs=0.03)
    assert real.log_loss < 0.52
    assert plan_of(model).estimated_accuracy == pytest.approx(0.76, abs=0.05)


@pytest.mark.parametrize("whole", [False, True])
def test_skewed_weights_do_not_flatter_random_labels(con, whole):
    random = np.random.default_rng(0)
    weights = random.lognormal(0, 3, 1000)
    columns = {f"x{i}": random.normal(size=1000) for i in range(5)}
    table = rows(**columns, w=np.ceil(weights) if whole else weights, y=random.random(1000) < 0.5)
    assert plan_of(auto(con, table, weight="w")).estimated_accuracy == pytest.approx(0.5, abs=0.07)


def test_the_estimate_is_unbiased_on_small_tables(con):
    def table(size, seed):
        random = np.random.default_rng(seed)
        x = random.normal(size=(8, size))
        y = x[0] + x[1] * x[2] + random.normal(size=size) > 0
        return rows(**{f"x{i}": each for i, each in enumerate(x)}, y=y)

    new, biases = table(4000, 99), []
    for seed in range(12):
        model = auto(con, table(250, seed))
        biases.append(plan_of(model).estimated_accuracy - model.evaluate(new).accuracy)
    assert np.mean(biases) == pytest.approx(0, abs=0.02)


def test_the_prior_does_not_flatter_random_labels(con):
    """The largest of eight classes among 64 rows holds about 20% of them, and 12.5% of new ones."""
    estimates = []
    for seed in range(20):
        y = np.random.default_rng(seed).integers(0, 8, 64)
        table = rows(y=y, x=np.random.default_rng(seed + 100).normal(size=64))
        estimates.append(plan_of(auto(con, table)).estimated_accuracy)
    assert np.mean(estimates) == pytest.approx(1 / 8, abs=0.025)


def test_classes_that_tie_without_evidence_are_right_by_chance(con):
    table = rows(x="ppqq" * 100, y="ab" * 200)
    assert plan_of(auto(con, table)).estimated_accuracy == pytest.approx(0.5, abs=0.07)


def test_a_rare_class_gets_an_area_under_the_curve(con):
    y = np.random.default_rng(5).random(6000) < 0.05
    area = plan_of(auto(con, rows(x=signal(y, 0), y=y))).estimated_roc_auc
    assert area == pytest.approx(norm.cdf(1.41 / np.sqrt(2)), abs=0.03)
    y = np.arange(500) % 2
    assert plan_of(auto(con, rows(x=signal(y, 0), y=y))).estimated_roc_auc is None


def test_classes_of_one_row_foretell_unknown_ones(con):
    labels = ["a", "b"] * 40 + [f"lone{n}" for n in range(20)]
    table = rows(
        x=[{"a": -1, "b": 1}.get(label, 0) + n * 7 % 10 / 100 for n, label in enumerate(labels)],
        y=labels,
    )
    assert plan_of(auto(con, table)).estimated_accuracy == pytest.approx(0.8)


@pytest.mark.parametrize(("key", "group"), [("i // 5", "customer_id"), ("i", None)])
def test_an_id_is_the_group_even_if_its_rows_are_all_alike(con, key, group):
    table = f"""
        SELECT {key} AS customer_id, 't' || i // 5 AS trait, hash(i // 5) % 2 = 0 AS y
        FROM range(500) AS t(i)
    """
    plan = plan_of(auto(con, table, exclude=["customer_id"]))
    assert plan.group == group
    assert not group or plan.estimated_accuracy < 0.65
