import logging
import pickle
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

pytest.importorskip("sklearn")

import pandas as pd
import polars as pl
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, ComplementNB, GaussianNB, MultinomialNB
from sklearn.pipeline import make_pipeline

import nbsql
from nbsql.planning import FitOptions
from nbsql.sklearn import NaiveBayesClassifier

EXAMPLES = Path(__file__).parents[2] / "examples"
IRIS, SPECIES = load_iris(return_X_y=True)


def classic(**options):
    return NaiveBayesClassifier(method="classic", **options)


def counts(rows=120, seed=0):
    """Counts whose last three columns are zero throughout, and labels of unequal shares."""
    random = np.random.default_rng(seed)
    y = random.choice(3, rows, p=[0.2, 0.5, 0.3])
    X = random.poisson(random.uniform(0, 1.2, (3, 12))[y])
    X[:, -3:] = X[0] = 0
    return X, np.array(["c", "a", "b"])[y]


def test_the_parameters_are_the_options_of_fit():
    ours, options = NaiveBayesClassifier().get_params(), FitOptions("y")
    assert set(ours) == {field.name for field in fields(options)} - {"target", "weight"}
    assert FitOptions("y", **ours) == options


@pytest.mark.parametrize("order", ["C", "F"])
def test_equals_gaussian_nb(order):
    X, weights = np.asarray(IRIS, order=order), 1 + np.arange(150) % 3 / 2
    ours = classic(variance="population", priors=[0.2, 0.3, 0.5]).fit(X, SPECIES, weights)
    theirs = GaussianNB(var_smoothing=0, priors=[0.2, 0.3, 0.5]).fit(X, SPECIES, weights)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-9)
    assert_allclose(ours.predict_log_proba(X * 9), theirs.predict_log_proba(X * 9), atol=1e-6)
    assert_array_equal(ours.predict(X), theirs.predict(X))


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.coo_matrix])
@pytest.mark.parametrize(
    ("options", "theirs"),
    [
        ({"kinds": "multinomial", "alpha": 0.3}, MultinomialNB(alpha=0.3)),
        ({"kinds": "bernoulli"}, BernoulliNB()),
        ({"kinds": "complement", "priors": "uniform"}, ComplementNB()),
    ],
)
def test_equals_the_count_models_with_all_zero_columns(form, options, theirs):
    X, y = counts()
    new = form(np.random.default_rng(1).poisson(0.5, (30, 12)))
    ours = classic(**options).fit(form(X), y)
    assert_allclose(ours.predict_proba(new), theirs.fit(X, y).predict_proba(new), atol=1e-9)


def test_equals_categorical_nb():
    X = IRIS.round().astype(int)
    X -= X.min(axis=0)
    ours, theirs = classic(kinds="categorical").fit(X, SPECIES), CategoricalNB().fit(X, SPECIES)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-9)


def test_a_matrix_too_big_to_densify_keeps_its_row_order():
    random, rows, width = np.random.default_rng(0), 130_000, 100_000
    X = sparse.csr_array(
        (np.ones(2 * rows), random.integers(width, size=2 * rows), np.arange(0, 2 * rows + 1, 2)),
        shape=(rows, width),
    )
    y = random.integers(2, size=rows)
    expected = MultinomialNB().fit(X, y).predict_proba(X)
    assert_allclose(classic().fit(X, y).predict_proba(X), expected, atol=1e-9)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.float32])
def test_a_matrix_of_any_type_gives_a_model_that_reads_maps(dtype):
    X, y = counts()
    X = sparse.csr_array(X.astype(dtype))
    X.data[::7] = 0
    ours, theirs = classic().fit(X, y), MultinomialNB().fit(X.astype(float), y)
    row = np.zeros((1, X.shape[1]))
    row[0, [0, 3]] = 2, 1
    expected = theirs.predict_proba(row).max()
    assert_allclose(ours.predict_proba(sparse.csr_array(row)).max(), expected, atol=1e-9)
    con = ours.model_.con
    con.execute("CREATE TABLE new AS SELECT MAP {0: 2, 3: 1} AS x")
    for scored in (ours.model_.predict("new"), con.sql("FROM nb_model.predict('new')")):
        assert scored.select("probability").fetchall() == [(pytest.approx(expected, abs=1e-9),)]


def test_a_long_array_keeps_its_row_order():
    random = np.random.default_rng(0)
    y = random.integers(3, size=200_000)
    X = random.normal(size=(len(y), 2)) + y[:, None]
    expected = GaussianNB(var_smoothing=0).fit(X, y).predict_proba(X)
    assert_allclose(classic(variance="population").fit(X, y).predict_proba(X), expected, atol=1e-9)


@pytest.mark.parametrize("library", [pd, pl])
@pytest.mark.parametrize("method", ["classic", "auto"])
def test_frames_of_mixed_and_text_columns_equal_fit(con, library, method):
    rows = pd.read_csv(EXAMPLES / "spam/messages.csv")
    rows["target"] = rows.text.str.len().where(rows.index % 7 > 0)
    rows["prediction"] = np.where(rows.text.str.contains("!"), "loud", "quiet")
    model = nbsql.fit(con, "m", rows, "label", method=method)
    expected = model.predict(rows, positive="spam", prefix="nb_").df().nb_probability
    frame = rows if library is pd else pl.from_pandas(rows)
    X = frame[["text", "target", "prediction"]]
    ours = NaiveBayesClassifier(method=method).fit(X, frame["label"])
    assert {column.name for column in ours.model_.record.plan.columns} == set(X.columns)
    with pytest.raises(ValueError, match="order"):
        ours.predict(frame[["prediction", "target", "text"]])
    assert_allclose(ours.predict_proba(X)[:, 1], expected, rtol=1e-6)
    assert_array_equal(ours.predict(X), np.where(expected > 0.5, "spam", "ham"))


@pytest.mark.parametrize(
    "y",
    [
        pd.Series(["b", "a", "b", "a"], dtype="category"),
        pd.Series([7, -1, 7, -1], dtype="Int8"),
        pd.Series([True, False, True, False]),
        pl.Series(["b", "a", "b", "a"], dtype=pl.Categorical),
        np.array(["2020-01-02", "2020-01-01"] * 2, dtype="datetime64[D]"),
        np.array([2.0, 1.0, 2.0, 1.0], dtype=np.float32),
    ],
)
def test_labels_come_back_as_given(y):
    X = [[9.0], [1.0], [8.0], [2.0]]
    assert list(classic().fit(X, y).predict(X)) == list(y)


def test_columns_by_name_position_and_dtype():
    X = pd.DataFrame(IRIS, columns=list("abcd")).assign(e=pd.Categorical(SPECIES % 2))
    fitted = classic(kinds={0: "kde", "b": "binned"}, exclude=[2]).fit(X, SPECIES)
    kinds = {feature.name: feature.kind.name for feature in fitted.model_.record.plan.features}
    assert kinds == {"a": "kde", "b": "binned", "d": "gaussian", "e": "categorical"}


@pytest.mark.parametrize("method", ["classic", "auto"])
def test_partial_fit_from_one_row_equals_one_classic_fit(method, caplog):
    ours = NaiveBayesClassifier(method=method, priors={0: 0.2, 1: 0.3, 2: 0.5})
    with caplog.at_level(logging.WARNING, "nbsql"):
        ours.partial_fit(IRIS[:1], SPECIES[:1], classes=[0, 1, 2])
    assert ("classic model instead" in caplog.text) == (method == "auto")
    assert ours.predict_proba(IRIS[-1:]).tolist() == [[1, 0, 0]]
    ours.partial_fit(IRIS[1:70], SPECIES[1:70], sample_weight=2).partial_fit(
        IRIS[70:], SPECIES[70:]
    )
    weights = np.r_[1, [2] * 69, [1] * 80]
    whole = classic(priors=[0.2, 0.3, 0.5]).fit(IRIS, SPECIES, weights)
    assert_allclose(ours.predict_proba(IRIS), whole.predict_proba(IRIS), atol=1e-9)


def test_partial_fit_on_frames_keeps_columns_that_start_constant():
    rows = pd.read_csv(EXAMPLES / "customers.csv").sort_values(["churned", "plan", "region"])
    X, y, ours = rows.drop(columns="churned"), rows.churned, classic()
    ours.partial_fit(X[:25], y[:25], classes=["no", "yes"]).partial_fit(X[25:], y[25:])
    assert_allclose(ours.predict_proba(X), classic().fit(X, y).predict_proba(X), atol=1e-9)


def test_partial_fit_on_sparse_batches_survives_pickling():
    X, y = counts()
    ours = classic().partial_fit(sparse.csr_array(X[:2]), y[:2], classes=["a", "b", "c"])
    ours = pickle.loads(pickle.dumps(ours)).partial_fit(sparse.csr_array(X[2:]), y[2:])
    expected = MultinomialNB().fit(X, y).predict_proba(X + 1)
    assert_allclose(ours.predict_proba(X + 1), expected, atol=1e-9)


def test_pipeline_and_parallel_grid_search():
    messages = pd.read_csv(EXAMPLES / "spam/messages.csv")

    def search(estimator, jobs):
        pipeline = make_pipeline(CountVectorizer(), estimator)
        grid = {f"{pipeline.steps[-1][0]}__alpha": [0.1, 10]}
        searcher = GridSearchCV(pipeline, grid, cv=2, scoring="neg_log_loss", n_jobs=jobs)
        return searcher.fit(messages.text, messages.label).cv_results_["mean_test_score"]

    assert_allclose(search(classic(), 2), search(MultinomialNB(), 1), atol=1e-9)


def test_minus_one_marks_unlabelled_rows():
    y = np.where(np.arange(150) % 10 == 0, SPECIES, -1)
    ours = classic(semi_supervised=True).fit(IRIS, y)
    assert ours.classes_.tolist() == [0, 1, 2]
    assert ours.model_.record.history[0].unlabelled_rows == 135


def test_an_impossible_row_has_a_class_but_no_probabilities():
    ours = classic(kinds="categorical", alpha=0).fit([[0, 0], [1, 1], [1, 1]], [False, True, True])
    assert ours.predict([[0, 1], [0, 0]]).tolist() == [True, False]
    assert_array_equal(ours.predict_log_proba([[0, 1], [0, 0]]), [[np.nan] * 2, [0, -np.inf]])


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: classic().fit(IRIS, SPECIES[1:]), "y has 149"),
        (lambda: classic().fit(-sparse.csr_array(IRIS), SPECIES), "negative"),
        (lambda: classic().fit(IRIS, SPECIES).predict(sparse.csr_array(IRIS)), "toarray"),
        (lambda: classic(kinds="kde").fit(sparse.csr_array(IRIS), SPECIES), "sparse matrix"),
        (lambda: classic(kinds={7: "kde"}).fit(IRIS, SPECIES), "no column 7"),
        (lambda: classic(priors=[1]).fit(IRIS, SPECIES), "one number for each"),
        (lambda: classic().partial_fit(IRIS, SPECIES, classes=[0, 1]), "holds 2"),
        (lambda: classic().fit(pd.DataFrame({"a": [1, "b"]}), [0, 1]), "'a' must hold one type"),
    ],
)
def test_mistakes_are_named(attempt, message):
    with pytest.raises(nbsql.NbsqlError, match=message):
        attempt()


def test_a_pickle_without_the_newer_options_opens_whole():
    state = NaiveBayesClassifier(method="classic").fit([[0.0], [1.0]], [0, 1]).__getstate__()
    older = {name: state[name] for name in state.keys() - {"group", "time", "interactions"}}
    opened = NaiveBayesClassifier.__new__(NaiveBayesClassifier)
    opened.__setstate__(older)
    assert opened.get_params() == NaiveBayesClassifier(method="classic").get_params()
    assert opened.partial_fit([[5.0]], [1]).predict([[4.0]]).tolist() == [1]
