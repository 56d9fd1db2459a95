"""The event models for a bag of terms, shared by text, lists, maps and count columns."""

from collections.abc import Iterator

from nbsql.errors import OptionError
from nbsql.kinds.base import Feature, Smoother, Smoothing
from nbsql.kinds.likelihood import Formula, lidstone, log_of_zero
from nbsql.kinds.parts import Inline, Part, Product
from nbsql.kinds.tallies import Bag, Terms
from nbsql.kinds.vocabulary import Vocabulary
from nbsql.sql import Template, literal

_sql = Template("kinds/events")
_numbers = Template("kinds/numbers")


def event_formula(model: str, options: Smoothing) -> Formula:
    """What one occurrence of a term adds under the multinomial or the complement model."""
    if model == "multinomial":
        return lidstone(options)
    return lambda cell: _sql.complement(cell, options, log_of_zero(options))


def count_terms(feature: Feature, bag: Bag, model: str, min_count: int = 1) -> Terms:
    """The Bernoulli model also needs each class's documents, counted as the term NULL."""
    if model == "bernoulli":
        bag = bag.then(_sql.with_document())
    return Terms(feature.name, bag, min_count)


def event_parts(
    feature: Feature, bag: Bag, model: str, smoother: Smoother, min_count: int = 1
) -> Iterator[Part]:
    """What a bag of terms adds to a score."""
    all_counts, options = smoother.statistics.counts, smoother.options
    # Under TF-IDF, counts are no longer occurrences; rare terms were dropped while counting.
    counts = _sql.counts(all_counts, feature.name, 1 if bag.tfidf else min_count)
    documents = _sql.documents(all_counts, feature.name) if model == "bernoulli" else None
    vocabulary = Vocabulary.of(smoother, counts, documents)
    if not vocabulary.size:
        return
    if model != "bernoulli":
        yield vocabulary.part(feature.name, bag, event_formula(model, options))
        return
    if not options.alpha and not options.zero_probability:
        raise OptionError(
            f"The Bernoulli model of {feature.name!r} needs alpha or zero_probability above 0: "
            "unsmoothed, a term found in all of a class's rows has infinite odds."
        )
    zero = log_of_zero(options)
    # Start from "every term is absent"; each term that is present then adds its log-odds.
    absent = vocabulary.sum_by_class(lambda cell: _sql.absent(cell, options, zero))
    has_bag = smoother.code(feature.name, _numbers.present(feature.value))
    products = [Product(has_bag, absent)]
    yield Inline(feature.name, feature.columns, products=products, shown=literal("(absent words)"))
    yield vocabulary.part(feature.name, bag, lambda cell: _sql.log_odds(cell, options, zero))
