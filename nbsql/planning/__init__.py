"""From a source and the user's options to a plan: which columns, under which kinds."""

from nbsql.planning.census import Census, take_census
from nbsql.planning.options import FitOptions
from nbsql.planning.plan import Plan

__all__ = ["Census", "FitOptions", "Plan", "take_census"]
