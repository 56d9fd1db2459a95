"""A scoring query is a few named steps, each of which adds working columns to the row."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from nbsql.data import Variable
from nbsql.kinds import terms
from nbsql.scoring.inputs import Input
from nbsql.sql import Sql, Template
from nbsql.sql.fragments import working_name

_sql = Template("scoring/steps")

_HEADINGS = {
    "given": "Take the priors that the caller gave",
    "read": "Read each column as training did",
    "found": "Find each feature's value",
    "combined": "Combine the columns of features that have several",
    "routed": "Follow the rules, and sum the densities",
    "joined": "Bring in the sums from the tables",
    "looked_up": "Look up the log-probabilities",
    "gathered": "Multiply by each class's numbers",
    "scored": "ln P(class) + the sum of ln P(value | class)",
    "compared": "Find the best score",
    "exponentiated": "Leave log space; a row that no class can explain gets NULL",
    "decided": "Choose the class; a tie goes to the larger prior",
    "chosen": "Or choose by the threshold or the costs",
}

_WITH_OPTIONS = ("given", "compared", "exponentiated", "decided", "chosen")


@dataclass(frozen=True)
class Step:
    label: str
    variables: Sequence[Variable]

    before: Sequence[Sql] = ()
    """Further CTEs that it needs."""
    joins: Sequence[Sql] = ()
    is_stored: bool = False
    held: Sequence[Variable] = ()
    """Constants that its variables know by their bare names."""

    @property
    def name(self) -> Sql:
        return working_name(self.label)

    @property
    def is_short(self) -> bool:
        """Whether its variables fit on one line."""
        length = sum(len(each.expression) + len(each.label) for each in self.variables)
        return length < (170 if len(self.variables) == 1 else 110)

    @property
    def heading(self) -> str:
        return _HEADINGS[self.label]


class Chain(NamedTuple):
    """A WITH clause, and its last step."""

    ctes: Sql
    last: Sql
    numbered: bool
    """Whether the rows may be out of order, and have `nb__row` to restore it."""


def steps_of(scope: terms.Scope, *labels: terms.Step) -> list[Step]:
    """Those of the scope's steps that define anything."""
    return [
        Step(label, list(variables.values()), held=list(scope.held.get(label, {}).values()))
        for label in labels
        if (variables := scope.steps.get(label))
    ]


def as_ctes(
    rows: Input,
    steps: Sequence[Step],
    *,
    from_one: bool = False,
    spread: bool = False,
    any_order: bool = False,
    outputs: Sequence[str] = (),
) -> Chain:
    """The steps over the rows.

    from_one: number the rows 1, 2, ...
    spread: store them first, so that all threads share the work even of one row group.
    any_order: the caller will put them in order again.
    outputs: names that a macro must refuse among its columns.
    """
    joins = any(step.joins for step in steps)
    numbered = from_one or spread or joins
    position = None if from_one else rows.position
    refused = [] if rows.source else outputs
    first = None
    if numbered or refused:
        first = _sql.input(rows.relation, numbered, position, refused, joins or spread)
    earlier = working_name("input") if first else rows.relation
    ctes = [first] if first else []
    if spread:
        ctes.append(_sql.spread())
        earlier = working_name("spread")
    for has_options, group in groupby(steps, lambda step: step.label in _WITH_OPTIONS):
        run = list(group)
        defers = rows.defers and not (has_options or joins)
        ctes.append(
            _sql.deferred_steps(earlier, run) if defers else _sql.steps(earlier, run, any_order)
        )
        earlier = run[-1].name
    return Chain(_sql.chain(ctes), earlier, numbered)
