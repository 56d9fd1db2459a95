"""The command that compares new rows with what a model learnt."""

import click

from nbsql.cli import flags
from nbsql.cli.console import console
from nbsql.cli.framework import Given, command
from nbsql.errors import DataError, listing
from nbsql.wording import percent

_DRIFTED = 3


@command(flags.FORMAT, *flags.STORE, *flags.READING)
@click.argument("source")
def drift(source: str, destination: Given, store: Given, reading: Given) -> None:
    """Compare new rows with those that the model learnt.

    The rows need no labels. The exit status is 3 if a column has drifted.

    \b
    Example:
      nbsql drift examples/prospects.csv
    """
    from nbsql.cli import database, inputs
    from nbsql.cli.results import Destination, Report
    from nbsql.cli.views.layout import table

    with database.open_model(store) as model:
        console.step = "Comparing"
        result = model.drift(inputs.as_source(source, reading))
        header, rows = result.columns, result.fetchall()
        if any(missing is None for _, missing, *_ in rows):
            raise DataError("There are no rows to compare.")
        shown = [
            (name, *map(percent, shares), psi, "yes" if drifted else "")
            for name, *shares, psi, drifted in rows
        ]
        document = [dict(zip(header, row, strict=True)) for row in rows]
        report = Report(lambda: table(header, shown, "<>>>><"), document, header, rows)
        Destination(**destination).show(model.con, report)
    if drifted := [row[0] for row in rows if row[-1]]:
        console.tell(f"Drifted: {listing(drifted)}.")
        raise click.exceptions.Exit(_DRIFTED)
