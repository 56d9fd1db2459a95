"""Splitting a source into labelled and unlabelled rows, and counting its classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nbsql.data import WeightedRows, label_type, read_label
from nbsql.data.casts import check_unreserved
from nbsql.errors import DataError
from nbsql.limits import check_limit
from nbsql.sources import Source
from nbsql.sql import Column, Session, Sql, Template, find_column, literal

_sql = Template("planning/census")


@dataclass(frozen=True)
class Census:
    """The rows of a source that have a weight above zero."""

    labelled: WeightedRows
    unlabelled: WeightedRows

    classes: Sql
    """(class, n)"""
    class_count: int

    def check_trainable(self, target: Column) -> None:
        """Refuse a target that cannot be classified."""
        rows = self.labelled.size
        if not rows:
            where = f"a value in {target.name!r}" if self.unlabelled.size else "a weight above 0"
            detail = (
                f": no row has {where}" if self.unlabelled.size or self.labelled.weighted else ""
            )
            raise DataError(f"There are no rows to learn from{detail}.")
        if self.class_count == 1:
            label = self.labelled.session.value(_sql.first_class(self.classes))
            raise DataError(
                f"The target {target.name!r} has only one class, {label!r}. "
                "A classifier needs at least two."
            )
        least_rows = {"float": 8, "integer": 20}.get(target.family)
        if least_rows and rows >= least_rows and self.class_count >= 0.8 * rows:
            raise DataError(
                f"The target {target.name!r} has {self.class_count:,} different numbers in "
                f"{rows:,} rows: this looks like regression. Cut it into a few classes first, or "
                "cast it to VARCHAR if the numbers really are labels."
            )
        numeric = target.family in ("integer", "float")
        check_limit("classes", self.class_count, "This looks like regression." if numeric else "")


def take_census(
    session: Session,
    source: Source,
    target: Column,
    columns: Sequence[Column],
    weight: str | None,
    known_labels: tuple[str, ...] = (),
) -> Census:
    """Read `columns` of the source, with labels in the type of `target`."""
    label_type(target)
    given = [find_column(source.columns, column.name, "feature") for column in columns]
    check_unreserved(given)
    label = find_column(source.columns, target.name, "target")
    relation = _sql.rows(
        source,
        {column.name: source.value(column) for column in given},
        read_label(target, source.value(label), label, known_labels),
        read_weight(source, weight) if weight else literal(1),
    )
    numbered = bool(source.position)
    if source.costly:
        relation = session.copy("rows", relation)
        numbered = all(column.name.lower() != "rowid" for column in given)
        relation = _sql.with_rowid(relation) if numbered else relation
    tally = session.scratch("census", _sql.tally(relation, bool(weight)))
    labelled, unlabelled, class_count, bad_weights = session.rows(_sql.summary(tally))[0]
    check_weights(weight, bad_weights)
    everyone = WeightedRows(session, relation, tuple(given), labelled, bool(weight), numbered)
    return Census(
        replace(everyone, relation=_sql.labelled(relation, True, bool(weight))),
        replace(everyone, relation=_sql.labelled(relation, False, bool(weight)), size=unlabelled),
        _sql.classes(tally),
        class_count,
    )


def read_weight(source: Source, name: str) -> Sql:
    """A weight column as a number, or NULL where it is none."""
    return _sql.weight(source.value(find_column(source.columns, name, "weight column")))


def checked_weight(source: Source, name: str) -> Sql:
    """A weight column as a number, or an error where it is none."""
    return _sql.checked_weight(read_weight(source, name), name)


def check_weights(name: str | None, bad_rows: int) -> None:
    if bad_rows:
        raise DataError(
            f"The weight column {name!r} is negative, NULL or no finite number in "
            f"{bad_rows:,} row(s). Weights must be 0 or more."
        )
