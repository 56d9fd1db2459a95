"""A model as HTML: a page to send on, and a summary for notebooks."""

from nbsql.report.page import write_report

__all__ = ["write_report"]
