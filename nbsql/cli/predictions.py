"""Predictions in the shape that their destination can hold."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from duckdb import DuckDBPyRelation

from nbsql.cli.framework import Given
from nbsql.cli.results import Destination
from nbsql.data import Classes
from nbsql.model import Model
from nbsql.scoring.inputs import check_free
from nbsql.sql import Session, Sql, Template, identifier
from nbsql.storage import stored_model

_sql = Template("cli/predictions")


def write_predictions(
    model: Model, result: DuckDBPyRelation, options: Given, to: Destination, inputs: Iterable[Path]
) -> None:
    with Session(model.con) as session:
        classes = stored_model(model).scorer(session).classes
        write_flat(session, result, classes, options, to, inputs)


def write_flat(
    session: Session,
    result: DuckDBPyRelation,
    classes: Classes,
    options: Given,
    to: Destination,
    inputs: Iterable[Path],
) -> None:
    """Text has no lists or maps, so there each of their items gets a column."""
    prefix, names = options.get("prefix", ""), result.columns
    first = names.index(f"{prefix}prediction")
    if not to.is_text:
        return to.write_relation(session.con, result, names[first:], inputs)
    flat = {
        prefix + name: sql
        for output in names[first:]
        for name, sql in _flat(output.removeprefix(prefix), output, classes, options)
    }
    check_free(flat, names[:first])
    query = _sql.flattened(session.expose(result), names[first:], flat)
    return to.write(session, query, list(flat), inputs)


def _flat(output: str, column: str, classes: Classes, options: Given) -> Iterator[tuple[str, Sql]]:
    """One output as columns of single values."""
    if output in ("probabilities", "log_joint"):
        stem = "probability" if output == "probabilities" else output
        names = classes.names
        for number, index in enumerate(classes.in_label_order, 1):
            yield f"{stem}_{names[index - 1]}", _sql.map_value(column, number)
    elif output == "top_classes":
        for rank in range(1, min(options["top_k"], len(classes)) + 1):
            for field in ("class", "probability"):
                yield f"top{rank}_{field}", _sql.ranked(column, rank, field)
    elif output in ("reasons", "against"):
        yield output, _sql.reasons_text(column)
    else:
        yield output, identifier(column)
