"""From rows and options to a plan: select, draft and tune."""

from dataclasses import replace

from nbsql.data import Classes
from nbsql.errors import OptionError
from nbsql.kinds import Gaussian
from nbsql.kinds.vectors import Vector
from nbsql.learning.rows import TrainingRows
from nbsql.limits import check_limit
from nbsql.planning import FitOptions, Plan, Roles, TrainingSet
from nbsql.planning.planner import Draft, Selection, draft_features, prepare, select_columns
from nbsql.planning.profile import ConstantFinder
from nbsql.sources import Source
from nbsql.sql import Column, Session, find_column
from nbsql.sql.fragments import RESERVED_PREFIX

_MOST_POSSIBLE_IDS = 16


def select_rows(session: Session, rows: TrainingRows, options: FitOptions) -> Selection:
    """Open the rows, and choose the columns that the options allow."""
    if not options.target:
        raise OptionError("Name the column to predict, with target= (--target).")
    source = rows.open(session, labels=options.spelt_columns)
    selection = select_columns(source.columns, options)
    unasked = {n: why for n, why in source.left_out.items() if n not in selection.insisted}
    selection = replace(
        selection,
        columns=[column for column in selection.columns if column.name not in unasked],
        kinds=dict.fromkeys(source.levels, "categorical") | selection.kinds,
        left_out=unasked | selection.left_out,
    )
    held_out_by = [
        find_column(source.columns, name, f"{role} column")
        for role, name in (("group", options.group), ("time", options.time))
        if name
    ]
    if selection.target in held_out_by:
        raise OptionError(f"{selection.target.name!r} is the target, not a group or a time.")
    if options.group and (group := held_out_by[0]).name not in selection.insisted:
        columns = [column for column in selection.columns if column != group]
        selection = replace(
            selection, columns=columns, left_out={**selection.left_out, group.name: "the group"}
        )
    ids = _possible_ids(source, selection, options) if options.method == "auto" else []
    columns = list(dict.fromkeys([*selection.columns, *held_out_by, *ids]))
    rows.select(Roles(selection.target, columns, options.weight))
    return selection


def make_plan(
    training: TrainingSet,
    selection: Selection,
    options: FitOptions,
    find_constants: ConstantFinder | None = None,
) -> Plan:
    """Fix everything that depends on the whole training set, but for IDF."""
    plan, draft = _drafted(training, selection, options, find_constants)
    if options.method == "classic":
        return plan
    from nbsql.tuning import tune  # NumPy is slow to import.

    optional, textbook = draft.open - selection.insisted, options.alpha is not None
    return tune(training.labelled, training.classes, plan, draft.open, optional, textbook)


def chosen_group(training: TrainingSet, selection: Selection, options: FitOptions) -> str | None:
    """The group that the user named, or else the one that `auto` would hold out by."""
    has_ids = len(training.labelled.columns) > len(selection.columns)
    if options.group or options.time or options.method == "classic" or not has_ids:
        return options.group
    from nbsql.tuning import find_group

    plan, draft = _drafted(training, selection, options)
    return find_group(training.labelled, training.classes, plan, draft.open)


def _drafted(
    training: TrainingSet,
    selection: Selection,
    options: FitOptions,
    find_constants: ConstantFinder | None = None,
) -> tuple[Plan, Draft]:
    """The classic plan."""
    rows = training.labelled
    classes = Classes.read(rows.session, training.classes, selection.target, options.priors)
    draft = draft_features(rows, selection, options.method, find_constants)
    dense = sum(len(f.columns) for f in draft.features if isinstance(f.kind, Gaussian | Vector))
    check_limit("numeric columns times classes", dense * len(classes))
    plan = Plan(
        target=selection.target,
        method=options.method,
        features=prepare(draft.features, rows),
        smoothing=options.smoothing,
        priors=classes.named_priors(options.priors),
        weight=options.weight,
        semi_supervision=options.semi_supervision,
        left_out=draft.left_out,
        interactions=options.interactions,
        group=options.group and find_column(rows.columns, options.group).name,
        time=options.time and find_column(rows.columns, options.time).name,
    )
    return plan, draft


def _possible_ids(source: Source, selection: Selection, options: FitOptions) -> list[Column]:
    """Columns that are no feature, but may tell which rows belong together."""
    taken = {selection.target, *selection.columns}
    taken |= {find_column(source.columns, options.weight)} if options.weight else set()
    return [
        column
        for column in source.columns
        if column not in taken
        and column.family in ("text", "integer", "enum")
        and column.name not in source.doubts
        and not column.name.lower().startswith(RESERVED_PREFIX)
        and not options.group
    ][:_MOST_POSSIBLE_IDS]
