"""Models side by side on the same rows, and whether their differences exceed chance."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from nbsql.errors import OptionError, listing
from nbsql.scoring import Decision, Input
from nbsql.scoring.evaluation import Evaluation, evaluate, judged, weight_of
from nbsql.scoring.scores import Scoring
from nbsql.sources import open_source
from nbsql.sql import Session, Template
from nbsql.sql.columns import fold_case
from nbsql.storage import StoredModel

_sql = Template("scoring/comparison")
_log = logging.getLogger("nbsql")


class Difference(NamedTuple):
    """A model's metric less that of the first model."""

    model: str
    metric: str
    difference: float
    p_value: float
    verdict: Literal["better", "worse", "within chance"]


@dataclass(frozen=True)
class Comparison:
    """Each model's metrics by its name, and the tests of its accuracy and log loss."""

    evaluations: dict[str, Evaluation]
    differences: list[Difference]


def compare_models(
    models: Sequence[StoredModel], source: Any, weight: str | None, decision: Decision
) -> Comparison:
    """See `nbsql.compare`."""
    names, evaluations, losses = _names(models), {}, []
    if any(each.con is not models[0].con for each in models):
        raise OptionError(
            "The models must share a connection. ATTACH the other's file, and load it with "
            "database=."
        )
    with Session(models[0].con) as session:
        for name, model, rows in zip(names, models, _opened(session, models, source), strict=True):
            _log.info("Evaluating %s", name)
            scorer = model.scorer(session)
            scoring = Scoring(scorer, rows, decision.as_sql(scorer.classes))
            counts_as = weight_of(scoring, weight)
            evaluations[name] = found = evaluate(session, scoring, counts_as, decision.positive)
            decision = replace(decision, positive=found.positive)  # The first's default is all's.
            query = _sql.losses(judged(scoring, counts_as, "nb__row"))
            losses.append(session.scratch("losses", query))
        differences = [
            Difference(name, metric, *tested)
            for name, own in zip(names[1:], losses[1:], strict=True)
            for metric, _, _, *tested in session.rows(_sql.paired(losses[0], own, len(names) - 1))
        ]
    return Comparison(evaluations, differences)


def _names(models: Sequence[StoredModel]) -> list[str]:
    """With their databases, where that is all that tells them apart."""
    plain = [each.schema.model for each in models]
    names = [
        f"{each.schema.database}.{name}" if plain.count(name) > 1 else name
        for each, name in zip(models, plain, strict=True)
    ]
    if len(set(names)) < len(names):
        raise OptionError(f"A model is given twice: {listing(plain)}.")
    return names


def _opened(session: Session, models: Sequence[StoredModel], source: Any) -> Iterator[Input]:
    """Once for all, as a stream must be; unless the models read a column in different ways."""
    for model in models:
        model.refresh(session)
    targets = [model.plan.target.name for model in models]
    if len(set(map(fold_case, targets))) > 1:
        raise OptionError(f"The models predict different columns: {listing(targets)}.")
    columns = [column for model in models for column in (model.plan.target, *model.plan.columns)]
    ways = {(fold_case(each.name), each.type, each.notation): each for each in columns}
    if len(ways) == len({name for name, *_ in ways}):
        shared = open_source(session, source, list(ways.values()), labels=targets[:1])
        return (Input.of(shared) for _ in models)
    return (model.open_rows(session, source, labelled=True)[1] for model in models)
