"""Features on offer, each with its held-out contributions."""

import heapq
import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum

import numpy as np

from nbsql.data import Cast
from nbsql.kinds import Feature
from nbsql.tuning.arrays import Floats, totals
from nbsql.tuning.axes import Node
from nbsql.tuning.sample import Sample


class Role(Enum):
    """What a candidate is, which settles how its weight is penalised."""

    COLUMN = "a column's levels or bins, or a kind that the user chose"
    CLOCK = "the bins of a column whose range new rows lie beyond"
    BINS = "the bins of a number that also has a trend"
    TREND = "a number's straight-line effect"
    CODES = "whole numbers as levels"
    TERMS = "a text's terms, all trusted alike"
    WEIGHTED_TERMS = "the same terms, each times its entropy weight"
    COVARIANCE = "the numbers together"
    RULES = "the leaves of a tree"


@dataclass(frozen=True, eq=False)
class Candidate:
    """Features that share one weight. Usually there is one."""

    features: tuple[Feature, ...]
    role: Role
    contributions: Floats
    """Of them all, by class and judged row."""

    cast: Cast | None = None
    """What it reads, if interactions may read that too."""
    trial: str | None = None
    """The candidates of one trial stay only if together they clearly lower the loss."""
    tree: Node | None = None
    """Most are dropped, so only those that stay become a feature."""
    unseen: Floats | None = None
    """For a tree, contributions that owe nothing to the row's own label."""
    leaves: int = 0
    is_bulky: bool = False
    """Whether it may have too many levels for macros to hold."""


def significance(sample: Sample, candidate: Candidate) -> float:
    """The score test of its weight being 0, beside the prior alone, in standard errors."""
    labels, votes = sample.labels[: sample.judged], sample.votes[: sample.judged]
    shares = totals(labels, votes, len(sample.classes)) / votes.sum()
    centred = candidate.contributions - (candidate.contributions @ votes / votes.sum())[:, None]
    slopes = centred[labels, np.arange(len(labels))] - shares @ centred
    variance = (votes**2 / sample.support[: sample.judged]) @ slopes**2
    return round(float(votes @ slopes) / math.sqrt(variance + 1e-12), 6)


def shortlist(sample: Sample, offers: Iterable[Candidate], most: int) -> list[Candidate]:
    """About `most` candidates at most, out of far more than memory would hold.

    One keeps its own weight only if it stands out beyond the best of so many useless ones. The
    rest share a weight by role, so that weak evidence still adds up and luck earns nothing.
    """
    strong: list[tuple[float, int, Candidate]] = []
    pools: dict[Role, tuple[list[Feature], Floats]] = {}
    kept = []

    def pool_weakest() -> None:
        weak = heapq.heappop(strong)[2]
        if weak.trial is None:
            features, sums = pools.setdefault(weak.role, ([], np.zeros_like(weak.contributions)))
            features += weak.features
            sums += weak.contributions

    offered = 1
    for offered, offer in enumerate(offers, 1):
        if offer.role in (Role.TERMS, Role.WEIGHTED_TERMS):
            kept.append(offer)
            continue
        heapq.heappush(strong, (significance(sample, offer), -offered, offer))
        if len(strong) > most:
            pool_weakest()
    # Any two held-out rows vouch for each other, which doubles the variance of the test.
    while strong and strong[0][0] < 2 * math.sqrt(math.log(offered)):
        pool_weakest()
    kept += [offer for _, _, offer in sorted(strong, key=lambda each: -each[1])]
    for role, (features, sums) in pools.items():
        # Thousands of columns are slow to count twice, so their bins must add to their trends.
        kept.append(
            Candidate(
                tuple(features), role, sums, trial="pooled bins" if role is Role.BINS else None
            )
        )
    return kept
