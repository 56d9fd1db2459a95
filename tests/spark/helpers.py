"""Rows for the Spark tests, and comparisons with the same work on one machine."""

import numpy as np
import pyarrow as pa
import pytest

import nbsql

EVERY_KIND = {
    "binned": nbsql.Binned(edges=[0.5, 1.5]),
    "quantiles": "binned",
    "smooth": "kde",
    "calls": "poisson",
    "clicks": "multinomial",
    "views": "multinomial",
    "flag": "bernoulli",
    "tags": "complement",
    "note": nbsql.Text(ngrams=2),
    "title": nbsql.Text(tfidf=True),
    "body": nbsql.Text(model="bernoulli"),
}


def customers(size=600, seed=0):
    """A column for each of EVERY_KIND and some for the usual kinds, sorted by class."""
    random = np.random.default_rng(seed)
    shift = np.sort(random.integers(3, size=size))

    def words():
        return [[f"w{w}" for w in random.integers(10 * s, 10 * s + 40, 6)] for s in shift]

    return pa.table(
        {
            "id": np.arange(size),
            "label": np.array(["a", "b", "c"])[shift],
            "plan": [f"p{level}" for level in random.integers(0, 3 + shift)],
            "age": pa.array(random.normal(shift), mask=random.random(size) < 0.1),
            "far": 1e9 + random.normal(shift),
            **{name: random.normal(shift) for name in ("binned", "quantiles", "smooth")},
            **{name: random.poisson(1 + shift) for name in ("calls", "clicks", "views")},
            "flag": random.random(size) < 0.3 + 0.2 * shift,
            "tags": words(),
            **{name: [" ".join(each) for each in words()] for name in ("note", "title", "body")},
            "weight": random.integers(0, 4, size) / 2,
        }
    )


def assert_same_model(model, expected, rows):
    """The same counts and moments, and so the same probabilities."""
    for query in (
        "SELECT (feature, value, class), n FROM nb_{}.counts",
        "SELECT class, n FROM nb_{}.classes",
        *(f"SELECT (feature, class), {x} FROM nb_{{}}.moments" for x in ("n", "mean", "m2")),
    ):
        ours, theirs = (m.con.sql(query.format(m.name)).fetchall() for m in (model, expected))
        assert len(ours) == len(theirs)
        assert dict(ours) == pytest.approx(dict(theirs), rel=1e-9, abs=1e-12)
    assert model.record.rows == expected.record.rows
    ours, theirs = (
        m.predict_proba(rows).select("map_values(probabilities)").fetchall()
        for m in (model, expected)
    )
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=1e-9)


def assert_same_rows(frame, relation):
    """A Spark result and a DuckDB one, matched by `id`."""
    ours, theirs = frame.toArrow().sort_by("id"), relation.order("id").to_arrow_table()
    assert ours.column_names == theirs.column_names
    assert _rounded(ours.to_pylist()) == _rounded(theirs.to_pylist())


def _rounded(value):
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(each) for each in value]
    return round(value, 7) if isinstance(value, float) else value
