"""The event models. Each says how it counts, how it smooths, and what it adds to a score."""

from nbsql.kinds.base import Feature, Kind, Smoother, Smoothing, by_kind, readings_of
from nbsql.kinds.binned import Binned
from nbsql.kinds.categorical import Categorical
from nbsql.kinds.gaussian import Gaussian
from nbsql.kinds.kde import KernelDensity
from nbsql.kinds.poisson import Poisson
from nbsql.kinds.registry import KINDS, make_kind
from nbsql.kinds.text import Text
from nbsql.kinds.vectors import Bernoulli, Complement, Multinomial

__all__ = [
    "KINDS",
    "Bernoulli",
    "Binned",
    "Categorical",
    "Complement",
    "Feature",
    "Gaussian",
    "KernelDensity",
    "Kind",
    "Multinomial",
    "Poisson",
    "Smoother",
    "Smoothing",
    "Text",
    "by_kind",
    "make_kind",
    "readings_of",
]
