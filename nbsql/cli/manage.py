"""The commands that show, move and remove models."""

import click

import nbsql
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


@command(flags.OVERWRITE, *flags.STORE, *flags.READING)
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
    destination: Given,
    store: Given,
    reading: Given,
) -> None:
    """Write a model's report as one HTML page.

    With HOLDOUT, labelled rows that the model has not seen, it shows metrics and curves too.

    \b
    Example:
      nbsql report -o report.html
    """
    from nbsql.cli import database, inputs

    with database.open_model(store) as model:
        console.step = "Writing the report"
        source = None if holdout is None else inputs.as_source(holdout, reading)
        model.report(output, source, min_rows=min_rows, **destination)
        console.tell(f"Wrote {output}.")


@command(flags.FORMAT, flags.DB)
def models(destination: Given, store: Given) -> None:
    """List the models in the database.

    \b
    Example:
      nbsql models
    """
    from nbsql.cli import database
    from nbsql.cli.results import Destination
    from nbsql.cli.views.summary import models_report

    with database.connect(store["db"]) as con:
        stored = [nbsql.load(con, name) for name in nbsql.models(con)]
        Destination(**destination).show(con, models_report(stored))


@command(*flags.STORE)
@click.argument("name", required=False)
def drop(name: str | None, store: Given) -> None:
    """Remove a model's tables and macros.

    \b
    Example:
      nbsql drop churned
    """
    from nbsql.cli import database

    if name is not None and store.get("model", name) != name:
        raise click.UsageError("NAME and --model name different models.")
    with database.connect(store["db"], "write") as con:
        # A named model is not loaded first, so that a damaged one can be dropped.
        name = store.get("model") if name is None else name
        name = database.choose_model(con, store).name if name is None else name
        nbsql.drop(con, name)
        console.tell(f"Dropped {name!r}.")


@command(flags.OVERWRITE, *flags.STORE)
@click.argument("file", required=False)
@click.option("-o", "--output", metavar="FILE", help="Another way to give FILE.")
def export(file: str | None, output: str | None, destination: Given, store: Given) -> None:
    """Save a model as one file.

    A FILE that ends in .sql is a script that recreates the model in any DuckDB. Any other holds
    data only, for nbsql import.

    \b
    Example:
      nbsql export churned.nbsql
    """
    from nbsql.cli import database

    if not (path := file or output) or (file and output):
        raise click.UsageError("Name one FILE to write.")
    with database.open_model(store) as model:
        console.step = "Exporting"
        model.export(path, **destination)
        console.tell(f"Wrote {path}.")


@command(*flags.STORE, name="import")
@click.argument("file")
@flags.replace
def import_(file: str, replace: bool, store: Given) -> None:
    """Store a model that was exported.

    It keeps its name unless --model gives another. No SQL from the file is run.

    \b
    Example:
      nbsql import churned.nbsql --db copy.duckdb
    """
    from nbsql.cli import database

    with database.connect(store["db"], "create") as con:
        console.step = "Importing"
        model = nbsql.import_model(con, file, store.get("model"), replace=replace)
        console.tell(f"Imported {model.name!r} into {store['db']}.")
