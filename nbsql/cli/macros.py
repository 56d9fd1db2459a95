"""The command that prints the macros for training in SQL."""

import click

from nbsql.cli.framework import command


@command()
def macros() -> None:
    """Print the SQL that trains with no Python.

    It defines nb_fit, nb_predict, nb_evaluate and nb_update. Save it as a file, and run that in
    any DuckDB client.

    \b
    Example:
      nbsql macros
    """
    from nbsql.standalone import macro_script

    # As bytes, because DuckDB reads UTF-8 whatever the terminal's encoding.
    click.echo(macro_script().encode(), nl=False)
