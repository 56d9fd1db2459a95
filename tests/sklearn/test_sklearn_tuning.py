"""The options that steer tuning."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

pytest.importorskip("sklearn")

from scipy import sparse

import nbsql
from nbsql.sklearn import NaiveBayesClassifier
from tests.tuning.tables import parity


def visits():
    """Five visits by each of 100 customers, whose label can only be remembered, by `trait`."""
    random = np.random.default_rng(0)
    customer = np.arange(500) // 5
    X = parity(500, 0).to_pandas()[["noise0"]].assign(customer=customer, day=customer // 4)
    return X.assign(trait=[f"t{each}" for each in customer]), (random.random(100) < 0.5)[customer]


@pytest.mark.parametrize(("option", "column"), [("group", "customer"), ("time", "day")])
@pytest.mark.parametrize("by_position", [False, True])
def test_a_group_or_time_steers_tuning_as_in_fit(con, option, column, by_position):
    X, y = visits()
    given = X.columns.get_loc(column) if by_position else column
    ours = NaiveBayesClassifier(**{option: given}).fit(X, y)
    plan = ours.model_.record.plan
    assert getattr(plan, option) == column
    assert plan.estimated_accuracy < 0.7
    model = nbsql.fit(con, "m", X.assign(y=y), "y", **{option: column})
    expected = model.predict(X, positive=True).df().probability
    assert_allclose(ours.predict_proba(X)[:, 1], expected, atol=1e-6)


def test_groups_are_held_out_together_and_are_no_feature():
    X, y = visits()
    groups, X = X.customer, X[["noise0", "trait"]]
    assert NaiveBayesClassifier().fit(X, y).model_.record.plan.estimated_accuracy > 0.9
    ours = NaiveBayesClassifier().fit(X, y, groups=groups)
    assert ours.model_.record.plan.estimated_accuracy < 0.7
    assert ours.partial_fit(X, y).predict(X).shape == y.shape


def test_groups_serve_a_sparse_matrix():
    X, y = visits()
    matrix = sparse.csr_array(np.eye(100)[X.customer])
    ours = NaiveBayesClassifier().fit(matrix, y, groups=X.customer)
    assert ours.model_.record.plan.estimated_accuracy < 0.7
    with pytest.raises(nbsql.OptionError, match="Give groups to fit"):
        NaiveBayesClassifier(group=0).fit(matrix, y)


def test_mistaken_groups_are_named():
    X, y = visits()
    with pytest.raises(nbsql.DataError, match="groups has 499"):
        NaiveBayesClassifier().fit(X, y, groups=X.day[1:])
    with pytest.raises(nbsql.OptionError, match="not both"):
        NaiveBayesClassifier(group="customer").fit(X, y, groups=X.day)


@pytest.mark.parametrize("kinds", [None, "gaussian"])
def test_the_group_column_is_no_feature(kinds):
    X, y = visits()
    ours = NaiveBayesClassifier(method="classic", kinds=kinds, group="customer")
    ours.fit(X[["noise0", "customer"]], y)
    assert [column.name for column in ours.model_.record.plan.columns] == ["noise0"]


def test_interactions_can_be_turned_off():
    X = parity(400, 0).to_pandas()
    y = X.pop("y")
    assert NaiveBayesClassifier().fit(X, y).score(X, y) > 0.9
    plan = NaiveBayesClassifier(interactions=False).fit(X, y).model_.record.plan
    assert {len(feature.columns) for feature in plan.features} == {1}


@pytest.mark.parametrize("options", [{"exclude": ["shop"]}, {"features": ["level", "number"]}])
def test_a_constant_column_that_is_no_feature_does_not_stop_tuning(options):
    X = parity(400, 0).to_pandas().assign(shop=7)
    y = X.pop("y")
    ours = NaiveBayesClassifier(**options).partial_fit(X, y, classes=[False, True])
    assert ours.model_.record.plan.method == "auto"
