"""The event models. Each says how it counts, how it smooths, and what it adds to a score."""

from nbsql.kinds.base import Feature, Kind, Smoother, Smoothing, by_kind, casts_of, columns_of
from nbsql.kinds.binned import Binned
from nbsql.kinds.categorical import Categorical
from nbsql.kinds.covariance import Covariance
from nbsql.kinds.gaussian import Gaussian
from nbsql.kinds.kde import KernelDensity
from nbsql.kinds.poisson import Poisson
from nbsql.kinds.registry import KINDS, make_kind
from nbsql.kinds.rules import Rules
from nbsql.kinds.splits import Split
from nbsql.kinds.text import Text
from nbsql.kinds.vectors import Bernoulli, Complement, Multinomial

__all__ = [
    "KINDS",
    "Bernoulli",
    "Binned",
    "Categorical",
    "Complement",
    "Covariance",
    "Feature",
    "Gaussian",
    "KernelDensity",
    "Kind",
    "Multinomial",
    "Poisson",
    "Rules",
    "Smoother",
    "Smoothing",
    "Split",
    "Text",
    "by_kind",
    "casts_of",
    "columns_of",
    "make_kind",
]
