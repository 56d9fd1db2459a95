"""What the statistics say: distributions, telling values and importance."""

from nbsql.inspection.importance import FeatureSummary, importance_query, listed
from nbsql.inspection.tables import ModelTables

__all__ = ["FeatureSummary", "ModelTables", "importance_query", "listed"]
