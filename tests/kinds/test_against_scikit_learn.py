"""The event models and the metrics equal scikit-learn's."""

import numpy as np
import pyarrow as pa
import pytest
from sklearn import metrics
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.naive_bayes import BernoulliNB, CategoricalNB, ComplementNB, GaussianNB, MultinomialNB

from nbsql import Text
from tests.helpers import check, fit, mixed, proba, rows, same, store

PEERS = {"multinomial": MultinomialNB, "bernoulli": BernoulliNB, "complement": ComplementNB}
RANDOM = np.random.default_rng(0)
Y = RANDOM.choice(3, 120, p=[0.5, 0.3, 0.2])
COUNTS = RANDOM.poisson(RANDOM.uniform(0.2, 2, (3, 6))[Y])
WEIGHTS = RANDOM.uniform(0.1, 3, len(Y))
TEXTS = [
    " ".join(f"{RANDOM.choice(['w', 'W'])}{i}" for i in RANDOM.zipf(1.4, size) % 90 + label) + "!"
    for label, size in zip(Y, RANDOM.integers(12, size=len(Y)), strict=True)
]


def columns(x):
    return {f"x{i}": values for i, values in enumerate(x.T)}


def priors(model):
    return "uniform" if model == "complement" else "empirical"


@pytest.mark.parametrize("alpha", [1, 0.3])
def test_categorical(con, alpha):
    x = COUNTS % 3
    table = rows(**columns(x), y=Y)
    model = fit(con, table, alpha=alpha, kinds=dict.fromkeys(columns(x), "categorical"))
    check(model, table, CategoricalNB(alpha=alpha).fit(x, Y).predict_proba(x))


@pytest.mark.parametrize("weight", [None, "w"])
def test_gaussian(con, weight):
    x = np.random.default_rng(1).normal(COUNTS, 1 + Y[:, None])
    table = rows(**columns(x), y=Y, w=WEIGHTS)
    model = fit(con, table, features=list(columns(x)), variance="population", weight=weight)
    peer = GaussianNB(var_smoothing=0).fit(x, Y, WEIGHTS if weight else None)
    check(model, table, peer.predict_proba(x))


@pytest.mark.parametrize("form", ["columns", "list", "map"])
@pytest.mark.parametrize("name", PEERS)
def test_count_vectors(con, name, form):
    features = columns(COUNTS)
    if form == "list":
        features = {"x": [np.repeat(list(features), row).tolist() for row in COUNTS]}
    elif form == "map":
        entries = [list(zip(features, row, strict=True)) for row in COUNTS]
        features = {"x": pa.array(entries, pa.map_(pa.string(), pa.int64()))}
    table = pa.table({**features, "y": Y, "w": WEIGHTS})
    kinds = dict.fromkeys(features, name)
    model = fit(con, table, kinds=kinds, alpha=0.5, priors=priors(name), weight="w")
    check(model, table, PEERS[name](alpha=0.5).fit(COUNTS, Y, WEIGHTS).predict_proba(COUNTS), 1e-8)


@pytest.mark.parametrize(
    ("name", "ours", "theirs"),
    [
        *((name, {}, {}) for name in PEERS),
        *(
            (
                name,
                {"ngrams": 3, "stop_words": ["w2", "W3"]},
                {"ngram_range": (1, 3), "stop_words": ["w2", "w3"]},
            )
            for name in PEERS
        ),
        ("multinomial", {"lowercase": False}, {"lowercase": False}),
        ("multinomial", {"pattern": r"w\d|!"}, {"token_pattern": r"w\d|!"}),
        ("bernoulli", {"min_count": 3}, {"min_df": 3}),
        ("multinomial", {"tfidf": True}, {}),
        ("complement", {"tfidf": True, "ngrams": 2}, {"ngram_range": (1, 2)}),
        ("multinomial", {"tfidf": True, "min_count": 2}, {"min_df": 2}),
    ],
)
def test_text(con, name, ours, theirs):
    tfidf = ours.get("tfidf")
    words = TfidfVectorizer(sublinear_tf=True, **theirs) if tfidf else CountVectorizer(**theirs)
    peer = PEERS[name]().fit(words.fit_transform(TEXTS[:80]), Y[:80])
    kinds = {"x": Text(model=name, **ours)}
    model = fit(con, rows(x=TEXTS[:80], y=Y[:80]), kinds=kinds, priors=priors(name))
    check(model, rows(x=TEXTS), peer.predict_proba(words.transform(TEXTS)), 1e-8)


def test_min_count_counts_occurrences(con):
    x = CountVectorizer().fit_transform(TEXTS).toarray()
    x = x[:, x.sum(axis=0) >= 4]
    table = rows(x=TEXTS, y=Y)
    model = fit(con, table, kinds={"x": Text(min_count=4)})
    check(model, table, MultinomialNB().fit(x, Y).predict_proba(x), 1e-8)


@pytest.mark.parametrize("weight", [None, "number"])
@pytest.mark.parametrize("classes", ["ab", "abc"])
def test_metrics(con, classes, weight):
    model = fit(con, mixed(101, classes=classes), features=["level", "events"])
    holdout = mixed(120, 1, classes).drop(["number"]).append_column("number", [WEIGHTS])
    y, p = np.array(holdout["y"]), proba(model, store(con, "holdout", holdout))
    guess = np.array(list(classes))[p.argmax(axis=1)]
    w = WEIGHTS if weight else np.ones(len(y))
    ranked, by = p[:, 1] if len(classes) == 2 else p, {"sample_weight": w}
    bins = (p.max(axis=1) * 10).astype(int)
    expected = {
        "rows": w.sum(),
        "accuracy": metrics.accuracy_score(y, guess, **by),
        "baseline": np.average(y == "a", weights=w),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, guess, **by),
        "macro_f1": metrics.f1_score(y, guess, average="macro", **by),
        "log_loss": metrics.log_loss(y, p, **by),
        "brier_score": metrics.brier_score_loss(y, ranked, pos_label="b", **by),
        "roc_auc": metrics.roc_auc_score(y, ranked, multi_class="ovr", **by),
        "calibration_error": abs(np.bincount(bins, w * ((y == guess) - p.max(axis=1)))).sum()
        / w.sum(),
    }
    found = model.evaluate("holdout", weight=weight)
    assert {name: found.metrics[name] for name in expected} == pytest.approx(expected)
    per_class = [(m.precision, m.recall, m.f1, m.rows) for m in found.per_class.values()]
    same(per_class, np.transpose(metrics.precision_recall_fscore_support(y, guess, **by)))
    confusion = [[found.confusion[actual][chosen] for chosen in classes] for actual in classes]
    same(confusion, metrics.confusion_matrix(y, guess, **by))
    if not weight:
        query = f"SELECT {', '.join(expected)} FROM nb_m.evaluate('holdout')"
        same(con.sql(query).fetchall(), [list(expected.values())])
