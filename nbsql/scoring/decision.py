"""From scores to probabilities, and from probabilities to a prediction."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from nbsql.checks import check_number
from nbsql.data import Classes, Priors, Variable
from nbsql.errors import OptionError
from nbsql.scoring.pipeline import Step
from nbsql.scoring.scorer import Scorer
from nbsql.sql import Sql, Template, literal

_sql = Template("scoring/decision")

_FEW_CLASSES = 8


class Rules(NamedTuple):
    """A decision's options as SQL: literals from Python, parameters in a macro, or None."""

    positive: Sql | None = None
    min_probability: Sql | None = None
    min_margin: Sql | None = None
    costs: Sql | None = None
    priors: Sql | None = None


@dataclass(frozen=True)
class Decision:
    """How to choose a class.

    positive: report this class's probability, not the predicted class's.
    min_probability, min_margin: predict NULL if the chosen class's probability, or its lead over
        the next, is less.
    costs: `{actual: {predicted: cost}}`; choose the least expected cost. Unlisted mistakes cost 1.
    priors: score as if the model had these: "uniform", "empirical" or `{label: p}`.
    """

    positive: Any = None
    min_probability: float | None = None
    min_margin: float | None = None
    costs: Mapping[Any, Mapping[Any, float]] | None = None
    priors: Priors | None = None

    def rules(self, classes: Classes) -> Rules:
        """Checked against the classes."""

        def text(label: Any, role: str) -> str:
            return classes.texts[classes.index(label, role)]

        given: dict[str, Any] = {}
        if self.positive is not None:
            given["positive"] = text(self.positive, "positive")
        for name in ("min_probability", "min_margin"):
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
        return Rules(**{name: literal(value) for name, value in given.items()})


def scoring_steps(scorer: Scorer, rules: Rules, compact: bool, relative: bool = True) -> list[Step]:
    """From the codes to `nb__scores`, their `nb__odds` and `nb__total`, and the `nb__place` of
    the choice. See `sum_steps` for the shapes."""
    classes, sums = scorer.classes, scorer.sums(relative, compact)
    # With few classes, a plain prediction needs no lists, and DuckDB drops the unused ones.
    columns = [each.ref for each in sums.by_class] if len(classes) <= _FEW_CLASSES else []
    unadjusted = Variable("sums" if rules.priors else "scores", sums.scores)
    scores = (
        Variable("scores", _sql.with_priors(classes, rules.priors)) if rules.priors else unadjusted
    )
    odds = Variable("odds", _sql.odds())
    total = Variable("total", _sql.total(columns, rules))
    place = Variable("place", _sql.place(classes, columns, rules))
    return [
        ("looked_up", sums.terms),
        ("summed", sums.by_class),
        ("listed", [unadjusted]),
        ("adjusted", [scores] if rules.priors else []),
        ("compared", [scores.carried(), Variable("highest", _sql.highest(columns, rules))]),
        ("checked", [scores.carried(), Variable("top", _sql.possible_top())]),
        ("exponentiated", [odds]),
        ("decided", [odds.carried(), total, place]),
    ]
