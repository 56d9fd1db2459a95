"""Inputs of other shapes, other kinds, and other jobs than fit and predict."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sklearn import metrics, naive_bayes
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

import nbsql
from benchmarks import data, peers
from benchmarks.harness import best_of, print_table, public_sets, seconds, versus
from benchmarks.race import HEADER, LIKE_SKLEARN, connect, race, time_nbsql, time_peer
from nbsql.sklearn import NaiveBayesClassifier


def shapes() -> None:
    """Other shapes, classic"""
    tables = {
        "100k rows, 400 numbers, 8 classes": (100_000, 8, (), 400),
        "400k rows, 18 mixed columns, 120 classes": (400_000, 120, data.LEVELS[:9], 9),
        "20k rows, 2,000 numbers, 100 classes": (20_000, 100, (), 2_000),
        "4M rows, a million levels and 2 numbers, 5 classes": (4_000_000, 5, (1_000_000,), 2),
    }

    def rows() -> Iterator[list[str]]:
        for name, shape in tables.items():
            yield [name, *race(data.table_file(*shape), peers.MixedNB)]
        path = data.text_file(20_000, 5_000, words=12, vocabulary=20_000)
        yield ["20k texts of 12 words, 5,000 classes", *race(path, peers.TextNB)]

    print_table(shapes.__doc__, ("", *HEADER), rows())


def sparse() -> None:
    """The estimator on a sparse matrix in memory: 50,000 documents, 12 classes, classic"""
    table = peers.read(data.text_file(50_000, 12))
    X = CountVectorizer().fit_transform(table["text"].to_pylist())
    y = pc.dictionary_encode(table["label"].cast("string")).combine_chunks().indices.to_numpy()
    peer_models = {"multinomial": naive_bayes.MultinomialNB, "bernoulli": naive_bayes.BernoulliNB}

    def rows() -> Iterator[list[str]]:
        for kind, make_peer in peer_models.items():
            both = make_peer(), NaiveBayesClassifier(method="classic", kinds=kind)
            their_fit, fit = (best_of(partial(each.fit, X, y))[0] for each in both)
            (their_predict, theirs), (predict, ours) = (
                best_of(partial(each.predict_proba, X)) for each in both
            )
            np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-8)
            yield [
                f"`{kind}`",
                seconds(their_fit),
                versus(fit, their_fit),
                seconds(their_predict),
                versus(predict, their_predict),
            ]

    print_table(sparse.__doc__, ("", *HEADER), rows())


def real_text() -> None:
    """Real text, classic, fitted and scored on the training file"""

    def rows() -> Iterator[list[str]]:
        for name, target, train, _ in public_sets("text"):
            unspaced = name.endswith("_zh")
            words = (
                partial(CountVectorizer, analyzer="char", ngram_range=(1, 2))
                if unspaced
                else lambda: None
            )
            peer = partial(lambda words, target: peers.TextNB(None, words(), target), words, target)
            # The tokens differ in places, so the answers are compared in the tests instead.
            yield [name, *race(train, peer, check=False, target=target)]

    print_table(real_text.__doc__, ("", *HEADER), rows())


def kinds() -> None:
    """The other kinds: 50,000 documents, or 1M rows of 10 numbers"""
    texts, numbers = data.text_file(50_000, 12), data.table_file(1_000_000, 5, (), 10)
    pattern = {"token_pattern": r"\w+"}
    text_models = {
        "Text, Bernoulli": (
            nbsql.Text("bernoulli"),
            naive_bayes.BernoulliNB,
            partial(CountVectorizer, **pattern),
        ),
        "Text, complement": (
            nbsql.Text("complement"),
            naive_bayes.ComplementNB,
            partial(CountVectorizer, **pattern),
        ),
        "Text, TF-IDF": (
            nbsql.Text(tfidf=True),
            naive_bayes.MultinomialNB,
            partial(TfidfVectorizer, sublinear_tf=True, **pattern),
        ),
        "Text, bigrams": (
            nbsql.Text(ngrams=2),
            naive_bayes.MultinomialNB,
            partial(CountVectorizer, ngram_range=(1, 2), **pattern),
        ),
    }

    def rows() -> Iterator[list[str]]:
        for name, (kind, model, vectoriser) in text_models.items():
            peer = partial(
                lambda model, vectoriser: peers.TextNB(model(), vectoriser()), model, vectoriser
            )
            priors = "uniform" if kind.model == "complement" else "empirical"
            yield [name, *race(texts, peer, kinds={"text": kind}, priors=priors)]
        yield ["Gaussian", *race(numbers, peers.MixedNB)]
        con = connect()
        con.execute(
            f"CREATE TABLE counts AS SELECT floor(abs(COLUMNS('x.*'))), label FROM '{numbers}'"
        )
        for kind in ("binned", "kde", "poisson", "multinomial", "bernoulli", "complement"):
            source = numbers if kind in ("binned", "kde") else "counts"
            every = {f"x{index}": kind for index in range(10)}
            fit, predict, _ = time_nbsql(source, con=con, method="classic", kinds=every)
            yield [f"`{kind}`", "", seconds(fit), "", seconds(predict)]

    print_table(kinds.__doc__, ("", *HEADER), rows())


def jobs() -> None:
    """Other jobs, classic"""
    inputs = {
        "1M rows": (data.table_file(1_000_000, 5), data.table_file(10_000, 5), peers.MixedNB),
        "50k documents": (data.text_file(50_000, 12), data.text_file(1_000, 12), peers.TextNB),
    }

    def rows() -> Iterator[list[str]]:
        for name, (path, batch, make_peer) in inputs.items():
            yield from ([f"{job}, {name}", *cells] for job, *cells in _jobs(path, batch, make_peer))

    print_table(jobs.__doc__, ("", "scikit-learn", "nbsql"), rows())


def _jobs(path: str, batch: str, make_peer: type) -> Iterator[tuple[str, str, str]]:
    con, peer = connect(), time_peer(make_peer, path)
    fit, predict, _ = time_nbsql(path, con=con, **LIKE_SKLEARN)
    model = nbsql.load(con, "m")
    yield (
        "Fit and predict",
        seconds(peer.fit + peer.predict),
        versus(fit + predict, peer.fit + peer.predict),
    )

    theirs, _ = best_of(lambda: _peer_folds(path, make_peer), 1)
    ours, _ = best_of(lambda: nbsql.cross_validate(con, path, "label", folds=10, **LIKE_SKLEARN))
    yield (
        "Ten folds",
        seconds(theirs),
        f"{versus(ours, theirs)}; {ours / (fit + predict):.1f} fits and predicts",
    )

    probabilities = np.array(
        model.predict_proba(path)
        .select("map_values(probabilities)")
        .fetchnumpy()
        .popitem()[1]
        .tolist()
    )
    truth = pc.index_in(
        peers.read(path)["label"].cast("string"), pa.array(model.classes)
    ).to_numpy()
    scoring, _ = best_of(lambda: _peer_metrics(truth, probabilities))
    ours, _ = best_of(lambda: model.evaluate(path))
    yield "Evaluate", seconds(peer.predict + scoring), versus(ours, peer.predict + scoring)

    size = f"{con.read_parquet(batch).shape[0]:,} rows"
    yield f"Explain {size}", "", seconds(best_of(lambda: model.explain(batch).to_arrow_table())[0])
    yield (
        f"Three reasons for {size}",
        "",
        seconds(best_of(lambda: model.predict(batch, reasons=3).to_arrow_table())[0]),
    )
    yield f"Update with {size}", "", seconds(best_of(lambda: model.update(batch))[0])
    yield f"Forget {size}", "", seconds(best_of(lambda: model.forget(batch))[0])


def _peer_folds(path: str, make_peer: type) -> None:
    table = peers.read(path)
    fold = np.random.default_rng(0).permutation(len(table)) % 10
    for number in range(10):
        make_peer().fit(table.filter(fold != number)).predict(table.filter(fold == number))


def _peer_metrics(truth: np.ndarray, probabilities: np.ndarray) -> None:
    predicted = probabilities.argmax(axis=1)
    metrics.confusion_matrix(truth, predicted)
    metrics.precision_recall_fscore_support(truth, predicted)
    metrics.log_loss(truth, probabilities)
    metrics.brier_score_loss(truth, probabilities)
    metrics.roc_auc_score(truth, probabilities, multi_class="ovr")
    metrics.average_precision_score(truth, probabilities)
