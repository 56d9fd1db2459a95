"""The SQL that nbsql runs, as Jinja macros grouped by stage."""
