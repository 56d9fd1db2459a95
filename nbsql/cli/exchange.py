"""The commands that take a model out of its database, and bring one in."""

import click

import nbsql
from nbsql.cli import flags
from nbsql.cli.console import console
from nbsql.cli.framework import Given, command


@command(flags.OVERWRITE, *flags.STORE)
@click.argument("file", required=False)
@click.option("-o", "--output", metavar="FILE", help="Another way to give FILE.")
@click.option(
    "--dialect", default="duckdb", metavar="NAME", help="A script for duckdb, postgres or sqlite."
)
@click.option("--source", metavar="TABLE", help="The table or view to score in that database.")
def export(
    file: str | None,
    output: str | None,
    dialect: str,
    source: str | None,
    destination: Given,
    store: Given,
) -> None:
    """Save a model as one file.

    A FILE that ends in .sql is a script that recreates the model in any DuckDB, or with
    --dialect, makes a view of predictions in PostgreSQL or SQLite. Any other FILE holds data only,
    for nbsql import.

    \b
    Examples:
      nbsql export churned.nbsql
      nbsql export churned.sql --dialect postgres --source prospects
    """
    from nbsql.cli import database

    if not (path := file or output) or (file and output):
        raise click.UsageError("Name one FILE to write.")
    with database.open_model(store) as model:
        console.step = "Exporting"
        model.export(path, dialect=dialect, source=source, **destination)
        console.tell(f"Wrote {path}.")


@command(*flags.STORE, name="import")
@click.argument("file")
@flags.replace
def import_(file: str, replace: bool, store: Given) -> None:
    """Store a model that was exported, or trained in SQL.

    It keeps its name unless --model gives another. No SQL from the file is run. FILE may instead
    be a table of the database that nb_fit made: see nbsql macros.

    \b
    Example:
      nbsql import churned.nbsql --db copy.duckdb
    """
    from nbsql.cli import database

    with database.connect(store["db"], "create") as con:
        console.step = "Importing"
        model = nbsql.import_model(con, file, store.get("model"), replace=replace)
        console.tell(f"Imported {model.name!r} into {store['db']}.")
