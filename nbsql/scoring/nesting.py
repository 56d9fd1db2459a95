"""The steps as one expression, for a scalar macro: nested lambdas, each of which hands on a struct.

DuckDB copies every struct and prepares every lambda anew for each 2,048 rows. So a variable is
written into its readers wherever that saves a layer.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from nbsql.data import Variable
from nbsql.scoring.steps import Step
from nbsql.sql import Sql, Template

_sql = Template("scoring/steps")

_TOKEN = re.compile(r"""'[^']*'|\br\.(nb__\w+|(?:"[^"]*")+)|"[^"]*"|\blambda\b|[()]""")

_LONGEST_TO_REPEAT = 200


class _Reference(NamedTuple):
    name: Sql
    span: tuple[int, int]
    may_repeat: bool
    """Whether it is in a lambda, which runs for each item of a list."""


def as_expression(steps: Sequence[Step], result: Sql) -> Sql:
    """Only the first layer may read the macro's arguments: a lambda could hide their names."""
    [read] = [step.variables for step in steps if step.label == "read"]
    later = [each for step in steps if step.label != "read" for each in step.variables]
    later.append(Variable("result", result))
    references = {each.name: _references(each.expression) for each in later}
    uses = Counter(each.name for own in references.values() for each in own)

    # Layer -1 is for a variable that reads no other and is read once.
    placed = {each.name: (0, each) for each in read}
    for variable in later:
        own = references[variable.name]
        layer = max((placed[each.name][0] for each in own), default=-1)
        latest = [each for each in own if placed[each.name][0] in (layer, -1)]
        sources = {each.name: placed[each.name][1].expression for each in latest}
        if any(
            each.may_repeat or not (uses[each.name] == 1 or _is_slight(sources[each.name]))
            for each in latest
        ):
            layer, latest = max(layer, 0) + 1, [e for e in latest if placed[e.name][0] < 0]
        elif not own and uses[variable.name] > 1:
            layer = 0
        expression = _written_in(variable.expression, latest, sources)
        placed[variable.name] = layer, variable._replace(expression=expression)
    depth, last = placed.pop(later[-1].name)
    layers = _layers(placed, depth, last.expression)
    return _sql.nested(layers, last.expression) if layers else last.expression


def _layers(
    placed: Mapping[Sql, tuple[int, Variable]], depth: int, result: Sql
) -> list[list[Variable]]:
    """Each sees only the one before, which carries what the later ones need."""
    layers: list[list[Variable]] = []
    needed = {each.name for each in _references(result)}
    for number in reversed(range(depth)):
        layer = [
            each if own == number else Variable(each.label, each.ref)
            for name, (own, each) in placed.items()
            if name in needed
        ]
        layers.insert(0, layer)
        needed = {found.name for each in layer for found in _references(each.expression)}
    return layers


def _is_slight(expression: Sql) -> bool:
    """At most one call, and no large constant."""
    return len(expression) <= _LONGEST_TO_REPEAT and expression.count("(") <= 1


def _references(expression: Sql) -> list[_Reference]:
    found, in_lambda = [], [False]
    for token in _TOKEN.finditer(expression):
        if token[1]:
            found.append(_Reference(Sql(token[1]), token.span(), in_lambda[-1]))
        elif token[0] == "(":
            in_lambda.append(in_lambda[-1])
        elif token[0] == ")":
            in_lambda.pop()
        elif token[0] == "lambda":
            in_lambda[-1] = True
    return found


def _written_in(
    expression: Sql, references: Sequence[_Reference], sources: Mapping[Sql, Sql]
) -> Sql:
    parts, done = [], 0
    for name, (start, end), _ in references:
        parts += [expression[done:start], f"({sources[name]})"]
        done = end
    return Sql("".join([*parts, expression[done:]])) if parts else expression
