"""Small tools shared by the core's tests."""

from collections import Counter

import numpy as np
import pyarrow as pa
from numpy.testing import assert_allclose
from scipy.special import softmax

import nbsql
from nbsql import Binned, Text

WORDS = [f"w{number}" for number in range(30)]

# One column for each kind, over the rows of `mixed`.
EVERY_KIND = {
    "level": "categorical",
    "number": "gaussian",
    "size": Binned(edges=[-1, 0, 1, 2]),
    "shape": "kde",
    "events": "poisson",
    "count1": "multinomial",
    "count2": "multinomial",
    "other1": "complement",
    "other2": "complement",
    "flag": "bernoulli",
    "tags": "bernoulli",
    "amounts": "multinomial",
    "body": Text(ngrams=2),
    "title": Text(model="complement", tfidf=True),
}


def fit(con, source, target="y", name="m", **options):
    return nbsql.fit(con, name, source, target, method="classic", replace=True, **options)


def rows(**columns):
    """An Arrow table. A string stands for a column of its letters."""
    return pa.table({name: list(values) for name, values in columns.items()})


def store(con, name, table):
    con.from_arrow(table).create(name)
    return name


def mixed(size, seed=0, classes="abc"):
    """Rows whose every column says a little about `y`, and is sometimes NULL."""
    random = np.random.default_rng(seed)
    y = random.permutation(np.arange(size) % len(classes))

    def gaps(values, dtype=None):
        return pa.array([None if random.random() < 0.1 else v for v in values], dtype)

    def bags(most):
        return [
            [WORDS[i] for i in random.binomial(29, 0.4 + 0.05 * c, random.integers(most))]
            for c in y
        ]

    counts = ("events", "count1", "count2", "other1", "other2")
    return pa.table(
        {
            "id": np.arange(size),
            "y": [classes[c] for c in y],
            "level": gaps(f"l{i}" for i in random.binomial(11, 0.3 + 0.1 * y)),
            **{name: gaps(random.normal(y / 2)) for name in ("number", "size", "shape")},
            **{name: gaps(random.poisson(1 + (y + i) % 3)) for i, name in enumerate(counts)},
            "flag": gaps(random.binomial(1, 0.3 + 0.1 * y)),
            "tags": gaps(bags(4), pa.list_(pa.string())),
            "amounts": gaps(
                ([(word, bag.count(word) / 2) for word in sorted(set(bag))] for bag in bags(5)),
                pa.map_(pa.string(), pa.float64()),
            ),
            "body": gaps(map(" ".join, bags(7))),
            "title": gaps(map(" ".join, bags(5))),
        }
    )


def matrix(relation):
    """The column `probabilities`, with classes in label order."""
    return np.array([each for (each,) in relation.select("map_values(probabilities)").fetchall()])


def proba(model, source, **options):
    return matrix(model.predict_proba(source, **options))


def column(relation, name="prediction"):
    return [value for (value,) in relation.select(f'"{name}"').fetchall()]


def explained(relation):
    """The softmax of an explanation's sums, shaped like `proba`."""
    sums = Counter()
    for number, label, contribution in relation.select('"row", class, contribution').fetchall():
        sums[number, label] += contribution
    scores = [sums[key] for key in sorted(sums)]
    return softmax(np.reshape(scores, (max(sums)[0], -1)), axis=1)


def same(actual, expected, tolerance=1e-9):
    assert np.shape(actual) == np.shape(expected)
    assert_allclose(actual, expected, rtol=0, atol=tolerance, equal_nan=False)


def check(model, table, expected, tolerance=1e-9):
    """Python and the stored macro both give these probabilities."""
    con = model.con
    con.execute("DROP TABLE IF EXISTS checked")
    store(con, "checked", table)
    same(proba(model, "checked"), expected, tolerance)
    same(matrix(con.sql(f"FROM nb_{model.name}.predict_proba('checked')")), expected, tolerance)


def counts(con, name="m"):
    found = con.sql(f"SELECT feature, value, class, n FROM nb_{name}.counts").fetchall()
    return {(feature, value, label): n for feature, value, label, n in found}


def catalog(con):
    """Every table, view, macro and schema, temporary ones too."""
    listings = (
        "SELECT database_name, schema_name, table_name FROM duckdb_tables()",
        "SELECT database_name, schema_name, view_name FROM duckdb_views() WHERE NOT internal",
        "SELECT database_name, schema_name, function_name FROM duckdb_functions() "
        "WHERE NOT internal",
        "SELECT database_name, schema_name, '' FROM duckdb_schemas()",
    )
    return set(con.sql(" UNION ALL ".join(listings)).fetchall())
