"""scikit-learn's own conformance suite."""

import pytest

pytest.importorskip("sklearn")

from sklearn.utils.estimator_checks import parametrize_with_checks

from nbsql.sklearn import NaiveBayesClassifier


@parametrize_with_checks(
    [NaiveBayesClassifier(method="classic"), NaiveBayesClassifier(method="auto")]
)
def test_estimator_check(estimator, check):
    check(estimator)  # It raises if the estimator does not conform.
