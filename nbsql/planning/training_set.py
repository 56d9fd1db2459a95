"""Splitting a source into labelled and unlabelled rows, and counting its classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nbsql.data import WeightedRows, label_type, read_label
from nbsql.data.casts import check_unreserved
from nbsql.errors import DataError
from nbsql.limits import check_limit
from nbsql.sources import Source
from nbsql.sql import Column, Session, Sql, Template, find_column, literal
from nbsql.sql.columns import ColumnIndex

_sql = Template("planning/training_set")


@dataclass(frozen=True)
class TrainingSet:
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
        check_class_count(target, self.class_count)


def check_class_count(target: Column, classes: int) -> None:
    numeric = target.family in ("integer", "float")
    check_limit("classes", classes, "This looks like regression." if numeric else "")


@dataclass(frozen=True)
class Roles:
    """What each column of a source is to a fit."""

    target: Column
    columns: Sequence[Column]
    weight: str | None = None
    known_labels: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        names = [column.name for column in (self.target, *self.columns)]
        return list(dict.fromkeys([*names, self.weight] if self.weight else names))

    def read(self, session: Session, source: Source) -> TrainingSet:
        """The source's rows, with labels in the type of `target`."""
        label_type(self.target)
        index = ColumnIndex(source.columns)
        given = [index.find(column.name, "feature") for column in self.columns]
        check_unreserved(given)
        label, weighted = find_column(source.columns, self.target.name, "target"), bool(self.weight)
        position = None if source.costly else source.position
        relation = _sql.rows(
            source.relation,
            position,
            {column.name: source.value(column) for column in given},
            read_label(self.target, source.value(label), label, self.known_labels),
            read_weight(source, self.weight) if self.weight else literal(1),
        )
        numbered = bool(position)
        if source.costly:
            relation = session.copy("rows", relation)
            if all(column.name.lower() != "rowid" for column in given):
                relation, numbered = _sql.with_rowid(relation), True
        sizes = session.scratch("class_sizes", _sql.class_sizes(relation, weighted))
        labelled, unlabelled, class_count, bad_weights = session.rows(_sql.summary(sizes))[0]
        check_weights(self.weight, bad_weights)
        everyone = WeightedRows(session, relation, tuple(given), labelled, weighted, numbered)
        return TrainingSet(
            replace(everyone, relation=_sql.labelled(relation, True, weighted)),
            replace(everyone, relation=_sql.labelled(relation, False, weighted), size=unlabelled),
            _sql.classes(sizes),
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
