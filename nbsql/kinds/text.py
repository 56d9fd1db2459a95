"""Raw text, tokenised in SQL."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from nbsql.checks import check_choice, check_number, check_whole
from nbsql.data import Cast, WeightedRows
from nbsql.errors import NbsqlError, OptionError
from nbsql.kinds.balanced import balanced_parts
from nbsql.kinds.base import Feature, Kind, Smoother
from nbsql.kinds.events import count_terms, event_parts
from nbsql.kinds.parts import Part
from nbsql.kinds.stop_words import ENGLISH
from nbsql.kinds.tallies import Bag, Tally
from nbsql.limits import check_limit
from nbsql.sql import Column, Sql, Template

_sql = Template("kinds/text")
_events = Template("kinds/events")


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
    purity: for "balanced", how far a term's weight follows its loyalty to few classes, 0 to 1.
    typical: for "balanced", the amount of a typical term; `fit` measures it.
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

    def __post_init__(self) -> None:
        check_choice("model", self.model, ("multinomial", "bernoulli", "complement", "balanced"))
        check_choice("terms", self.terms, ("words", "pairs", "characters"))
        check_limit("words in an n-gram", check_whole("ngrams", self.ngrams, 1))
        check_whole("min_count", self.min_count, 1)
        check_number("purity", self.purity, 0, 1)
        if self.typical is not None:
            check_number("typical", self.typical)
        for option in ("tfidf", "lowercase"):
            if getattr(self, option) not in (True, False):
                raise OptionError(f"{option} must be true or false.")
        if self.tfidf and self.model in ("bernoulli", "balanced"):
            raise OptionError(f"The {self.model} model sees only presence, so it has no tfidf.")
        if self.model == "balanced" and self.min_count > 1:
            raise OptionError("The balanced model weighs rare words down, and has no min_count.")
        if self.pattern is not None and not (isinstance(self.pattern, str) and self.pattern):
            raise OptionError(f"pattern must be a regular expression, not {self.pattern!r}.")
        self._set(stop_words=_stop_words(self.stop_words))

    @classmethod
    def prepare(cls, features: Sequence["Feature[Text]"], examples: WeightedRows) -> list[Feature]:
        for feature in features:
            if pattern := feature.kind.pattern:
                try:
                    examples.session.columns(_sql.try_pattern(pattern))
                except NbsqlError as error:
                    raise OptionError(
                        f"The pattern {pattern!r} for {feature.name!r} is not valid RE2: {error}"
                    ) from error
        return [_with_typical(feature, examples) for feature in features]

    def readings(self, columns: Sequence[Column]) -> list[Cast]:
        return [Cast(columns[0], "text")]

    def tallies(self, feature: Feature) -> list[Tally]:
        return [count_terms(feature, self.bag(feature.value), self.model, self.min_count)]

    @classmethod
    def parts(cls, features: Sequence["Feature[Text]"], smoother: Smoother) -> Iterator[Part]:
        for feature in features:
            kind, bag = feature.kind, feature.kind.bag(feature.value)
            if kind.model == "balanced":
                yield from balanced_parts(feature, bag, kind.typical or 1.0, kind.purity, smoother)
            else:
                yield from event_parts(feature, bag, kind.model, smoother, kind.min_count)

    def counts_terms(self, columns: Sequence[Column]) -> bool:
        return True

    def bag(self, text: Sql) -> Bag:
        """The steps from a text to its terms."""
        balanced = self.model == "balanced"
        in_sequence = self.ngrams > 1 or self.terms == "pairs"
        steps = [_sql.normalise(text, self.lowercase)]
        if self.pattern:
            steps.append(_sql.matches(self.pattern))
        else:
            steps.append(_sql.words(symbols=balanced, pair_unspaced=not (in_sequence or balanced)))
        stop_words = [word.lower() if self.lowercase else word for word in self.stop_words or ()]
        if stop_words or in_sequence or balanced:
            steps.append(_sql.without(sorted(set(stop_words))))
        if self.terms == "characters":
            steps.append(_sql.characters(4))
        elif self.terms == "pairs":
            steps.append(_sql.runs_of(2))
        elif self.ngrams > 1:
            steps.append(_sql.ngrams(self.ngrams))
        if self.model in ("bernoulli", "balanced"):
            steps.append(_events.distinct())
        return Bag(tuple(steps), tfidf=self.tfidf, normalised=balanced)


def _stop_words(words: object) -> tuple[str, ...] | None:
    if words is None:
        return None
    if words == "english":
        return ENGLISH
    if isinstance(words, list | tuple | set | frozenset) and all(isinstance(w, str) for w in words):
        return tuple(sorted(words))
    raise OptionError(f"stop_words must be a list of words or 'english', not {words!r}.")


def _with_typical(feature: Feature[Text], examples: WeightedRows) -> Feature:
    if feature.kind.model != "balanced" or feature.kind.typical:
        return feature
    rows = examples.sample(2_000, feature.columns).read(feature.readings)
    typical = examples.session.value(_sql.typical_amount(feature.kind.bag(feature.value), rows))
    return feature.with_settings(typical=round(typical or 1.0, 6))
