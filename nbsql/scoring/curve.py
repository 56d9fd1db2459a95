"""From a probability to a decision: what each threshold would flag, and which one to take."""

from dataclasses import dataclass, replace
from decimal import ROUND_FLOOR, Decimal
from typing import Any, NamedTuple

from nbsql.checks import check_number
from nbsql.errors import DataError, OptionError, listing
from nbsql.scoring.evaluation import judged, plain_count, positive_index
from nbsql.scoring.scores import Scoring
from nbsql.sql import Session, Sql, Template, literal
from nbsql.wording import count, percent

_sql = Template("scoring/curve")

_SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.75, 1.0)


class Cutoff(NamedTuple):
    """A threshold, and what it does. The rates are those among the rows that have a label."""

    positive: Any
    threshold: float
    flagged: float
    precision: float | None
    recall: float | None
    false_positive_rate: float | None
    lift: float | None


@dataclass(frozen=True)
class Goal:
    """What a threshold is to give. `Model.threshold` describes the options."""

    precision: float | None = None
    recall: float | None = None
    flagged: float | None = None

    def checked(self) -> tuple[str, float]:
        given = {name: value for name, value in vars(self).items() if value is not None}
        if len(given) != 1:
            raise OptionError("Give one of precision, recall and flagged.")
        name, value = given.popitem()
        return name, check_number(name, value, 0, float("inf") if name == "flagged" else 1)


def curve_query(scoring: Scoring, weight: Sql | None, positive: Any) -> Sql:
    return _sql.curve(judged(scoring, weight), _index(scoring, positive), bool(weight))


def find_cutoff(
    session: Session, scoring: Scoring, weight: Sql | None, positive: Any, goal: Goal
) -> Cutoff:
    """Rows without a label count as flagged, since `predict` will flag them."""
    (measure, wanted), index = goal.checked(), _index(scoring, positive)
    label = scoring.scorer.classes.labels[index - 1]
    scoring = _with_target(scoring) if measure == "flagged" else scoring
    rows = judged(scoring, weight, unlabelled=True)
    [(found, nearest)] = session.rows(_sql.search(rows, index, measure, wanted))
    if found:
        return _cutoff(label, *found)
    if measure != "flagged" and nearest is None:
        raise DataError(f"No row is labelled {label!r}, so there is no {measure} to measure.")
    if measure != "flagged":
        raise DataError(
            f"No threshold gives {label!r} a {measure} of {percent(wanted)} on these rows. "
            f"The most is {percent(nearest)}."
        )
    if nearest is None:
        raise DataError("There are no rows to flag.")
    raise DataError(
        f"No threshold flags only {count(wanted)} of these rows. The fewest is {count(nearest)}, "
        f"which share the highest probability of {label!r}."
    )


def some_cutoffs(
    session: Session, scoring: Scoring, weight: Sql | None, positive: Any
) -> list[Cutoff]:
    """The curve in a few lines: those that flag the top 1%, 2%, 5%, ... of the rows."""
    index = _index(scoring, positive)
    found = session.rows(_sql.by_share(judged(scoring, weight, unlabelled=True), index, _SHARES))
    if not found:
        raise DataError("There are no rows to flag.")
    return [_cutoff(scoring.scorer.classes.labels[index - 1], *each) for (each,) in found]


def _index(scoring: Scoring, positive: Any) -> int:
    classes = scoring.scorer.classes
    if (index := positive_index(classes, positive)) is None:
        raise OptionError(
            "Name the class to flag, with positive= (--positive). "
            f"The classes are {listing(classes.sorted_labels)}."
        )
    return index


def _with_target(scoring: Scoring) -> Scoring:
    """Where the rows lack the target column, it reads as NULL."""
    source, target = scoring.rows.source, scoring.scorer.classes.target
    assert source
    if not source.has(target.name):
        parsed = {**source.parsed, target.name: literal(None)}
        source = replace(source, columns=(*source.columns, target), parsed=parsed)
    return replace(scoring, rows=replace(scoring.rows, source=source))


def _cutoff(label: Any, low: float | None, high: float, flagged: float, *rates: Any) -> Cutoff:
    """With the threshold of the fewest digits, which is the one that a person can type."""
    exact = Decimal(high)
    steps = (Decimal(1).scaleb(exact.adjusted() - digits) for digits in range(18))
    rounded = (float(exact.quantize(step, ROUND_FLOOR)) for step in steps)
    threshold = next(each for each in rounded if each >= low) if low else 0.0
    return Cutoff(label, threshold, plain_count(flagged), *rates)
