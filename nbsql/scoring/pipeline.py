"""A scorer applied to rows, as a chain of steps that each add working columns."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from nbsql.data import Variable, WeightedRows
from nbsql.data.casts import RESERVED_PREFIX, check_unreserved
from nbsql.errors import ColumnError, OptionError
from nbsql.scoring.scorer import Scorer
from nbsql.sources.source import MOST_ROWS_IN_ONE_GROUP, Source
from nbsql.sql import Column, Sql, Template, find_column, identifier
from nbsql.sql.columns import fold_case

_relations = Template("sql/relations")
_sql = Template("scoring/pipeline")

_FEW_ROWS = 20_000
_LEAST_WORK_TO_SPREAD = 50
_MUCH_WORK = 50_000_000

Step = tuple[str, Sequence[Variable]]


@dataclass(frozen=True)
class Input:
    """Rows to score: an opened source or, in a stored macro, a relation of unknown columns."""

    relation: Sql
    source: Source | None = None

    @property
    def is_small(self) -> bool:
        """Whether planning the query would take longer than running it."""
        rows = self.source and self.source.rows
        return isinstance(rows, int) and rows <= _FEW_ROWS

    @classmethod
    def of(cls, source: Source) -> "Input":
        check_unreserved(source.columns)
        return cls(source.relation, source)

    @classmethod
    def from_examples(cls, examples: WeightedRows, target: Column | None = None) -> "Input":
        """Training rows, which keep their working columns. `target` reads as their class."""
        columns = (*examples.columns, *([target] if target else []))
        parsed = {target.name: identifier("nb__class")} if target else {}
        relation = _sql.unnumbered(examples.relation) if examples.numbered else examples.relation
        return cls(relation, Source(relation, columns, parsed=parsed, rows=examples.size))

    def cell(self, trained: Column, role: str = "feature") -> tuple[Sql, Column | None]:
        """The expression for a training column, and its type here if that is known."""
        if self.source is None:
            return _sql.cell(identifier(trained.name)), None
        given = find_column(self.source.columns, trained.name, role)
        return self.source.value(given), None if given.name in self.source.parsed else given

    def check_free(self, outputs: Collection[str], kept: Collection[str] | None = None) -> None:
        """Refuse input columns named like outputs: DuckDB would rename one of the two unasked."""
        taken = set(map(fold_case, outputs))
        names = [column.name for column in self.source.columns] if self.source else []
        for name in names if kept is None else kept:
            if fold_case(name) in taken:
                raise ColumnError(
                    f"The source already has a column named {name!r}. Name the outputs "
                    "differently with prefix= (--prefix), or leave that column out."
                )


def output_name(prefix: str, name: str) -> str:
    """An output column's name under the option `prefix`."""
    if not isinstance(prefix, str) or prefix.lower().startswith(RESERVED_PREFIX):
        raise OptionError(
            f"prefix must be text that does not begin with {RESERVED_PREFIX}, not {prefix!r}."
        )
    return prefix + name


def reorders(scorer: Scorer, rows: Input) -> bool:
    """Whether a chain loses the rows' order, and so has `nb__row` to restore it."""
    return bool(scorer.joins) or _is_spread(scorer, rows)


def _is_spread(scorer: Scorer, rows: Input) -> bool:
    """Whether there is so much arithmetic per cell that using all threads pays for a sort."""
    size = (rows.source and rows.source.rows) or 0
    work = len(scorer.classes) * sum(len(p.lookups) + len(p.products) for p in scorer.inlines)
    heavy = work >= _LEAST_WORK_TO_SPREAD * len(scorer.readings) and work * size >= _MUCH_WORK
    return heavy and not scorer.joins and size <= MOST_ROWS_IN_ONE_GROUP


def chain(
    scorer: Scorer,
    rows: Input,
    steps: Sequence[Step] = (),
    *,
    numbered: bool = False,
    refused: Sequence[str] | None = None,
    extra: Sequence[Variable] = (),
) -> Sql:
    """CTEs that end in `nb__last`: the input's columns, and those of every step.

    `nb__row` is there if the chain `reorders`, and counts from 1 if
    `numbered`. `extra` are further readings. In a macro, `refused` column names are an error.
    """
    readings = [reading.of(*rows.cell(reading.column)) for reading in scorer.readings]
    position = None
    if numbered or reorders(scorer, rows):
        known = rows.source.position if rows.source and not numbered else None
        position = known or _sql.row_number()
    layers = [
        (identifier(RESERVED_PREFIX + name), fresh)
        for name, variables in steps
        if (fresh := [variable for variable in variables if variable != variable.carried()])
    ]
    first = _sql.input(rows.relation, position, None if refused is None else list(refused))
    if _is_spread(scorer, rows):
        first = _relations.spread_over_threads(_sql.subquery_of(first))
    return _sql.chain(first, [*readings, *extra], scorer, layers, bool(steps))


def scalar(scorer: Scorer, record: Sql, steps: Sequence[Step], result: Sql) -> Sql:
    """One expression over a whole row. Its steps see only the step just before, so they
    list the columns to carry along."""
    columns = list(dict.fromkeys(reading.column.name for reading in scorer.readings))
    if scorer.joins:
        rows = Input(_sql.one_row(record, columns))
        return _sql.subquery(chain(scorer, rows, steps), result)
    readings = [each.of(_sql.field(record, each.column.name), None) for each in scorer.readings]
    layers = [variables for variables in (scorer.codes, *(each for _, each in steps)) if variables]
    return _sql.nested(readings, layers, result)
