"""Training with no Python: the script of macros, and adopting the table that they make."""

from nbsql.standalone.adoption import adopt_table
from nbsql.standalone.script import macro_script

__all__ = ["adopt_table", "macro_script"]
