"""Predictions in the shape that their destination can hold."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from nbsql.cli.console import console
from nbsql.cli.framework import Given
from nbsql.cli.results import Destination
from nbsql.data import Classes
from nbsql.model import Model
from nbsql.scoring import Input
from nbsql.sources import Source
from nbsql.sql import Session, Sql, Template, find_column, identifier
from nbsql.sql.columns import fold_case

_sql = Template("cli/predictions")


def write_predictions(
    session: Session,
    model: Model,
    rows: Source,
    options: Given,
    destination: Destination,
    inputs: Iterable[Path] = (),
    fill_where: Sql | None = None,
) -> None:
    """With `fill_where`, only those rows get outputs, and their prediction as their label."""
    console.step = "Predicting"
    query, prefix = model.prediction_query(session, rows, options), options.get("prefix", "")
    own = {column.name for column in rows.columns}
    outputs = [column.name for column in session.columns(query) if column.name not in own]
    if fill_where:
        target = find_column(rows.columns, model.plan.target.name)
        query = _sql.filled_in(
            query, fill_where, target.name, target.family == "text", outputs[0], outputs
        )
    if destination.is_text:
        classes = model.scorer(session).classes
        flat: dict[str, Sql] = {}
        for output in outputs:
            for name, sql in _flat(output.removeprefix(prefix), output, classes, options):
                flat[prefix + name] = sql
        Input.of(rows).check_free(flat)
        query, outputs = _sql.flattened(query, outputs, flat), list(flat)
    destination.write(session, query, outputs, [*rows.files, *inputs])


def _flat(output: str, column: str, classes: Classes, options: Given) -> Iterator[tuple[str, Sql]]:
    """One output as columns of single values."""
    if output in ("probabilities", "log_joint"):
        stem = "probability" if output == "probabilities" else output
        for number, label in enumerate(_distinct_labels(classes), 1):
            yield f"{stem}_{label}", _sql.map_value(column, number)
    elif output == "top_classes":
        for rank in range(1, min(options["top_k"], len(classes)) + 1):
            for field in ("class", "probability"):
                yield f"top{rank}_{field}", _sql.ranked(column, rank, field)
    elif output in ("reasons", "against"):
        yield output, _sql.reasons_text(column)
    else:
        yield output, identifier(column)


def _distinct_labels(classes: Classes) -> Iterable[str]:
    """In label order. `Spam` and `spam` are two classes, but would be one column's name."""
    labels: dict[bytes, str] = {}
    for number, place in enumerate(classes.in_label_order, 1):
        label = classes.texts[place - 1]
        while fold_case(label) in labels:
            label += f"_{number}"
        labels[fold_case(label)] = label
    return labels.values()
