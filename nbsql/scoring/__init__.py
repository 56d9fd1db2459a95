"""Statistics become a scorer; scores become decisions, explanations and metrics."""

from nbsql.scoring.decision import Decision
from nbsql.scoring.pipeline import Input
from nbsql.scoring.scorer import Scorer, build_scorer

__all__ = ["Decision", "Input", "Scorer", "build_scorer"]
