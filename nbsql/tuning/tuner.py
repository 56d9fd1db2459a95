"""The steps of tuning, in order."""

import logging
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import count

from threadpoolctl import threadpool_limits

from nbsql.data import WeightedRows
from nbsql.kinds import Feature, Gaussian, Text
from nbsql.planning import Plan
from nbsql.planning.planner import unique_name
from nbsql.sql import Sql
from nbsql.tuning.arrays import short
from nbsql.tuning.calibration import judge
from nbsql.tuning.candidates import Candidate, Role, shortlist
from nbsql.tuning.columns import for_number
from nbsql.tuning.given import for_given
from nbsql.tuning.interactions import with_its_feature
from nbsql.tuning.ordering import Order
from nbsql.tuning.sample import Sample
from nbsql.tuning.search import Fit, after_trials, with_interactions
from nbsql.tuning.survey import leave_out, survey
from nbsql.tuning.texts import for_strings

_log = logging.getLogger("nbsql")

# A Newton step reads judged rows x classes x weights numbers, and multiplies them by weights.
_MOST_WEIGHTS = 160
_WEIGHTS_FOR_RULES = 30
_MOST_NUMBERS = 12_000_000
_USUAL_SCORES = 80_000
_USUAL_JUDGED_ROWS = 3_000
_LEAST_JUDGED_ROWS = 200

_INTERACTIONS = (Role.COVARIANCE, Role.RULES)


def tune(
    rows: WeightedRows,
    classes_table: Sql,
    plan: Plan,
    open_names: Collection[str],
    optional: Collection[str] = (),
    textbook: bool = False,
) -> Plan:
    """The classic plan, with better features for its open columns, and a weight for each.

    `optional` features may be left out, or read in another way than their type suggests.
    `textbook` keeps the textbook's smoothing, because the user has set its `alpha`.
    """
    if not plan.features:
        return plan
    # The matrices are small, and on a busy machine BLAS's threads mostly wait for each other.
    with threadpool_limits(1, "blas"), rows.session.scratch_scope():
        _log.info("Tuning on a sample")
        classes = plan.classes(rows.session, classes_table)
        plan, sample, orders = survey(rows, classes, plan, open_names, optional)
        if not plan.features:
            return plan
        offered = sum(1 + isinstance(feature.kind, Gaussian) for feature in plan.features)
        judged, most_weights = _budget(sample, offered)
        sample = replace(sample, judged=judged, textbook=plan.smoothing if textbook else None)
        offers = _offers(sample, plan, open_names, optional, orders)
        is_wide = judged and offered > most_weights
        singles = shortlist(sample, offers, most_weights) if is_wide else list(offers)
        if not judged:  # No class has a second row to test the first on.
            return _with_features(plan, dict.fromkeys(singles, 1.0))
        _log.info("Weighing %d features", len(singles))
        clocks = [each for each in singles if each.role is Role.CLOCK]
        fit = after_trials(Fit.of(sample, [each for each in singles if each not in clocks]))
        fit, honest = with_interactions(fit) if plan.interactions else (fit, fit)
        verdict = judge(honest)
        calibrated = (fit.weights * verdict.sharpness).tolist()
        weights = {
            with_its_feature(sample, each): weight
            for each, weight in zip(fit.candidates, calibrated, strict=True)
            if weight or each.role not in _INTERACTIONS
        }
        weights |= _clock_weights(fit, clocks)
    plan = replace(plan, estimated_accuracy=verdict.accuracy, estimated_roc_auc=verdict.roc_auc)
    return _with_features(plan, weights)


def _budget(sample: Sample, offered: int) -> tuple[int, int]:
    """How many rows to judge, and how many weights to give to single columns."""
    classes = len(sample.classes)
    weights = min(offered, _MOST_WEIGHTS, _MOST_NUMBERS // (_LEAST_JUDGED_ROWS * classes))
    affordable = _MOST_NUMBERS // (classes * (weights + _WEIGHTS_FOR_RULES))
    wanted = max(_USUAL_SCORES // classes, _USUAL_JUDGED_ROWS)
    return min(wanted, max(affordable, _LEAST_JUDGED_ROWS), sample.judged), weights


def _offers(
    sample: Sample,
    plan: Plan,
    open_names: Collection[str],
    optional: Collection[str],
    orders: dict[str, Order],
) -> Iterator[Candidate]:
    """Every candidate over one column."""
    given = []
    for feature in plan.features:
        if feature.name not in open_names:
            given.append(feature)
        elif isinstance(feature.kind, Gaussian):
            yield from for_number(sample, feature, orders.get(feature.name))
        elif isinstance(feature.kind, Text) and sample.textbook:
            given.append(replace(feature, kind=Text(tfidf=True)))
        else:
            is_optional = feature.name in optional and not sample.textbook
            yield from for_strings(sample, feature, is_optional)
    yield from for_given(sample, plan, given)


def _clock_weights(fit: Fit, clocks: list[Candidate]) -> dict[Candidate, float]:
    """Weighed last, so that the others are right for later rows, to which a clock adds nothing."""
    if not clocks or fit.sample.in_time_order:
        return dict.fromkeys(clocks, 0.0)
    return dict(zip(clocks, fit.beside(clocks).tolist(), strict=True))


def _with_features(plan: Plan, weights: dict[Candidate, float]) -> Plan:
    """The features that have weight, and one for each column that stays, to describe it by."""
    drafted = {feature.columns: feature.name for feature in plan.features}
    by_name: dict[str, list[Feature]] = {name: [] for name in drafted.values()}
    singles = {each: weight for each, weight in weights.items() if each.role not in _INTERACTIONS}
    for feature in _weighted(singles):
        by_name[drafted[feature.columns]].append(feature)
    features, taken, numbers = [], set(by_name), count(1)
    for name, found in by_name.items():
        # The column's own feature; or if that has been dropped, the next in its place.
        found.sort(key=lambda feature: feature.name != drafted[feature.columns])
        features += [replace(feature, name=name) for feature in found[:1]]
        features += [replace(f, name=unique_name(f.name, taken)) for f in found[1:] if f.weight]
    for feature in _weighted({each: w for each, w in weights.items() if each not in singles}):
        name = unique_name(feature.name or f"rules {next(numbers)}", taken)
        features.append(replace(feature, name=name))
    plan = leave_out(plan, {name: "identifier" for name, found in by_name.items() if not found})
    return replace(plan, features=tuple(features))


def _weighted(weights: dict[Candidate, float]) -> list[Feature]:
    """A text's two candidates are one feature, mixed by `purity`."""
    features: list[Feature] = []
    for candidate, weight in weights.items():
        if candidate.role is Role.WEIGHTED_TERMS:
            plain = features.pop()
            both = weight + plain.weight
            mixed = plain.with_settings(purity=round(weight / both, 3) if both else 0.5)
            features.append(replace(mixed, weight=short(both, 4)))
        else:
            features += (replace(each, weight=short(weight, 4)) for each in candidate.features)
    return features
