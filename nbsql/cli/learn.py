"""The commands that learn: fit, cross-validate, cross-predict, update, forget and merge."""

from contextlib import ExitStack

import click

import nbsql
from nbsql.cli import flags
from nbsql.cli.console import console
from nbsql.cli.framework import Given, command

_folds = click.option("--folds", type=click.IntRange(2), default=5, metavar="N", help="Default: 5.")
_seed = click.option(
    "--seed", type=click.IntRange(0), default=0, metavar="N", help="Deals the folds."
)


def require_target(fitting: Given) -> None:
    if not fitting.get("target"):
        raise click.UsageError("Name the column to predict, with --target.")


@command(*flags.FITTING, flags.FORMAT, *flags.STORE, *flags.READING)
@click.argument("source")
@click.option(
    "--holdout",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="SHARE",
    help="Print metrics on this share of the rows, by a model of the others.",
)
@click.option("--positive", metavar="CLASS", help="The class of the holdout's average precision.")
@flags.replace
@click.option("--like", metavar="MODEL", help="Reuse that model's plan, so the two can be merged.")
@flags.other_db
def fit(
    source: str,
    holdout: float | None,
    positive: str | None,
    replace: bool,
    like: str | None,
    other_db: str | None,
    fitting: Given,
    destination: Given,
    store: Given,
    reading: Given,
) -> None:
    """Learn a model and store it in the database.

    The stored model learns from all the rows, with --holdout too.

    \b
    Example:
      nbsql fit examples/customers.csv --target churned
    """
    from nbsql.cli import database, inputs
    from nbsql.cli.results import Destination
    from nbsql.cli.views.evaluation import evaluation_report
    from nbsql.cli.views.summary import tell_fitted
    from nbsql.learning.cross_validation import run_holdout
    from nbsql.learning.rows import TrainingRows
    from nbsql.planning import FitOptions
    from nbsql.sql import Session

    if holdout is None and (positive is not None or destination):
        raise click.UsageError("--positive and --format are for --holdout, so give that too.")
    if holdout and like is not None:
        raise click.UsageError("--like's plan may have seen the rows, so leave out --holdout.")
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
        # One transaction, so that nothing is stored if the holdout fails.
        with Session(con) as session, session.transaction():
            model = nbsql.fit(
                con, name, rows, like=pattern, replace=replace, estimate=not holdout, **fitting
            )
            result = holdout and run_holdout(
                session, TrainingRows(rows), FitOptions(**fitting), holdout, positive
            )
        tell_fitted(model, store["db"])
        if result:
            Destination(**destination).show(con, evaluation_report(result, rows="held-out row"))


@command(*flags.FITTING, flags.DB, flags.FORMAT, *flags.READING)
@click.argument("source")
@_folds
@_seed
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


@command(
    *flags.FITTING, flags.ALL_CLASSES, flags.PREFIX, *flags.DESTINATION, flags.DB, *flags.READING
)
@click.argument("source")
@_folds
@_seed
@click.option("--positive", metavar="CLASS", help="Report this class's probability.")
def cross_predict(
    source: str,
    folds: int,
    seed: int,
    positive: str | None,
    fitting: Given,
    outputs: Given,
    destination: Given,
    store: Given,
    reading: Given,
) -> None:
    """Score each row by a model that did not learn it.

    label_probability is that of the row's own label. Where it is low, the label may be wrong.

    \b
    Example:
      nbsql cross-predict examples/customers.csv --target churned --folds 3
    """
    from nbsql.cli import database, inputs
    from nbsql.cli.predictions import write_flat
    from nbsql.cli.results import Destination
    from nbsql.learning.cross_prediction import predict
    from nbsql.planning import FitOptions
    from nbsql.scoring.prediction import Outputs
    from nbsql.sql import Session

    require_target(fitting)
    to = Destination(**destination)
    file = store["db"] if to.into else inputs.database_for([source], store)
    with database.connect(file, "create" if to.into else "read") as con, Session(con) as session:
        rows, options = inputs.as_source(source, reading, to.is_text), FitOptions(**fitting)
        result, classes = predict(session, rows, options, folds, seed, positive, Outputs(**outputs))
        write_flat(session, result, classes, outputs, to, inputs.files_of(source))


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

    file = store["db"]
    with (
        database.erasing(file) if operation == "forget" else database.connect(file, "write") as con
    ):
        model = database.choose_model(con, store)
        console.step = "Counting the rows"
        with telling_change(model):
            getattr(model, operation)(inputs.as_source(source, reading), batch)
