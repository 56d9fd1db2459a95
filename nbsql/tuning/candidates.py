"""The features that `auto` tries for each column."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from nbsql.data import Cast
from nbsql.kinds import Binned, Categorical, Feature, Gaussian, Text
from nbsql.kinds.binned import CALENDAR_PARTS
from nbsql.kinds.edges import choose_edges
from nbsql.planning.planner import prepare, unique_name
from nbsql.sql import Column
from nbsql.tuning.sample import Sample

_LEAST_BINS, _MOST_BINS = 8, 128


class Role(Enum):
    """How a candidate is held out and penalised."""

    GIVEN = "the user's own, or one that needs no choice"
    COLUMN = "a column's levels or fine bins"
    TREND = "a number's straight-line effect"
    JOINT = "several columns together"
    TERMS = "a text's terms, all trusted alike"
    LOYAL_TERMS = "the same terms, trusted as far as they keep to few classes"


@dataclass(frozen=True)
class Candidate:
    feature: Feature
    role: Role
    essential: bool = False
    """Stays in the model even with no weight, so that its column can still be described."""


class Nominator:
    """Makes candidates, each under a name of its own."""

    def __init__(self, sample: Sample, drafted: Sequence[Feature], textbook: bool) -> None:
        self.sample = sample
        self._textbook = textbook
        self._taken = {feature.name for feature in drafted}
        # The user's alpha, if there is one, smooths every count.
        self.shrinkage = None if textbook else float(f"{sample.unit:.9g}")

    def singles(self, drafted: Sequence[Feature], open_names: Collection[str]) -> list[Candidate]:
        """Every feature over one column."""
        numbers = [f for f in drafted if f.name in open_names and isinstance(f.kind, Gaussian)]
        wanted = max(math.isqrt(self.sample.examples.size), len(self.sample.classes), _LEAST_BINS)
        bins = min(wanted, _MOST_BINS)
        casts = [cast for feature in numbers for cast in _numeric_readings(feature.columns[0])]
        requests = [(cast, "quantile", bins) for cast in casts]
        edges = dict(zip(casts, choose_edges(requests, self.sample.for_edges), strict=True))
        candidates = []
        for feature in drafted:
            if feature.name not in open_names:
                candidates.append(Candidate(feature, Role.GIVEN, essential=True))
            elif isinstance(feature.kind, Gaussian):
                candidates += self._for_number(feature, edges)
            elif isinstance(feature.kind, Text):
                candidates += self._for_text(feature)
            else:
                levels = Feature(
                    feature.name, feature.columns, Categorical(**self._discrete(feature))
                )
                candidates.append(Candidate(levels, Role.COLUMN, essential=True))
        return candidates

    def name(self, wanted: str) -> str:
        return unique_name(wanted, self._taken)

    def _discrete(self, feature: Feature) -> dict[str, Any]:
        """A gap is evidence only where training had some. Numbers as text may have blank ones."""
        column = feature.columns[0]
        parsed = column.family == "text" and isinstance(feature.kind, Gaussian)
        return {
            "missing_level": parsed or column.name in self.sample.gappy,
            "shrinkage": self.shrinkage,
        }

    def _for_number(self, feature: Feature, edges: dict[Cast, list[float]]) -> list[Candidate]:
        whole, *calendar = _numeric_readings(feature.columns[0])
        bins = Feature(
            feature.name, feature.columns, Binned(edges[whole], **self._discrete(feature))
        )
        candidates = [Candidate(bins, Role.COLUMN, essential=True)]
        if len(edges[whole]) > 1:
            trend = Feature(self.name(f"{feature.name} (trend)"), feature.columns, Gaussian(True))
            candidates.append(Candidate(trend, Role.TREND))
        for cast in calendar:
            if edges[cast]:
                kind = Binned(edges[cast], part=cast.form, **self._discrete(feature))
                part = Feature(self.name(f"{feature.name} ({cast.form})"), feature.columns, kind)
                candidates.append(Candidate(part, Role.COLUMN))
        return candidates

    def _for_text(self, feature: Feature) -> list[Candidate]:
        if self._textbook:
            words = Feature(feature.name, feature.columns, Text(tfidf=True))
            return [Candidate(words, Role.GIVEN, essential=True)]
        # Parts of words triple the work, and help only while whole words are still scarce.
        extras = ("pairs", "characters") if self.sample.is_whole else ("pairs",)
        names = {"words": feature.name} | {t: self.name(f"{feature.name} ({t})") for t in extras}
        views = [
            Feature(name, feature.columns, Text("balanced", terms=t)) for t, name in names.items()
        ]
        return [
            Candidate(view, role, essential=view.name == feature.name)
            for view in prepare(views, self.sample.examples)
            for role in (Role.TERMS, Role.LOYAL_TERMS)
        ]


def _numeric_readings(column: Column) -> list[Cast]:
    parts = CALENDAR_PARTS if column.family == "time" else ()
    return [Cast(column, form) for form in ("number", *parts)]  # type: ignore[arg-type]
