"""The candidates for a column of text: prose, or levels that seldom repeat."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nbsql.data import Cast
from nbsql.kinds import Feature, Text
from nbsql.kinds.aggregates import Bag
from nbsql.sql import Template
from nbsql.tuning.arrays import ranks, short
from nbsql.tuning.candidates import Candidate, Role
from nbsql.tuning.columns import for_levels
from nbsql.tuning.drawing import fetch_arrays
from nbsql.tuning.sample import Sample
from nbsql.tuning.search import Fit, after_trials
from nbsql.tuning.terms import Terms

_sql = Template("tuning/terms")

_SMOOTHINGS = (1.0, 0.5, 2.0)

# Shares of the rows whose value no other row has.
_SELDOM_REPEATED = 0.2
_NEARLY_UNIQUE = 0.5
_UNIQUE = 0.9

# With fewer rows, nothing could prove itself.
_LEAST_ROWS_FOR_A_TRIAL = 20
_LEAST_ROWS_TO_DOUBT_PROSE = 200
_MOST_CHARACTERS_IN_A_NAME = 40


def for_strings(sample: Sample, feature: Feature, is_optional: bool) -> Iterator[Candidate]:
    """An optional column of nearly unique strings is on trial as a whole.

    Payees and first names then stay, as text, and surnames and addresses go.
    """
    cast, is_prose = Cast(feature.columns[0], "level"), isinstance(feature.kind, Text)
    may_try = is_optional and feature.columns[0].family == "text" and _has_rows_to_try(sample, cast)
    unique = _unique_share(sample, cast) if may_try else 0.0
    trial = feature.name if unique >= _NEARLY_UNIQUE else None
    if is_prose or unique >= _UNIQUE:
        yield from _views(sample, feature, feature.name, trial)
        return
    yield replace(for_levels(sample, feature), trial=trial)
    if unique >= _SELDOM_REPEATED:
        name = f"{feature.name} (words)"
        yield from _views(sample, feature, name, trial or name)


def _has_rows_to_try(sample: Sample, cast: Cast) -> bool:
    levels = sample.draw.levels[cast]
    is_long = bool(levels) and len(levels[len(levels) // 2]) > _MOST_CHARACTERS_IN_A_NAME
    least = _LEAST_ROWS_TO_DOUBT_PROSE if is_long else _LEAST_ROWS_FOR_A_TRIAL
    return int(np.count_nonzero(~np.isnan(sample.values(cast)))) >= least


def _unique_share(sample: Sample, cast: Cast) -> float:
    """Of the rows with a value, those whose value is in no other fold."""
    present = ~np.isnan(sample.values(cast))
    codes, folds = ranks(sample.values(cast)[present]), sample.folds[present]
    a_fold = np.empty(codes.max() + 1, dtype=np.int64)
    a_fold[codes] = folds
    return float(np.mean(np.bincount(codes, folds != a_fold[codes])[codes] == 0))


def _views(sample: Sample, feature: Feature, name: str, trial: str | None) -> list[Candidate]:
    """Two candidates for each view of the text, under the smoothing that suits it best."""
    # Parts of words triple the work, and help only while whole words are still scarce.
    extras = ("pairs", "characters") if sample.draw.is_whole else ("pairs",)
    names = {"words": name} | {terms: f"{feature.name} ({terms})" for terms in extras}
    options: list[list[Candidate]] = [[] for _ in _SMOOTHINGS]
    for terms, view_name in names.items():
        # In a large corpus, pairs are most of the time and of the model, so they must earn that.
        extra = view_name if terms == "pairs" and not sample.draw.is_whole else None
        view = Feature(view_name, feature.columns, Text("balanced", terms=terms))
        rows = sample.rows.read(view.casts, numbered=True)
        # The last step drops repeats, which a sort of the hashes does sooner.
        bag = Bag(view.kind.bag(view.cell).steps[:-1])
        found = fetch_arrays(sample.rows.session, _sql.hashed(bag, rows))
        counted = Terms(sample, found["row"], found["term"])
        typicals = [short(counted.typical * sample.unit * factor) for factor in _SMOOTHINGS]
        contributions = counted.contributions(typicals)
        for option, typical, (plain, weighted) in zip(
            options, typicals, contributions, strict=True
        ):
            smoothed = (view.with_settings(typical=typical),)
            option.append(Candidate(smoothed, Role.TERMS, plain, trial=extra))
            option.append(Candidate(smoothed, Role.WEIGHTED_TERMS, weighted, trial=extra))
    best = options[0]
    if sample.judged:
        fits = (Fit.of(sample, option) for option in options)
        best = after_trials(min(fits, key=lambda fit: round(fit.loss))).candidates
    return [replace(each, trial=trial) for each in best]
