"""Rows become additive statistics, and statistics are added and subtracted."""

from nbsql.counting.arithmetic import add, subtract
from nbsql.counting.counter import count, measure_idf

__all__ = ["add", "count", "measure_idf", "subtract"]
