"""The multinomial, complement and Bernoulli models over count columns, lists and maps."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nbsql.data import Cast
from nbsql.kinds.base import NUMBERS, Feature, Kind, Smoother
from nbsql.kinds.events import count_terms, event_formula, event_parts
from nbsql.kinds.likelihood import Table, dense_tables, lidstone
from nbsql.kinds.parts import Inline, Part, Product
from nbsql.kinds.tallies import Bag, Tally, Total
from nbsql.sql import Column, Template

_sql = Template("kinds/events")
_numbers = Template("kinds/numbers")

_PRESENCE = {"present": _numbers.positive, "absent": _numbers.zero}


def is_collection(column: Column) -> bool:
    """Whether the column is a whole vector by itself."""
    return column.family in ("list", "map")


@dataclass(frozen=True)
class Vector(Kind):
    """A feature is either several numeric columns, or one LIST or MAP column."""

    families = NUMBERS | {"list", "map"}

    def readings(self, columns: Sequence[Column]) -> list[Cast]:
        forms = {"list": "list", "map": "map"}
        return [Cast(c, forms.get(c.family, "count")) for c in columns]  # type: ignore[arg-type]

    def tallies(self, feature: Feature) -> list[Tally]:
        if is_collection(feature.columns[0]):
            return [count_terms(feature, self._bag(feature), self.name)]
        return self._totals(feature)

    @classmethod
    def parts(cls, features: Sequence["Feature[Vector]"], smoother: Smoother) -> Iterator[Part]:
        for feature in features:
            if is_collection(feature.columns[0]):
                yield from event_parts(feature, feature.kind._bag(feature), cls.name, smoother)
        numeric = [feature for feature in features if not is_collection(feature.columns[0])]
        yield from cls._column_parts(numeric, smoother)

    def counts_terms(self, columns: Sequence[Column]) -> bool:
        return self.name != "bernoulli" or is_collection(columns[0])

    def _bag(self, feature: Feature) -> Bag:
        column = feature.columns[0]
        if column.family == "list":
            return Bag((_sql.items(feature.value),))
        return Bag((_sql.entries(feature.value, column.name), _sql.keys()), _sql.amounts())

    def _totals(self, feature: Feature) -> list[Tally]:
        return [Total(feature.name, each.column.name, each.ref) for each in feature.readings]

    @classmethod
    def _column_parts(cls, features: Sequence[Feature], smoother: Smoother) -> Iterator[Part]:
        formula = event_formula(cls.name, smoother.options)
        domains = {f.name: [column.name for column in f.columns] for f in features}
        tables = dense_tables(smoother, dict.fromkeys(domains, formula), domains)
        for feature in features:
            for reading in feature.readings:
                name = reading.column.name
                count = smoother.code(name, _numbers.or_zero(reading.ref))
                product = Product(count, tables[feature.name][name])
                yield Inline(feature.name, [reading.column], products=[product], title=name)


@dataclass(frozen=True)
class Multinomial(Vector):
    """Each occurrence is drawn from the class's distribution over the terms."""

    name = "multinomial"


@dataclass(frozen=True)
class Complement(Vector):
    """Scores a class by how badly all the other classes fit (Rennie et al., 2003)."""

    name = "complement"


@dataclass(frozen=True)
class Bernoulli(Vector):
    """Each term is present or absent, and absence counts.

    Terms share no total, so each numeric column is a feature of its own.
    """

    name = "bernoulli"

    def _bag(self, feature: Feature) -> Bag:
        return Bag(super()._bag(feature).steps).then(_sql.distinct())

    def _totals(self, feature: Feature) -> list[Tally]:
        return [
            Total(feature.name, level, test(feature.value)) for level, test in _PRESENCE.items()
        ]

    @classmethod
    def _column_parts(cls, features: Sequence[Feature], smoother: Smoother) -> Iterator[Part]:
        formula = lidstone(smoother.options.over_two_levels())
        domains = {feature.name: list(_PRESENCE) for feature in features}
        tables: dict[str, Table] = dense_tables(smoother, dict.fromkeys(domains, formula), domains)
        for feature in features:
            products = [
                Product(
                    smoother.code(feature.name, test(feature.value)), tables[feature.name][level]
                )
                for level, test in _PRESENCE.items()
            ]
            yield Inline(feature.name, feature.columns, products=products)
