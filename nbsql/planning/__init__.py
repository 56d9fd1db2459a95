"""From a source and the user's options to a plan: which columns, under which kinds."""

from nbsql.planning.options import FitOptions
from nbsql.planning.plan import Plan
from nbsql.planning.training_set import Roles, TrainingSet

__all__ = ["FitOptions", "Plan", "Roles", "TrainingSet"]
