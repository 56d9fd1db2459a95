"""Planning on a sample, and asking the cluster what a sample cannot tell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import pyarrow as pa
from pyspark.sql import functions

from nbsql.counting import measure_idf
from nbsql.learning.fitting import make_plan
from nbsql.limits import check_limit
from nbsql.planning import Census, FitOptions, Plan
from nbsql.planning.planner import Selection
from nbsql.spark.cluster import shipped
from nbsql.spark.counting import count_rows
from nbsql.spark.frames import numbered
from nbsql.spark.training import Reader, Training
from nbsql.spark.worker import Workspace, fetch, gathered
from nbsql.sql import Column, Session, Sql, Template

_sql = Template("spark/extremes")

_SAMPLE_ROWS = 100_000
_SAMPLE_CELLS = 10_000_000
_ROWS_TO_TELL_PROSE = 10_000
_ROWS_TO_SCREEN = 2_000
_MANY_CLASSES = 100

# The sketch that counts distinct values is good to about 1%.
_LEAST_DISTINCT_SHARE = 0.95


def draw_sample(
    session: Session, training: Training, options: FitOptions, size: int | None, seed: int
) -> Census:
    """Rows to plan on. By default fewer if they are wide, or if little is measured on them."""
    columns = training.reader.columns
    most = _SAMPLE_CELLS // (len(columns) + 1)
    if size or options.method != "classic" or options.kinds:
        return training.sample(session, size or min(_SAMPLE_ROWS, most), seed)
    if any(column.family == "text" for column in columns):
        return training.sample(session, min(_ROWS_TO_TELL_PROSE, most), seed)
    # The types settle the kinds, and what these rows suggest leaving out is checked on them all.
    return training.first(session, min(_ROWS_TO_SCREEN, most))


def plan_on_sample(
    training: Training, sample: Census, selection: Selection, options: FitOptions
) -> Plan:
    """The plan, with classes and left-out columns that follow all the rows."""
    classes = _classes(training, sample, options)
    judge_flat = partial(_flat_columns, sample.labelled.session, training)
    plan = make_plan(sample.labelled, classes, selection, options, judge_flat)
    suspects = [name for name, reason in plan.left_out.items() if reason == "identifier"]
    if repeating := _repeating(training, suspects):
        selection = replace(selection, insisted=selection.insisted | repeating)
        plan = make_plan(sample.labelled, classes, selection, options, judge_flat)
    return plan


def _classes(training: Training, sample: Census, options: FitOptions) -> Sql:
    """The classes of all rows, or the sample's if a missing one would not change the plan."""
    session, target = sample.labelled.session, training.reader.target
    if sample.class_count > _MANY_CLASSES:
        # Counting a target that is all different numbers would bring every row to the driver.
        label = training.frame.cell(target.name)
        [(distinct,)] = training.labelled.frame.rows.agg(functions.count_distinct(label)).collect()
        numeric = target.family in ("integer", "float")
        check_limit("classes", distinct, "This looks like regression." if numeric else "")
    if sample.class_count > 1 and options.method == "classic" and isinstance(options.priors, str):
        return sample.classes
    census = count_rows(session, training, (), measure_idf(sample.labelled, ())).census(sample)
    census.check_trainable(target)
    return census.classes


def _repeating(training: Training, names: Sequence[str]) -> set[str]:
    """The columns whose values repeat: customers may all differ in a sample of their orders."""
    if not names:
        return set()
    frame = training.labelled.frame
    shares = [
        functions.hll_sketch_estimate(functions.hll_sketch_agg(cell.cast("string"), 14))
        / functions.count(cell)
        for cell in map(frame.cell, names)
    ]
    [found] = frame.rows.agg(*shares).collect()
    return {name for name, share in zip(names, found, strict=True) if share < _LEAST_DISTINCT_SHARE}


def _flat_columns(
    session: Session, training: Training, columns: Sequence[Column]
) -> dict[str, str]:
    """Those that are "empty" or "constant" in all the labelled rows."""
    training = training.reading(columns)
    names = numbered(columns)
    task = shipped(_Extremes(training.reader, Workspace.of(session)))
    extremes = training.rows.mapInArrow(task, ", ".join(f"{name} string" for name in names))
    [bounds] = extremes.agg(*map(functions.min, names), *map(functions.max, names)).collect()
    return {
        column.name: "empty" if least is None else "constant"
        for column, least, greatest in zip(columns, bounds, bounds[len(names) :], strict=False)
        if least == greatest
    }


@dataclass(frozen=True)
class _Extremes:
    """A task that reduces each batch to its least and greatest values."""

    reader: Reader
    workspace: Workspace

    def __call__(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        with self.workspace.connect() as con:
            for batch in gathered(batches):
                with Session(con) as session:
                    rows = self.reader.open(session, batch).labelled
                    query = _sql.extremes(rows.relation, rows.columns)
                    yield from fetch(session, query).to_batches()
