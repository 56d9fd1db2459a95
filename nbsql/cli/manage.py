"""The commands that list, copy, rename, remove and erase models."""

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

    name = _with_model(store, name).get("model")
    with database.erasing(store["db"]) as con:
        # A named model is not loaded first, so that a damaged one can be dropped.
        name = database.choose_model(con, store).name if name is None else name
        nbsql.drop(con, name)
        console.tell(f"Dropped {name!r}.")


@command(*flags.STORE)
@click.argument("names", nargs=-1, metavar="[NAME] NEW")
@flags.replace
def copy(names: tuple[str, ...], replace: bool, store: Given) -> None:
    """Keep a model under a second name, as a version to go back to.

    \b
    Example:
      nbsql copy churned before
    """
    from nbsql.cli import database

    with database.open_model(_naming(store, names), "write") as model:
        console.tell(f"Copied {model.name!r} to {model.copy(names[-1], replace=replace).name!r}.")


@command(*flags.STORE)
@click.argument("names", nargs=-1, metavar="[NAME] NEW")
@flags.replace
def rename(names: tuple[str, ...], replace: bool, store: Given) -> None:
    """Give a model another name. With --replace, this promotes it or rolls back to it.

    \b
    Example:
      nbsql rename before churned --replace
    """
    from nbsql.cli import database

    with database.open_model(_naming(store, names), "write") as model:
        old = model.name
        console.tell(f"Renamed {old!r} to {model.rename(names[-1], replace=replace).name!r}.")


@command(flags.DB)
def compact(store: Given) -> None:
    """Erase what was removed from a file of models.

    forget and drop do this themselves. Run it after they were stopped, or after Python's.

    \b
    Example:
      nbsql compact
    """
    from nbsql.cli import database

    with database.erasing(store["db"], insist=True):
        pass
    console.tell(f"Compacted {store['db']}.")


def _naming(store: Given, names: tuple[str, ...]) -> Given:
    if len(names) not in (1, 2):
        raise click.UsageError("Give the model's name and the new one.")
    return _with_model(store, names[0] if names[1:] else None)


def _with_model(store: Given, name: str | None) -> Given:
    if name is not None and store.get("model", name) != name:
        raise click.UsageError("NAME and --model name different models.")
    return store if name is None else {**store, "model": name}
