"""Made-up tables whose right answers are known."""

import numpy as np

import nbsql
from tests.helpers import rows


def auto(con, source, name="m", **options):
    return nbsql.fit(con, name, source, "y", replace=True, **options)


def plan_of(model):
    return model._stored.plan


def kinds(model):
    return {feature.name: feature.kind.name for feature in plan_of(model).features}


def parity(size, seed):
    """The label is the exclusive or of a level and a number's sign, beside noise."""
    random = np.random.default_rng(seed)
    level, number = random.choice(["a | b", "?"], size), random.normal(size=size)
    noise = {f"noise{i}": random.normal(size=size) for i in range(4)}
    return rows(level=level, number=number, **noise, y=(level == "?") ^ (number > 0))


def signal(y, seed):
    """A number from which about 76% of two equal classes can be told."""
    return np.random.default_rng(seed).normal(1.41 * np.asarray(y))
