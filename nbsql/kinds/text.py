"""Raw text, tokenised in SQL."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nbsql.checks import check_choice, check_flag, check_number, check_whole
from nbsql.data import Cast, WeightedRows
from nbsql.errors import NbsqlError, OptionError
from nbsql.kinds.aggregates import Bag
from nbsql.kinds.base import Feature, Kind, Smoother
from nbsql.kinds.portable import Counted, PortableTerm, Row, counted_terms
from nbsql.kinds.stop_words import ENGLISH
from nbsql.kinds.terms import Scope
from nbsql.kinds.vectors import MOST_HELD_NUMBERS, smooth_terms
from nbsql.limits import check_limit
from nbsql.sql import Column, Sql, Template

_sql = Template("kinds/text")
_vectors = Template("kinds/vectors")
_balanced = Template("kinds/balanced")


@dataclass(frozen=True)
class Text(Kind):
    """A bag of words.

    model: "multinomial", "bernoulli", "complement", or "balanced" (the one that `auto` uses).
    ngrams: also count runs of up to this many words.
    tfidf: damp repeats, weigh words by rarity and scale each text to length 1.
    pattern: an RE2 expression that matches one word, applied after lower-casing.
    min_count: ignore words seen less often; under `tfidf` or "bernoulli", in fewer rows.
    stop_words: words to drop, or "english".
    terms: "words"; or instead their "pairs", or "characters" four at a time.
    purity: for "balanced", how far a term's weight follows its entropy weight, 0 to 1.
    typical: for "balanced", the amount of a typical term; `fit` measures it.
    fold: read full-width letters as plain ones, and skip invisible characters inside words.
    """

    name = "text"
    families = frozenset({"text", "enum"})

    model: str = "multinomial"
    ngrams: int = 1
    tfidf: bool = False
    lowercase: bool = True
    pattern: str | None = None
    min_count: int = 1
    stop_words: Sequence[str] | None = None
    terms: str = "words"
    purity: float = 0.5
    typical: float | None = None
    fold: bool = True

    def __post_init__(self) -> None:
        check_choice("model", self.model, ("multinomial", "bernoulli", "complement", "balanced"))
        check_choice("terms", self.terms, ("words", "pairs", "characters"))
        check_limit("words in an n-gram", check_whole("ngrams", self.ngrams, 1))
        check_whole("min_count", self.min_count, 1)
        check_number("purity", self.purity, 0, 1)
        if self.typical is not None:
            check_number("typical", self.typical)
        for option in ("tfidf", "lowercase", "fold"):
            check_flag(option, getattr(self, option))
        if self.tfidf and self.model in ("bernoulli", "balanced"):
            raise OptionError(f"The {self.model} model sees only presence, so it has no tfidf.")
        if self.model == "balanced" and self.min_count > 1:
            raise OptionError("The balanced model weighs rare words down, and has no min_count.")
        if self.pattern is not None and not (isinstance(self.pattern, str) and self.pattern):
            raise OptionError(f"pattern must be a regular expression, not {self.pattern!r}.")
        self._set(stop_words=_stop_words(self.stop_words))

    @classmethod
    def prepare(cls, features: Sequence["Feature[Text]"], rows: WeightedRows) -> list[Feature]:
        for feature in features:
            if pattern := feature.kind.pattern:
                try:
                    rows.session.columns(_sql.try_pattern(pattern))
                except NbsqlError as error:
                    raise OptionError(
                        f"The pattern {pattern!r} for {feature.name!r} is not valid RE2: {error}"
                    ) from error
        return [_with_typical(feature, rows) for feature in features]

    def casts(self, columns: Sequence[Column]) -> list[Cast]:
        return [Cast(columns[0], "text")]

    def aggregates(self, feature: Feature) -> list[Bag]:
        return [self.bag(feature.cell)]

    def smooth(self, feature: Feature, smoother: Smoother) -> Sql:
        if self.model == "balanced":
            typical, classes = self.typical or 1.0, len(smoother.classes)
            return _balanced.smooth(typical, classes, self.purity, smoother.dense)
        return smooth_terms(feature, self.model, self.bag(feature.cell), smoother)

    def most_held_values(self, columns: Sequence[Column], classes: int) -> float:
        return MOST_HELD_NUMBERS // classes

    def counts_terms(self, columns: Sequence[Column]) -> bool:
        return True

    def most_per_row(self, columns: Sequence[Column]) -> float | None:
        return 1.0 if self.tfidf or self.model in ("bernoulli", "balanced") else None

    def score_terms(self, feature: Feature, table: Any, scope: Scope) -> list[Bag]:
        """Features of one text share its words."""
        name, ascii_only = feature.columns[0].name, scope.is_ascii
        text = scope.define("found", f"plain_{name}", self._normalised(feature.cell, ascii_only))
        return [self._bag(scope.define("combined", f"words_{name}", self._words(text, ascii_only)))]

    def portable_terms(self, feature: Feature, table: Any, row: Row) -> list[PortableTerm]:
        cast, balanced = feature.casts[0], self.model == "balanced"
        distinct = balanced or self.model == "bernoulli"
        terms = Counted(row.terms(cast, self), distinct, self.tfidf, self.tfidf or balanced)
        return counted_terms(row, cast, table, terms)

    def bag(self, text: Sql) -> Bag:
        """The steps from a text to its terms."""
        return self._bag(self._normalised(text), self._words(Sql("bag")))

    @property
    def _in_sequence(self) -> bool:
        return self.ngrams > 1 or self.terms == "pairs"

    def _normalised(self, text: Sql, is_ascii: bool = False) -> Sql:
        return _sql.normalise(text, self.lowercase, self.fold and not self.pattern and not is_ascii)

    def _words(self, text: Sql, is_ascii: bool = False) -> Sql:
        if self.pattern:
            return _sql.matches(text, self.pattern)
        symbols = self.model == "balanced"
        if is_ascii:
            return _sql.split(text, symbols, True)
        return _sql.words(text, symbols, not (self._in_sequence or symbols))

    def _bag(self, *to_words: Sql) -> Bag:
        steps, balanced, in_sequence = list(to_words), self.model == "balanced", self._in_sequence
        stop_words = [word.lower() if self.lowercase else word for word in self.stop_words or ()]
        if stop_words or in_sequence or balanced:
            steps.append(_sql.without(sorted(set(stop_words))))
        is_distinct = self.model in ("bernoulli", "balanced")
        if is_distinct and self.terms == "characters":  # Cut no word twice.
            steps.append(_vectors.distinct())
        cut = len(steps) if self.terms == "characters" else None
        if cut:
            steps.append(_sql.characters(4))
        elif self.terms == "pairs":
            steps.append(_sql.runs_of(2))
        elif self.ngrams > 1:
            steps.append(_sql.ngrams(self.ngrams))
        if is_distinct:
            steps.append(_vectors.distinct())
        if self.model == "bernoulli":
            steps.append(_vectors.with_document())
        return Bag(tuple(steps), None, self.tfidf, balanced, self.min_count, cutting_step=cut)


def _stop_words(words: object) -> tuple[str, ...] | None:
    if words is None:
        return None
    if words == "english":
        return ENGLISH
    if isinstance(words, list | tuple | set | frozenset) and all(isinstance(w, str) for w in words):
        return tuple(sorted(words))
    raise OptionError(f"stop_words must be a list of words or 'english', not {words!r}.")


def _with_typical(feature: Feature[Text], rows: WeightedRows) -> Feature:
    if feature.kind.model != "balanced" or feature.kind.typical:
        return feature
    sample = rows.sample(2_000, feature.columns).read(feature.casts)
    typical = rows.session.value(_sql.typical_amount(feature.kind.bag(feature.cell), sample))
    return feature.with_settings(typical=round(typical or 1.0, 6))
