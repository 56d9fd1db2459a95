"""SQL plumbing: safe fragments, templates, column types and the one place that runs statements."""

from nbsql.sql.columns import Column, Family, find_column
from nbsql.sql.fragments import Sql, identifier, literal
from nbsql.sql.session import Session
from nbsql.sql.templates import Template

__all__ = ["Column", "Family", "Session", "Sql", "Template", "find_column", "identifier", "literal"]
