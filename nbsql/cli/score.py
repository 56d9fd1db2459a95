"""The commands that score rows: classify, predict, explain and evaluate."""

import click

import nbsql
from nbsql.cli import flags, values
from nbsql.cli.console import console
from nbsql.cli.framework import Given, command
from nbsql.cli.learn import require_target


@command(
    *flags.FITTING, *flags.CHOOSING, *flags.OUTPUTS, *flags.DESTINATION, flags.DB, *flags.READING
)
@click.argument("train")
@click.argument("new", required=False)
@click.option("--all-rows", is_flag=True, help="Without NEW, give the labelled rows back too.")
def classify(
    train: str,
    new: str | None,
    all_rows: bool,
    fitting: Given,
    decision: Given,
    outputs: Given,
    destination: Given,
    store: Given,
    reading: Given,
) -> None:
    """Learn and predict in one step, storing nothing.

    Learns from TRAIN and classifies NEW. Without NEW, it gives the rows of TRAIN that have no
    label, with the label filled in.

    \b
    Example:
      nbsql classify examples/customers.csv examples/prospects.csv -t churned
    """
    from nbsql.cli import database, inputs
    from nbsql.cli.predictions import write_predictions
    from nbsql.cli.results import Destination
    from nbsql.cli.views.summary import tell_fitted

    require_target(fitting)
    if all_rows and new is not None:
        raise click.UsageError("--all-rows is for filling in TRAIN, so leave it or NEW out.")
    to, scored = Destination(**destination), train if new is None else new
    file = store["db"] if to.into else inputs.database_for([train, scored], store)
    with database.connect(file, "create" if to.into else "read") as con:
        rows = inputs.as_source(train, reading)
        model = nbsql.fit(
            con, "classify", rows, database=database.MEMORY, estimate=console.tells, **fitting
        )
        rows = inputs.as_source(scored, reading, to.is_text)
        if new is None:
            result = model.fill_labels(rows, all_rows=all_rows, **decision, **outputs)
        else:
            result = model.predict(rows, warn=True, **decision, **outputs)
        tell_fitted(model)
        write_predictions(
            model, result, outputs, to, [*inputs.files_of(train), *inputs.files_of(scored)]
        )


@command(*flags.DECISION, *flags.OUTPUTS, *flags.DESTINATION, *flags.STORE, *flags.READING)
@click.argument("source", required=False)
@flags.one_row
def predict(
    source: str | None,
    row: dict[str, str] | None,
    decision: Given,
    outputs: Given,
    destination: Given,
    store: Given,
    reading: Given,
) -> None:
    """Add a prediction and its probability to each row.

    \b
    Example:
      nbsql predict examples/prospects.csv --all-classes
      nbsql predict --set plan=pro --set age=41
    """
    from nbsql.cli import database, inputs
    from nbsql.cli.predictions import write_predictions
    from nbsql.cli.results import Destination

    given, to = _one_of(source, row), Destination(**destination)
    access: database.Access = "write" if to.into else "read"
    with database.open_model(store, access) as model:
        result = model.predict(
            inputs.rows_to_score(given, reading, to.is_text), warn=True, **decision, **outputs
        )
        write_predictions(model, result, outputs, to, inputs.files_of(given))


@command(*flags.DECISION, flags.ALL_CLASSES, flags.PREFIX, *flags.STORE, *flags.READING)
@click.argument("source")
@click.option("--joined", is_flag=True, help="Read the numbers from the model's tables.")
def to_sql(
    source: str,
    joined: bool,
    decision: Given,
    outputs: Given,
    store: Given,
    reading: Given,
) -> None:
    """Print the query that scores SOURCE, to read or to run elsewhere.

    \b
    Example:
      nbsql to-sql examples/prospects.csv
    """
    from nbsql.cli import database, inputs
    from nbsql.cli.results import print_sql

    with database.open_model(store) as model:
        rows = inputs.as_source(source, reading)
        query = model.to_sql(rows, joined=joined, **decision, **outputs)
        print_sql(f"{query};")


@command(*flags.REASONS, *flags.DESTINATION, *flags.STORE, *flags.READING)
@click.argument("source", required=False)
@flags.one_row
@click.option(
    "--keep", metavar="COL,...", multiple=True, callback=values.names, help="Show these columns."
)
@click.option("--rows", "most", type=flags.COUNT, metavar="N", help="Only the first N rows.")
@click.option("--detail", is_flag=True, help="List rules and other features singly.")
@click.option("--positive", metavar="CLASS", help="In a table, give the reasons for this class.")
def explain(
    source: str | None,
    row: dict[str, str] | None,
    keep: list[str] | None,
    most: int | None,
    detail: bool,
    positive: str | None,
    outputs: Given,
    destination: Given,
    store: Given,
    reading: Given,
) -> None:
    """Show why each row gets its prediction.

    A terminal shows the top reasons for and against, for the first ten rows. A pipe, file or
    table gets every contribution: one line for each row, feature, value and class.

    \b
    Example:
      nbsql explain examples/prospects.csv --keep id
      nbsql explain --set contract=monthly --set support_calls=4
    """
    from nbsql.cli import database, inputs
    from nbsql.cli.results import Destination, print_text
    from nbsql.cli.views.reasons import reasons_text

    given, to = _one_of(source, row), Destination(**destination)
    prefix, kept = outputs.pop("prefix", ""), keep or []
    gives_reasons = to.shape == "table" and not detail
    if (outputs or positive) and not gives_reasons:
        raise click.UsageError(
            "--reasons, --against and --positive shape the table: add --format table and leave out "
            "--detail, or give them to predict."
        )
    access: database.Access = "write" if to.into else "read"
    with database.open_model(store, access) as model:
        rows = inputs.rows_to_score(given, reading, to.is_text)
        console.step = "Explaining"
        if gives_reasons:
            print_text(reasons_text(model, rows, kept, most, positive, **outputs))
        else:
            result = model.explain(rows, kept, prefix, detail=detail, limit=most)
            to.write_relation(model.con, result, result.columns[-5:], inputs.files_of(given))


@command(*flags.DECISION, flags.FORMAT, *flags.STORE, *flags.READING)
@click.argument("source")
@flags.weight
def evaluate(
    source: str,
    weight: str | None,
    decision: Given,
    destination: Given,
    store: Given,
    reading: Given,
) -> None:
    """Measure a model on labelled rows.

    Give rows that it has not learnt from, or the figures will flatter it.

    \b
    Example:
      nbsql evaluate examples/customers.csv --min-probability 0.8
    """
    from nbsql.cli import database, inputs
    from nbsql.cli.results import Destination
    from nbsql.cli.views.evaluation import evaluation_report

    with database.open_model(store) as model:
        result = model.evaluate(inputs.as_source(source, reading), weight, **decision)
        may_abstain = bool(decision.keys() & {"min_probability", "min_margin"})
        Destination(**destination).show(model.con, evaluation_report(result, may_abstain))


def _one_of(source: str | None, row: dict[str, str] | None) -> str | dict[str, str]:
    if (source is None) == (row is None):
        raise click.UsageError("Give either a SOURCE or --set COL=VALUE.")
    return row or str(source)
