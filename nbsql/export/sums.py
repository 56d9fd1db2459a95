"""From the kinds' portable terms to each class's score, and the table that those read."""

from collections.abc import Collection, Sequence
from typing import Any

from nbsql.export.row import ForeignRow, Names
from nbsql.kinds import Feature
from nbsql.kinds.portable import Counted, Numbered, PortableTerm, number
from nbsql.kinds.terms import IMPOSSIBLE, ByClass
from nbsql.scoring import Scorer
from nbsql.sql import Sql, Template, identifier, literal

_sql = Template("export/sums")

# SQLite joins at most 64 tables.
_TERMS_PER_STEP = 60


class Sums:
    """Adds the steps from the row's values to `unnormalised`, a column for each class."""

    def __init__(self, scorer: Scorer, large: Collection[str], row: ForeignRow) -> None:
        self._scorer, self._large, self._row = scorer, large, row
        self._engine, self._table = row.engine, row.name("log_probabilities")
        self._aliases, self._offsets = (
            Names(row.engine.longest_name, "r", "source"),
            dict[str, int](),
        )
        names, classes = Names(row.engine.longest_name), scorer.classes
        self.columns = [identifier(names.new(f"log_p_{name}")) for name in classes.names]
        self.rows: list[list[Sql]] = []
        self.joins: dict[str, list[Sql]] = {}
        self.vocabulary: list[str] = []

        terms = [
            (feature, term)
            for feature in scorer.weighed
            for term in feature.kind.portable_terms(feature, scorer.numbers[feature.name], row)
        ]
        for feature, term in terms:  # These come first, to make one short array.
            if isinstance(term, Numbered) and feature.name not in large:
                self._offset(feature, term)
        self._in_array = len(self.rows)
        scores = [_sql.log_prior(prior and number(prior), IMPOSSIBLE) for prior in classes.priors]
        for count, start in enumerate(range(0, len(terms) or 1, _TERMS_PER_STEP), 1):
            step, chunk = f"scored_{count}", terms[start : start + _TERMS_PER_STEP]
            joins = self.joins[step] = []
            addends = [self._addends(feature, term, joins) for feature, term in chunk]
            weights = [
                number(feature.weight) if feature.weight != 1 else None for feature, _ in chunk
            ]
            scores = [
                row.define(step, f"score_{name}", _sql.score(so_far, weights, own))
                for name, so_far, *own in zip(classes.names, scores, *addends, strict=True)
            ]
        top = row.define("top", "top", row.greatest(scores))
        self.unnormalised = [
            row.define("exponentiated", f"exp_{name}", _sql.unnormalised(score, top))
            for name, score in zip(classes.names, scores, strict=True)
        ]

    def _addends(self, feature: Feature, term: PortableTerm, joins: list[Sql]) -> Sequence[Sql]:
        if isinstance(term, Counted):
            return self._counted(feature, term, joins)
        if not isinstance(term, Numbered):
            return term.by_class
        place = _sql.place(self._offset(feature, term), term.position)
        if (array := self._engine.array) and feature.name not in self._large:
            arrays = (
                self._row.define(
                    "read", f"log_ps_{name}", array(self._table, column, self._in_array)
                )
                for name, column in zip(self._scorer.classes.names, self.columns, strict=True)
            )
            return [_sql.element(each, place, term.amount) for each in arrays]
        alias = self._aliases.new(feature.name)
        joins.append(_sql.join_value(self._table, alias, place))
        return [_sql.joined(alias, column, term.amount) for column in self.columns]

    def _counted(self, feature: Feature, term: Counted, joins: list[Sql]) -> list[Sql]:
        table: Any = self._scorer.numbers[feature.name]
        alias, own = self._aliases.new(feature.name), self._engine.text(feature.name)
        for value, log_ps in table.rows.items():
            if value is not None:
                self.vocabulary.append(value)
                pairs = zip(log_ps, table.defaults, strict=True)
                listed = [None if each == default else each for each, default in pairs]
                self._append(own, self._engine.text(value), table.idf.get(value), listed)
        defaults = dict(zip(self.columns, map(number, table.defaults), strict=True))
        joins.append(
            _sql.join_sums(term, self._engine.join_term(self._table, own), defaults, alias)
        )
        return [_sql.joined(alias, column, None) for column in self.columns]

    def _offset(self, feature: Feature, term: Numbered) -> int:
        """Where a feature's rows begin. Its last is for anything that it does not know."""
        if feature.name not in self._offsets:
            self._offsets[feature.name] = len(self.rows)
            table: Any = self._scorer.numbers[feature.name]
            text, nothing = self._engine.text, [0.0] * len(self.columns)
            for value in term.values:
                spelt = literal(None) if value is None else text(value)
                self._append(text(feature.name), spelt, None, table.rows.get(value, nothing))
            self._append(text(feature.name), literal(None), None, nothing)
        return self._offsets[feature.name]

    def _append(
        self, feature: Sql, value: Sql, idf: float | None, log_ps: ByClass | list[float | None]
    ) -> None:
        numbers = ", ".join("NULL" if each is None else repr(each) for each in (idf, *log_ps))
        self.rows.append([literal(len(self.rows) + 1), feature, value, Sql(numbers)])
