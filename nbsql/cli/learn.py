"""The commands that learn: fit, cross-validate, update, forget and merge."""

from contextlib import ExitStack

import click

import nbsql
from nbsql.cli import flags
from nbsql.cli.console import console
from nbsql.cli.framework import Given, command


def require_target(fitting: Given) -> None:
    if not fitting.get("target"):
        raise click.UsageError("Name the column to predict, with --target.")


@command(*flags.FITTING, *flags.STORE, *flags.READING)
@click.argument("source")
@flags.replace
@click.option("--like", metavar="MODEL", help="Reuse that model's plan, so the two can be merged.")
@flags.other_db
def fit(
    source: str,
    replace: bool,
    like: str | None,
    other_db: str | None,
    fitting: Given,
    store: Given,
    reading: Given,
) -> None:
    """Learn a model and store it in the database.

    \b
    Example:
      nbsql fit examples/customers.csv --target churned
    """
    from nbsql.cli import database, inputs
    from nbsql.cli.views.summary import tell_fitted

    if like is None:
        require_target(fitting)
        if other_db:
            raise click.UsageError("--from says where the --like model is, so give that too.")
    with database.connect(store["db"], "create") as con, ExitStack() as stack:
        pattern = None
        if like is not None:
            pattern = stack.enter_context(database.other_model(con, store, like, other_db))
        target = pattern.record.plan.target.name if pattern else fitting["target"]
        name = str(store.get("model", target))
        rows = inputs.as_source(source, reading)
        model = nbsql.fit(con, name, rows, like=pattern, replace=replace, estimate=True, **fitting)
        tell_fitted(model, store["db"])


@command(*flags.FITTING, flags.DB, flags.FORMAT, *flags.READING)
@click.argument("source")
@click.option("--folds", type=click.IntRange(2), default=5, metavar="N", help="Default: 5.")
@click.option("--seed", type=click.IntRange(0), default=0, metavar="N", help="Deals the folds.")
@click.option("--roc-auc", is_flag=True, help="Measure ROC AUC too, which sorts every fold.")
def cross_validate(
    source: str,
    folds: int,
    seed: int,
    roc_auc: bool,
    fitting: Given,
    store: Given,
    destination: Given,
    reading: Given,
) -> None:
    """Estimate how a fit would do on new rows.

    Each stratified fold is scored by a model of the others. Nothing is stored.

    \b
    Example:
      nbsql cross-validate examples/customers.csv --target churned --folds 3
    """
    from nbsql.cli import database, inputs
    from nbsql.cli.results import Destination
    from nbsql.cli.views.evaluation import folds_report

    require_target(fitting)
    with database.connect(inputs.database_for([source], store)) as con:
        rows = inputs.as_source(source, reading)
        result = nbsql.cross_validate(con, rows, folds=folds, seed=seed, roc_auc=roc_auc, **fitting)
        Destination(**destination).show(con, folds_report(result))


@command(*flags.STORE, *flags.READING)
@click.argument("source")
@flags.batch
def update(source: str, batch: str | None, store: Given, reading: Given) -> None:
    """Learn from more rows.

    \b
    Example:
      nbsql update "FROM 'examples/customers.csv' LIMIT 50" --batch monday
    """
    _revise("update", source, batch, store, reading)


@command(*flags.STORE, *flags.READING)
@click.argument("source")
@flags.batch
def forget(source: str, batch: str | None, store: Given, reading: Given) -> None:
    """Take rows out of a model again.

    The rows must be given as they were learnt.

    \b
    Example:
      nbsql forget "FROM 'examples/customers.csv' LIMIT 50" --batch erase-17
    """
    _revise("forget", source, batch, store, reading)


@command(*flags.STORE)
@click.argument("other")
@flags.other_db
@flags.batch
def merge(other: str, other_db: str | None, batch: str | None, store: Given) -> None:
    """Add another model's counts to a model.

    The model named OTHER is left as it is. The two need one plan: fit the second with --like.

    \b
    Example:
      nbsql fit examples/customers.csv --db east.duckdb --like churned --from models.duckdb
      nbsql merge churned --from east.duckdb
    """
    from nbsql.cli import database
    from nbsql.cli.views.summary import telling_change

    with (
        database.connect(store["db"], "write") as con,
        database.other_model(con, store, other, other_db) as theirs,
    ):
        model = database.choose_model(con, store, [theirs.name] if theirs.con is con else [])
        console.step = "Merging"
        with telling_change(model):
            model.merge(theirs, batch)


def _revise(operation: str, source: str, batch: str | None, store: Given, reading: Given) -> None:
    from nbsql.cli import database, inputs
    from nbsql.cli.views.summary import telling_change

    with database.open_model(store, "write") as model, telling_change(model):
        console.step = "Counting the rows"
        getattr(model, operation)(inputs.as_source(source, reading), batch)
