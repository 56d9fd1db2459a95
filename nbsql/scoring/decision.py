"""From scores to probabilities, and from probabilities to a prediction."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from nbsql.checks import check_number
from nbsql.data import Classes, Priors, Variable
from nbsql.errors import OptionError
from nbsql.kinds.terms import IMPOSSIBLE
from nbsql.scoring.steps import Step
from nbsql.sql import Sql, Template, literal

_sql = Template("scoring/decision")

_THRESHOLD_NEEDS = "needs positive, the class that it is for, and cannot go with costs."

Costs = Mapping[Any, Mapping[Any, float]]
"""By the actual label, and then by the predicted one."""


class DecisionSql(NamedTuple):
    """A decision's options as SQL: literals from Python, parameters in a macro, or None."""

    positive: Sql | None = None
    min_probability: Sql | None = None
    min_margin: Sql | None = None
    costs: Sql | None = None
    priors: Sql | None = None
    threshold: Sql | None = None


@dataclass(frozen=True)
class Decision:
    """How to choose a class. `Model.predict` describes the options."""

    positive: Any = None
    min_probability: float | None = None
    min_margin: float | None = None
    costs: Costs | None = None
    priors: Priors | None = None
    threshold: float | None = None

    def as_sql(self, classes: Classes) -> DecisionSql:
        """Checked against the classes."""

        def text(label: Any, role: str) -> str:
            return classes.texts[classes.index(label, role)]

        given: dict[str, Any] = {}
        if self.positive is not None:
            given["positive"] = text(self.positive, "positive")
        if self.threshold is not None and (self.positive is None or self.costs is not None):
            raise OptionError(f"threshold {_THRESHOLD_NEEDS}")
        for name in ("threshold", "min_probability", "min_margin"):
            if getattr(self, name) is not None:
                given[name] = check_number(name, getattr(self, name), 0, 1)
        if self.priors is not None:
            given["priors"] = dict(
                zip(classes.texts, classes.resolve_priors(self.priors), strict=True)
            )
        if self.costs is not None:
            rows = self.costs.values() if isinstance(self.costs, Mapping) else [None]
            if not all(isinstance(row, Mapping) for row in rows):
                raise OptionError("costs must look like {actual: {predicted: cost}}.")
            given["costs"] = {
                text(actual, "costs"): {
                    text(predicted, "costs"): check_number("A cost", cost, -float("inf"))
                    for predicted, cost in row.items()
                }
                for actual, row in self.costs.items()
            }
        return DecisionSql(**{name: literal(value) for name, value in given.items()})


def own_log_priors(classes: Classes) -> list[float]:
    return [math.log(prior) if prior else IMPOSSIBLE for prior in classes.priors]


def given_log_priors(classes: Classes, decision: DecisionSql) -> Sql | None:
    """A list by class, if the decision may replace the model's priors."""
    priors = decision.priors
    return priors and _sql.log_priors(classes, priors, own_log_priors(classes), IMPOSSIBLE)


def deciding_steps(
    classes: Classes, scores: Sequence[Variable], decision: DecisionSql, is_plain: bool
) -> list[Step]:
    """From a list `nb__scores`, or a column for each class, to the choice.

    Lists read best, and columns run faster.
    """
    columns = [each.ref for each in scores if each.label != "scores"]
    listed = [Variable("scores", _sql.listed(columns))] if columns else []
    if columns and not is_plain:
        pairs = zip(classes.names, columns, strict=True)
        odds = [Variable(f"odds_{name}", _sql.odds(score)) for name, score in pairs]
        refs = [each.ref for each in odds]
        summed = [Variable("unnormalised", _sql.if_possible(_sql.listed(refs)))]
        total, likeliest = _sql.if_possible(_sql.sum_of(refs)), _sql.first_best(refs)
    else:
        odds, summed = [Variable("unnormalised", _sql.unnormalised())], []
        total, likeliest = _sql.total(), _sql.likeliest()
    has_rule = decision.costs or decision.threshold
    summed += [Variable("total", total), Variable("likeliest" if has_rule else "choice", likeliest)]
    steps = [
        Step("compared", [*listed, Variable("top", _sql.top(columns))]),
        Step("exponentiated", odds),
        Step("decided", summed),
    ]
    if has_rule:
        choice = _sql.choice(classes, decision, _THRESHOLD_NEEDS)
        steps.append(Step("chosen", [Variable("choice", choice)]))
    return steps
