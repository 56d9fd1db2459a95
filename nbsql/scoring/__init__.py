"""A scorer becomes SQL; scores become decisions, explanations and metrics."""

from nbsql.scoring.decision import Decision
from nbsql.scoring.inputs import Input
from nbsql.scoring.scorer import Scorer, fresh_scorer, read_scorer

__all__ = ["Decision", "Input", "Scorer", "fresh_scorer", "read_scorer"]
