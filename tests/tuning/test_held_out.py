"""What tuning works out in NumPy for each kind is what DuckDB counts and scores."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from nbsql.counting import count, measure_idf
from nbsql.scoring.explanation import PRIOR, explanation_query
from nbsql.scoring.inputs import Input
from nbsql.scoring.scorer import fresh_scorer
from nbsql.sql import Sql, literal
from nbsql.tuning import interactions, tuner
from nbsql.tuning.axes import axes_of
from nbsql.tuning.candidates import Role
from nbsql.tuning.pairs import grid
from tests.helpers import mixed
from tests.tuning.tables import auto


def scored_by_duckdb(sample, plan, features, fold):
    """By feature, class and row, for one fold, from the counts of the others."""
    rows, session = sample.rows, sample.rows.session
    rest, held = (
        replace(rows, relation=Sql(f"(FROM {rows.relation} WHERE nb__held_out {sign} {fold})"))
        for sign in ("<>", "=")
    )
    statistics = count(rest, features, measure_idf(rest, features))
    scorer = fresh_scorer(session, replace(plan, features=tuple(features)), statistics)
    query = explanation_query(
        scorer, Input.of_training(held), literal(["nb__example"]), detail=True
    )
    found = np.zeros((len(features), len(sample.classes), len(sample)))
    for row, _, feature, _, label, contribution in session.rows(query):
        if feature != PRIOR:
            found[int(feature), sample.classes.labels.index(label), row] += contribution
    return found[:, :, sample.folds == fold]


def as_scored(candidate, name):
    feature = replace(candidate.features[0], name=name)
    purity = {Role.TERMS: 0, Role.WEIGHTED_TERMS: 1}.get(candidate.role)
    return feature if purity is None else feature.with_settings(purity=purity)


@pytest.mark.parametrize("weight", [1, 0.01])
def test_held_out_contributions_are_the_scorers(con, monkeypatch, weight):
    table = mixed(600).select(["y", "level", "number", "size", "events", "body"])
    table = table.append_column("w", pa.array([weight] * 600))
    offer, compared = tuner._offers, set()

    def offer_and_compare(sample, plan, *rest):
        singles = list(offer(sample, plan, *rest))
        casts = list(dict.fromkeys(each.cast for each in singles if each.cast))
        root = grid(sample, axes_of(sample, casts[:2], 4))
        candidates = [
            *singles,
            *interactions.for_covariance(sample, casts),
            interactions.with_its_feature(sample, interactions._as_candidate(sample, root)),
        ]
        features = [as_scored(each, str(number)) for number, each in enumerate(candidates)]
        found = scored_by_duckdb(sample, plan, features, fold=3)
        for each, expected in zip(candidates, found, strict=True):
            ours = each.contributions[:, sample.folds == 3]
            assert ours - ours[0] == pytest.approx(expected - expected[0], abs=0.01), each.role
            compared.add(each.role)
        return singles

    monkeypatch.setattr(tuner, "_offers", offer_and_compare)
    auto(con, table, weight="w", kinds={"body": "text"})
    assert compared == set(Role) - {Role.CLOCK, Role.CODES}
