"""Choosing the columns, and a kind for each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

from nbsql.data import WeightedRows
from nbsql.errors import ColumnError, OptionError
from nbsql.kinds import Bernoulli, Feature, Kind, by_kind
from nbsql.kinds.registry import as_kind
from nbsql.kinds.vectors import Vector, is_collection
from nbsql.limits import check_limit
from nbsql.planning.options import FitOptions
from nbsql.planning.profile import (
    ConstantFinder,
    TextProfile,
    constant_columns,
    identifiers,
    profile_texts,
    wholly_numeric,
)
from nbsql.sql import Column, find_column

_SCREENED_ROWS = 2_048

_USUAL_KINDS = {
    "text": "categorical",
    "enum": "categorical",
    "boolean": "categorical",
    "integer": "gaussian",
    "float": "gaussian",
    "time": "gaussian",
    "list": "multinomial",
    "map": "multinomial",
}


@dataclass(frozen=True)
class Selection:
    """The columns that the options allow, before the data is looked at."""

    target: Column
    columns: list[Column]
    kinds: dict[str, str | Kind]
    """The user's, by the columns' own spelling."""
    insisted: set[str]
    """Named by the user, so never left out."""
    left_out: dict[str, str]


@dataclass(frozen=True)
class Draft:
    """The features of the classic model."""

    features: list[Feature]
    left_out: dict[str, str]
    open: set[str]
    """The features whose details the user left to us."""


def select_columns(available: Sequence[Column], options: FitOptions) -> Selection:
    """Apply `target`, `features`, `exclude`, `weight` and `kinds` to a source's columns."""
    find = partial(find_column, available)
    target = find(options.target, "target")
    roles = {target: "the target"}
    if options.weight and roles.setdefault(find(options.weight, "weight column"), "") != "":
        raise OptionError(f"{target.name!r} cannot be both the target and the weight.")
    left_out = {find(name, "excluded column").name: "excluded" for name in options.exclude}
    kinds = {find(name).name: kind for name, kind in options.kinds.items()}
    named = None if options.features is None else [find(n, "feature") for n in options.features]
    for column in [*(named or ()), *map(find, kinds)]:
        if column in roles:
            raise OptionError(f"{column.name!r} is {roles[column] or 'the weight'}, not a feature.")
    insisted = {column.name for column in named or ()} | kinds.keys()
    columns = []
    for column in available if named is None else dict.fromkeys(named):
        if column in roles or column.name in left_out:
            continue
        if column.name in kinds or _has_usual_kind(column):
            columns.append(column)
        elif column.name in insisted:
            raise ColumnError(f"{column.name!r} is {column.type}: cast it, or make it categorical.")
        else:
            left_out[column.name] = f"no kind reads {column.type} unasked"
    for name in kinds.keys() - {column.name for column in columns}:
        raise OptionError(f"{name!r} has a kind, but is excluded or not among the features.")
    check_limit("feature columns", len(columns), "Choose some with features=, or use a MAP column.")
    return Selection(target, columns, kinds, insisted, left_out)


def draft_features(
    rows: WeightedRows,
    selection: Selection,
    method: str,
    find_constants: ConstantFinder | None = None,
) -> Draft:
    """Leave out the useless columns and give the rest a kind.

    If the rows are only a sample, `find_constants` looks at all the rows.
    """
    optional = [column for column in selection.columns if column.name not in selection.insisted]
    constant = _constants(rows, optional, method, find_constants)
    columns = [column for column in selection.columns if column.name not in constant]
    unnamed_texts = [c for c in columns if c.family == "text" and c.name not in selection.kinds]
    profiles = profile_texts(rows, unnamed_texts)
    # Tuning tries strings on held-out rows, and so need not judge them by their looks.
    varied = [column for column in optional if column.name not in constant]
    named_rows = identifiers(rows, varied, profiles, by_name=method == "auto")
    left_out = selection.left_out | constant | dict.fromkeys(named_rows, "identifier")
    columns = [column for column in columns if column.name not in left_out]
    numeric = wholly_numeric(rows, columns, profiles) if method == "auto" else []
    chosen = {
        column: selection.kinds.get(column.name) or _usual_kind(column, profiles, numeric)
        for column in columns
    }
    open_names = {
        column.name
        for column, kind in chosen.items()
        if kind in ("categorical", "text")
        or (kind == "gaussian" and column.name not in selection.kinds)
    }
    return Draft(_features(chosen), left_out, open_names)


def prepare(features: Sequence[Feature], rows: WeightedRows) -> tuple[Feature, ...]:
    """Let each kind fix what depends on the training set."""
    prepared = {
        feature.name: feature
        for kind, group in by_kind(features).items()
        for feature in kind.prepare(group, rows)
    }
    return tuple(prepared[feature.name] for feature in features)


def unique_name(name: str, taken: set[str]) -> str:
    """The name, numbered if it is taken; and now taken too."""
    choices = (f"{name} ({number})" if number > 1 else name for number in count(1))
    chosen = next(choice for choice in choices if choice not in taken)
    taken.add(chosen)
    return chosen


def _constants(
    rows: WeightedRows, columns: Sequence[Column], method: str, find: ConstantFinder | None
) -> dict[str, str]:
    """The columns that do not vary, each with the reason."""
    # A classic fit can tell constant numbers from their moments, and spare itself a reading.
    later = method == "classic" and not find
    screened = [c for c in columns if not (later and _USUAL_KINDS[c.family] == "gaussian")]
    find_here = partial(constant_columns, rows, gaps_vary=method == "auto")
    # The first rows are no sample, but two different values there are proof enough.
    constant = find_here(screened, _SCREENED_ROWS)
    if constant and (find or rows.size > _SCREENED_ROWS):
        return (find or find_here)([column for column in columns if column.name in constant])
    return constant


def _has_usual_kind(column: Column) -> bool:
    # A list of fractions is an embedding or a series, not a bag of terms.
    nested = column.family == "list" and Column("", column.type.rpartition("[")[0]).family
    return column.family in _USUAL_KINDS and nested not in ("float", "list", "map", "other")


def _usual_kind(column: Column, profiles: dict[str, TextProfile], numeric: list[str]) -> str:
    if column.name in profiles and profiles[column.name].is_prose:
        return "text"
    return "gaussian" if column.name in numeric else _USUAL_KINDS[column.family]


def _features(chosen: dict[Column, str | Kind]) -> list[Feature]:
    """One feature per column, except that count columns of one kind form one vector."""
    groups: dict[object, Feature] = {}
    taken = {column.name for column in chosen}
    for column, choice in chosen.items():
        kind = as_kind(choice)
        if column.family not in kind.families:
            raise ColumnError(f"{column.name!r} is {column.type}, which {kind.name} cannot read.")
        # An enum's type lists its levels, and a model names no level that it has forgotten.
        column = Column(column.name, "VARCHAR") if column.family == "enum" else column
        if not isinstance(kind, Vector) or isinstance(kind, Bernoulli) or is_collection(column):
            groups[column] = Feature(column.name, (column,), kind)
        elif kind in groups:
            groups[kind] = replace(groups[kind], columns=(*groups[kind].columns, column))
        else:
            groups[kind] = Feature(unique_name(f"{kind.name} counts", taken), (column,), kind)
    return list(groups.values())
