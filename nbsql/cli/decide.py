"""The commands that choose a threshold, or a model: curve, threshold and compare."""

import shlex
from typing import Any

import click

import nbsql
from nbsql.cli import flags
from nbsql.cli.console import console
from nbsql.cli.framework import Given, command
from nbsql.wording import printable, spelt

_PRIORS = flags.DECISION[-1]
_positive = click.option(
    "--positive", metavar="CLASS", help="The class to flag. Default: the rarer of two."
)


@command(_PRIORS, *flags.DESTINATION, *flags.STORE, *flags.READING)
@click.argument("holdout")
@_positive
@flags.weight
def curve(
    holdout: str,
    positive: str | None,
    weight: str | None,
    decision: Given,
    destination: Given,
    store: Given,
    reading: Given,
) -> None:
    """Show precision, recall and lift at each threshold.

    A terminal shows the thresholds that flag the top 1%, 2%, 5%, ... of the rows. A pipe, file or
    table gets every one.

    \b
    Example:
      nbsql curve examples/customers.csv --positive yes --format table
    """
    from nbsql.cli import database, inputs
    from nbsql.cli.results import Destination, print_text
    from nbsql.cli.views.evaluation import cutoffs_text
    from nbsql.scoring import Decision
    from nbsql.scoring.curve import some_cutoffs
    from nbsql.scoring.evaluation import weight_of
    from nbsql.scoring.scores import Scoring
    from nbsql.storage import stored_model

    to = Destination(**destination)
    with database.open_model(store, "write" if to.into else "read") as model:
        source, console.step = inputs.as_source(holdout, reading), "Ranking the rows"
        if to.shape != "table":
            result = model.curve(source, weight, positive=positive, **decision)
            return to.write_relation(model.con, result, result.columns, inputs.files_of(holdout))
        with stored_model(model).session() as session:
            scorer, rows = stored_model(model).open_rows(session, source, labelled=True)
            scoring = Scoring(scorer, rows, Decision(**decision).as_sql(scorer.classes))
            cutoffs = some_cutoffs(session, scoring, weight_of(scoring, weight), positive)
        return print_text(cutoffs_text(cutoffs))


@command(_PRIORS, flags.FORMAT, *flags.STORE, *flags.READING)
@click.argument("source")
@_positive
@click.option(
    "--precision", type=flags.SHARE, metavar="P", help="Catch the most, at this precision."
)
@click.option(
    "--recall", type=flags.SHARE, metavar="P", help="Catch this share, flagging the fewest."
)
@click.option("--flagged", type=flags.COUNT, metavar="N", help="Flag at most N. Needs no labels.")
@flags.weight
def threshold(
    source: str,
    positive: str | None,
    weight: str | None,
    decision: Given,
    destination: Given,
    store: Given,
    reading: Given,
    **goal: Any,
) -> None:
    """Find the threshold for a precision, recall or number of rows.

    Given back as --threshold, it flags exactly the rows counted here.

    \b
    Example:
      nbsql threshold examples/customers.csv --positive yes --recall 0.8
    """
    from nbsql.cli import database, inputs
    from nbsql.cli.results import Destination, Report
    from nbsql.cli.views.evaluation import cutoffs_text

    if sum(value is not None for value in goal.values()) != 1:
        raise click.UsageError("Give one of --precision, --recall and --flagged.")
    with database.open_model(store) as model:
        rows, console.step = inputs.as_source(source, reading), "Ranking the rows"
        found = model.threshold(rows, weight, positive=positive, **goal, **decision)
        report = Report(lambda: cutoffs_text([found]), found, found._fields, [found])
        Destination(**destination).show(model.con, report)
    label = shlex.quote(printable(spelt(found.positive)))
    console.tell(f"To use it, give --positive {label} --threshold {found.threshold}")


@command(*flags.CHOOSING[:2], flags.FORMAT, flags.DB, *flags.READING)
@click.argument("holdout")
@click.argument("names", metavar="MODEL MODEL...", nargs=-1)
@flags.weight
def compare(
    holdout: str,
    names: tuple[str, ...],
    weight: str | None,
    decision: Given,
    destination: Given,
    store: Given,
    reading: Given,
) -> None:
    """Set models side by side on the same labelled rows.

    Each is tested against the first, to tell whether the difference exceeds chance.

    \b
    Example:
      nbsql fit examples/customers.csv --db two.duckdb -t churned -m full
      nbsql fit examples/customers.csv --db two.duckdb -t churned -m small --features plan,age
      nbsql compare examples/customers.csv full small --db two.duckdb
    """
    from nbsql.cli import database, inputs
    from nbsql.cli.results import Destination
    from nbsql.cli.views.evaluation import comparison_report

    if len(names) < 2:
        raise click.UsageError("After HOLDOUT, name two models or more.")
    with database.connect(store["db"]) as con:
        models = [nbsql.load(con, name) for name in names]
        result = nbsql.compare(models, inputs.as_source(holdout, reading), weight, **decision)
        Destination(**destination).show(con, comparison_report(result))
