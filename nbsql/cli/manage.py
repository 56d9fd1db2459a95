"""The commands that list and remove models."""

import click

import nbsql
from nbsql.cli import flags
from nbsql.cli.console import console
from nbsql.cli.framework import Given, command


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
