"""Kinds by name."""

from collections.abc import Mapping
from typing import Any

from nbsql.checks import build, check_choice
from nbsql.kinds.base import Kind
from nbsql.kinds.binned import Binned
from nbsql.kinds.categorical import Categorical
from nbsql.kinds.covariance import Covariance
from nbsql.kinds.gaussian import Gaussian
from nbsql.kinds.joint import Joint
from nbsql.kinds.kde import KernelDensity
from nbsql.kinds.poisson import Poisson
from nbsql.kinds.rules import Rules
from nbsql.kinds.text import Text
from nbsql.kinds.vectors import Bernoulli, Complement, Multinomial

KINDS: dict[str, type[Kind]] = {
    kind.name: kind
    for kind in (
        Categorical,
        Gaussian,
        Binned,
        KernelDensity,
        Poisson,
        Multinomial,
        Bernoulli,
        Complement,
        Text,
        Rules,
        Covariance,
        Joint,
    )
}

NAMED_BY_USERS = [name for name, kind in KINDS.items() if kind not in (Rules, Covariance, Joint)]
"""The others span several columns, which `auto` chooses."""


def make_kind(name: str, settings: Mapping[str, Any] | None = None) -> Kind:
    """The kind of that name, with its settings checked."""
    check_choice("A kind", name, KINDS)
    return build(KINDS[name], settings or {})


def as_kind(choice: str | Kind) -> Kind:
    """A kind given by name has its default settings."""
    return choice if isinstance(choice, Kind) else make_kind(choice)
