"""A model's classes: their labels, order and priors."""

import math
import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nbsql.cells import as_time
from nbsql.checks import check_number
from nbsql.data.casts import is_zoned
from nbsql.errors import ColumnError, OptionError, listing
from nbsql.sql import Column, Session, Sql, Template
from nbsql.sql.columns import fold_case

_sql = Template("data/classes")

Priors = str | Mapping[Any, float]

LABEL_TYPES = re.compile(
    r"VARCHAR|UUID|BOOLEAN|U?(TINYINT|SMALLINT|INTEGER|BIGINT|HUGEINT)|FLOAT|DOUBLE"
    r"|DECIMAL\(\d+, ?\d+\)|DATE|TIME|TIMESTAMP(_S|_MS|_NS| WITH TIME ZONE)?"
)
_QUOTED = re.compile(r"'((?:[^']|'')*)'")


def label_type(target: Column) -> Sql:
    """The type in which labels are stored. An enum's are text, so that new ones can be added."""
    name = "VARCHAR" if target.family == "enum" else target.type
    # The type may come from a stranger's model file, so only known spellings reach SQL.
    if not LABEL_TYPES.fullmatch(name):
        raise ColumnError(
            f"The target {target.name!r} is {target.type}. Labels must be text, numbers, "
            "booleans or dates: cast it in a query."
        )
    return Sql(name)


def read_label(target: Column, cell: Sql, given: Column | None, known: tuple[str, ...] = ()) -> Sql:
    """A cell of type `given` (None if unknown) as a label of the target's type."""
    stored = label_type(target)
    if given and given.type == target.type and target.family != "float":
        return _sql.typed(cell, stored)
    if target.family == "time" and (is_zoned(target) or (given and is_zoned(given))):
        return _sql.from_utc(as_time(cell, target, given), stored)
    if stored == "VARCHAR":
        return _sql.as_text_label(cell, known)
    return _sql.as_label(cell, target, stored)


@dataclass(frozen=True)
class Classes:
    """In the order that settles ties: the larger prior first, then the smaller label.

    A *class index* is a position in this order, counted from 1 as SQL counts.
    """

    target: Column
    labels: tuple[Any, ...]
    texts: tuple[str, ...]
    """Each label as DuckDB spells it."""
    sizes: tuple[float, ...]
    priors: tuple[float, ...] = ()
    in_label_order: tuple[int, ...] = ()
    """The class indexes, sorted by label."""

    @classmethod
    def read(
        cls, session: Session, table: Sql, target: Column, priors: Priors = "empirical"
    ) -> "Classes":
        """From a table of (class, n)."""
        labels, texts, sizes = zip(*session.rows(_sql.by_label(table)), strict=True)
        shares = cls(target, labels, texts, sizes).resolve_priors(priors)
        order = sorted(range(len(labels)), key=lambda index: -round(shares[index], 12))
        labels, texts, sizes, ordered = (
            tuple(values[index] for index in order) for values in (labels, texts, sizes, shares)
        )
        by_label = sorted(range(1, len(order) + 1), key=lambda index: order[index - 1])
        return cls(target, labels, texts, sizes, ordered, tuple(by_label))

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def stored_type(self) -> Sql:
        return label_type(self.target)

    @cached_property
    def stored(self) -> Sql:
        """The labels as a list of the stored type."""
        return _sql.labels(self.texts, self.stored_type)

    @cached_property
    def typed(self) -> Sql:
        """The labels as a list of the target's own type."""
        if self.target.family != "enum":
            return self.stored
        members = [text.replace("''", "'") for text in _QUOTED.findall(self.target.type)]
        return _sql.enum_labels(self.texts, list(dict.fromkeys([*members, *self.texts])))

    @cached_property
    def shares(self) -> list[float]:
        """Each class's share of the rows, whatever its prior."""
        return self.resolve_priors("empirical")

    @cached_property
    def relation(self) -> Sql:
        """A relation of (class, class_index, share)."""
        return _sql.relation(self.stored, self.stored_type, self.shares)

    @property
    def sorted_labels(self) -> list[Any]:
        return [self.labels[index - 1] for index in self.in_label_order]

    @property
    def names(self) -> list[str]:
        """The labels as parts of column names. `Spam` and `spam` would be one name."""
        names: dict[bytes, int] = {}
        found = list(self.texts)
        for number, index in enumerate(self.in_label_order, 1):
            name = found[index - 1].replace("\0", " ") or "_"
            while names.setdefault(fold_case(name), index) != index:
                name += f"_{number}"
            found[index - 1] = name
        return found

    def index(self, label: Any, role: str) -> int:
        """The position, from 0, of a label given as its own type or as text."""
        text = str(label).lower() if self.target.family == "boolean" else str(label)
        found = self._indexes.get(label if isinstance(label, Hashable) else text)
        found = self._indexes.get(text) if found is None else found
        if found is None:
            raise OptionError(
                f"{role} names {label!r}, which is not a class. "
                f"The classes are {listing(self.labels)}."
            )
        return found

    def resolve_priors(self, priors: Priors) -> list[float]:
        """Each class's prior under the option `priors`."""
        if isinstance(priors, str) and priors in ("empirical", "uniform"):
            shares = list(self.sizes) if priors == "empirical" else [1.0] * len(self)
        elif isinstance(priors, Mapping):
            given = {self.index(label, "priors"): prior for label, prior in priors.items()}
            if omitted := [label for i, label in enumerate(self.labels) if i not in given]:
                raise OptionError(f"priors omits {listing(omitted)}; every class needs one.")
            shares = [check_number("A prior", given[i], 0, 1) for i in range(len(self))]
            if not math.isclose(sum(shares), 1, abs_tol=1e-6):
                raise OptionError(f"priors must sum to 1, not {sum(shares):g}.")
        else:
            raise OptionError(
                f"priors must be 'empirical', 'uniform' or a mapping of labels, not {priors!r}."
            )
        whole = math.fsum(shares)
        return [share / whole for share in shares]

    def named_priors(self, priors: Priors) -> Priors:
        """The option `priors` as a plan stores it: given ones go by the labels' text."""
        shares = self.resolve_priors(priors)
        return (
            priors
            if isinstance(priors, str)
            else dict(sorted(zip(self.texts, shares, strict=True)))
        )

    @cached_property
    def _indexes(self) -> dict[Any, int]:
        return {key: i for keys in (self.texts, self.labels) for i, key in enumerate(keys)}
