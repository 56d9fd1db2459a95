"""Weighing candidates, adding those that the remaining errors ask for, and dropping the idle."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from nbsql.data import Cast
from nbsql.tuning.arrays import Floats
from nbsql.tuning.candidates import Candidate, Role, significance
from nbsql.tuning.interactions import Forest, for_covariance, for_pairs
from nbsql.tuning.sample import Sample
from nbsql.tuning.weights import Objective, Penalty

_COLUMN_RIDGE = 10.0
_RULES_RIDGE = 60.0
_TEXT_RIDGE = 1.0
_IMMOVABLE_RIDGE = 1e9

# One of many that were tried must clear a bar, which grows as the noise in the loss does.
_BAR = 0.1

# These are in nats, summed over the judged rows.
_LEAST_GAIN = 1.0
_LEAST_GAIN_PER_TREE = 0.3
_LEAST_GAIN_IN_A_TRIAL = 6.0

_MOST_CLASSES_FOR_RULES = 128
_MOST_ROUNDS = 6
_MOST_LEAVES = 2_000

# Sound trees seem to gain up to so many times what their twins confirm.
_USUAL_FLATTERY = 3.0

# A tree with less would take time to read and to score, and change nothing.
_LEAST_WEIGHT = 0.01

# These are shares of the loss.
_LEAST_GAIN_IN_A_ROUND = 0.01
_LEAST_GAIN_PER_LEAF = 3e-5
_LEAST_GAIN_ON_A_MILLION_ROWS = 0.01
_MOST_GAIN_ASKED = 0.03


@dataclass(frozen=True)
class Fit:
    """Candidates with the weights that suit them best."""

    sample: Sample
    candidates: list[Candidate]
    objective: Objective
    weights: Floats

    @classmethod
    def of(cls, sample: Sample, candidates: list[Candidate], start: Floats | None = None) -> "Fit":
        contributions = [each.contributions for each in candidates]
        objective = Objective(sample, contributions, _penalties(sample, candidates))
        return cls(sample, candidates, objective, objective.minimise(start))

    @cached_property
    def evidence(self) -> Floats:
        return self.objective.evidence(self.weights)

    @cached_property
    def loss(self) -> float:
        return self.objective.loss(self.evidence)

    @property
    def used(self) -> list[Candidate]:
        return [each for each, weight in zip(self.candidates, self.weights, strict=True) if weight]

    def adding(self, offers: Iterable[Candidate]) -> "Fit":
        """Rules of no weight make room for them."""
        if not (added := list(offers)):
            return self
        idle = set(self.candidates) - set(self.used)
        return self.without([each for each in idle if each.role is Role.RULES], added)

    def without(self, dropped: Sequence[Candidate], added: Sequence[Candidate] = ()) -> "Fit":
        kept = [index for index, each in enumerate(self.candidates) if each not in dropped]
        candidates = [*(self.candidates[index] for index in kept), *added]
        return Fit.of(self.sample, candidates, np.pad(self.weights[kept], (0, len(added))))

    def beside(self, others: Sequence[Candidate]) -> Floats:
        """Weights for other candidates, while these stay as they are."""
        contributions = [self.evidence, *(each.contributions for each in others)]
        penalties = [Penalty(1, _IMMOVABLE_RIDGE), *(Penalty(0, _COLUMN_RIDGE) for _ in others)]
        start = np.append(1.0, np.zeros(len(others)))
        return Objective(self.sample, contributions, penalties).minimise(start)[1:]


def after_trials(fit: Fit) -> Fit:
    """Without the candidates that were on trial and did not prove themselves."""
    in_use = dict.fromkeys(each.trial for each in fit.used)
    if idle := [each for each in fit.candidates if each.trial and each.trial not in in_use]:
        fit = fit.without(idle)
    for trial in filter(None, in_use):
        suspects = [each for each in fit.candidates if each.trial == trial]
        rest = fit.without(suspects)
        # To lose a whole column, it must be useless. An extra must also pay for its time.
        is_whole_column = trial == suspects[0].features[0].columns[0].name
        least_gain = max(_LEAST_GAIN_IN_A_TRIAL, 0 if is_whole_column else _worthwhile_gain(fit))
        if suspects[0].is_bulky:
            least_gain = max(least_gain, _MOST_GAIN_ASKED * fit.loss)
        fit = fit if rest.loss - fit.loss >= least_gain else rest
    return fit


def with_interactions(fit: Fit) -> tuple[Fit, Fit]:
    """Add a covariance, then pairs, then rounds of trees, as long as each pays for itself.

    The second fit is the first as if every tree met every row for the first time.
    """
    sample, casts = fit.sample, _strongest_first(fit)
    richer = fit.adding(for_covariance(sample, casts))
    fit = richer if fit.loss - richer.loss >= _worthwhile_gain(fit) else fit
    if len(casts) < 2 or len(sample.classes) > _MOST_CLASSES_FOR_RULES:
        return fit, fit
    without_rules, forest = fit, Forest(sample, casts)
    fit = fit.adding(for_pairs(sample, casts, fit.objective.errors(fit.evidence)))
    for _ in range(_MOST_ROUNDS):
        before = fit.loss
        fit = fit.adding(forest.next_round(fit.objective.likelihoods(fit.evidence)))
        is_full = sum(each.leaves for each in fit.used) > _MOST_LEAVES
        least_gain = max(_LEAST_GAIN_IN_A_ROUND * before, _worthwhile_gain(fit))
        if is_full or before - fit.loss < least_gain:
            break
    return _if_confirmed(without_rules, _pruned(fit))


def _pruned(fit: Fit) -> Fit:
    """Without the trees that gain too little for their size."""
    leaves = np.array([each.leaves for each in fit.candidates])
    prices = _LEAST_GAIN_PER_TREE * (leaves > 0) + _LEAST_GAIN_PER_LEAF * leaves * fit.loss
    kept = fit.objective.worth_their_price(fit.weights, prices)
    pairs = zip(fit.candidates, kept, strict=True)
    return fit.without([each for each, stays in pairs if each.leaves and not stays])


def _if_confirmed(plain: Fit, with_rules: Fit) -> tuple[Fit, Fit]:
    """The rules, as far as their gain holds on rows that they have not seen."""
    unseen = [
        each if each.unseen is None else replace(each, contributions=each.unseen)
        for each in with_rules.candidates
    ]
    honest = Fit.of(plain.sample, unseen, with_rules.weights)
    gain, apparent_gain = plain.loss - honest.loss, plain.loss - with_rules.loss
    trees = sum(each.role is Role.RULES for each in honest.used)
    if gain < _worthwhile_gain(plain) + _LEAST_GAIN_PER_TREE * trees:
        return plain, plain
    trust = gain / max(apparent_gain / _USUAL_FLATTERY, gain)
    weights = trust * with_rules.weights + (1 - trust) * honest.weights
    is_idle = [each.role is Role.RULES for each in with_rules.candidates] & (
        weights < _LEAST_WEIGHT
    )
    return replace(with_rules, weights=np.where(is_idle, 0, weights)), honest


def _worthwhile_gain(fit: Fit) -> float:
    """The larger the table, the more time a feature costs, and the more it must gain."""
    share = _LEAST_GAIN_ON_A_MILLION_ROWS * math.sqrt(fit.sample.draw.population / 1e6)
    return max(min(share, _MOST_GAIN_ASKED) * fit.loss, _LEAST_GAIN)


def _strongest_first(fit: Fit) -> list[Cast]:
    """What interactions may read."""
    singles = [each for each in fit.candidates if each.cast]
    singles.sort(key=lambda each: -significance(fit.sample, each))
    return list(dict.fromkeys(each.cast for each in singles if each.cast))


def _penalties(sample: Sample, candidates: Sequence[Candidate]) -> list[Penalty]:
    """Without evidence the columns share one vote, a text has its own, and the rest have none."""
    bar = _BAR * math.sqrt(sample.votes[: sample.judged].sum())
    special = {
        Role.RULES: Penalty(0, _RULES_RIDGE, bar),
        Role.CODES: Penalty(0, _COLUMN_RIDGE, bar),
        Role.TERMS: Penalty(1, _TEXT_RIDGE),
        Role.WEIGHTED_TERMS: Penalty(1, _TEXT_RIDGE),
    }
    voters = sum(len(each.features) for each in candidates if each.role not in special)
    return [special.get(each.role) or Penalty(1 / voters, _COLUMN_RIDGE) for each in candidates]
