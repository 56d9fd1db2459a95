"""A model as one HTML page to send on."""

from nbsql.report.page import write_report

__all__ = ["write_report"]
