"""The commands that show what a model has learnt."""

import click

from nbsql.cli import flags, values
from nbsql.cli.console import console
from nbsql.cli.framework import Given, command


@command(flags.FORMAT, *flags.STORE)
@click.option(
    "--features",
    metavar="NAME,...",
    multiple=True,
    callback=values.names,
    help="Show the tables of these features or columns only.",
)
@click.option(
    "--values",
    "most",
    type=flags.COUNT,
    default=12,
    metavar="N",
    help="The most values in a feature's table. Default: 12.",
)
@click.option("--detail", is_flag=True, help="List features singly, and more rules.")
def describe(
    features: list[str] | None, most: int, detail: bool, destination: Given, store: Given
) -> None:
    """Show what a model has learnt.

    \b
    Example:
      nbsql describe --format table
    """
    from nbsql.cli import database
    from nbsql.cli.results import Destination
    from nbsql.cli.views.description import description_report

    with database.open_model(store) as model:
        console.step = "Reading the model"
        Destination(**destination).show(
            model.con, description_report(model, features, most, detail)
        )


@command(*flags.CHOOSING[:2], flags.OVERWRITE, *flags.STORE, *flags.READING)
@click.argument("holdout", required=False)
@click.option("-o", "--output", metavar="FILE", default="report.html", help="Default: report.html.")
@click.option(
    "--min-rows",
    type=flags.COUNT,
    default=5,
    metavar="N",
    help="Quote no value that fewer training rows stand behind. Default: 5.",
)
def report(
    holdout: str | None,
    output: str,
    min_rows: int,
    decision: Given,
    destination: Given,
    store: Given,
    reading: Given,
) -> None:
    """Write a model's report as one HTML page.

    With HOLDOUT, rows that the model has not seen, it shows their drift; and if they have labels,
    metrics and curves. The positive class is by default the rarer of two.

    \b
    Example:
      nbsql report -o report.html
    """
    from nbsql.cli import database, inputs

    with database.open_model(store) as model:
        console.step = "Writing the report"
        source = None if holdout is None else inputs.as_source(holdout, reading)
        model.report(output, source, min_rows=min_rows, **decision, **destination)
        console.tell(f"Wrote {output}.")
