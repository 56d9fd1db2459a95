"""The options of `fit`, checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from nbsql.checks import as_names, check_choice, check_flag, check_number, check_whole
from nbsql.data import Priors
from nbsql.errors import OptionError
from nbsql.kinds import Kind, Smoothing
from nbsql.kinds.registry import NAMED_BY_USERS
from nbsql.planning.plan import SemiSupervision


@dataclass
class FitOptions:
    """See docs/python.md for what each means."""

    target: str = ""
    features: Sequence[str] | None = None
    exclude: Sequence[str] = ()
    method: str = "auto"
    kinds: Mapping[str, str | Kind] = field(default_factory=dict)
    alpha: float | None = None
    smoothing_k: float | None = None
    zero_probability: float = 0.0
    variance: str = "sample"
    priors: Priors = "empirical"
    weight: str | None = None
    semi_supervised: bool = False
    unlabelled_weight: float = 1.0
    max_rounds: int = 10
    interactions: bool = True
    group: str | None = None
    time: str | None = None

    def __post_init__(self) -> None:
        self.target = self.target or ""
        check_choice("method", self.method, ("auto", "classic"))
        check_choice("variance", self.variance, ("sample", "population"))
        check_flag("interactions", self.interactions)
        self.features = None if self.features is None else as_names(self.features)
        self.exclude = as_names(self.exclude or ())
        self.kinds = _checked_kinds(self.kinds or {})
        self.zero_probability = check_number("zero_probability", self.zero_probability, 0, 1)
        self.unlabelled_weight = check_number("unlabelled_weight", self.unlabelled_weight)
        self.max_rounds = check_whole("max_rounds", self.max_rounds, 1)
        if self.alpha is not None:
            self.alpha = check_number("alpha", self.alpha)
        if self.smoothing_k is not None:
            self.smoothing_k = check_number("smoothing_k", self.smoothing_k, 1)

    @property
    def smoothing(self) -> Smoothing:
        alpha = 1.0 if self.alpha is None else self.alpha
        return Smoothing(alpha, self.smoothing_k, self.zero_probability, self.variance)

    @property
    def semi_supervision(self) -> SemiSupervision | None:
        wanted = SemiSupervision(self.unlabelled_weight, self.max_rounds)
        return wanted if self.semi_supervised else None

    @property
    def spelt_columns(self) -> list[str]:
        """The columns of a text file whose spelling must survive."""
        names = {column: getattr(kind, "name", kind) for column, kind in self.kinds.items()}
        return [self.target, *(c for c, name in names.items() if name in ("categorical", "text"))]


def _checked_kinds(kinds: Any) -> dict[str, str | Kind]:
    if not isinstance(kinds, Mapping):
        raise OptionError(
            f"kinds must map columns to kinds, as in {{'age': 'kde'}}, not {kinds!r}."
        )
    for column, kind in kinds.items():
        if not isinstance(kind, Kind):
            check_choice(f"The kind of {column!r}", kind, NAMED_BY_USERS)
    return {str(column): kind for column, kind in kinds.items()}
