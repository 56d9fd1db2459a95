"""The `nbsql` command.

Help must appear at once, so commands import DuckDB and the library only when they run.
"""

import click

from nbsql.cli import decide, exchange, learn, manage, score, show, watch
from nbsql.cli.framework import Program


@click.group(cls=Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="nbsql")
def main() -> None:
    """Naive Bayes that lives in the database.

    A SOURCE is a file or glob (CSV, TSV, Parquet, JSON, xlsx, ARFF, fastText), a folder of texts
    for each class, - for standard input, or a table or SELECT query in the --db database.

    \b
    Example:
      nbsql classify examples/customers.csv examples/prospects.csv -t churned
    """


for _command in (
    score.classify,
    learn.fit,
    score.predict,
    score.to_sql,
    score.explain,
    score.evaluate,
    watch.drift,
    decide.curve,
    decide.threshold,
    decide.compare,
    learn.cross_validate,
    learn.cross_predict,
    learn.update,
    learn.forget,
    learn.merge,
    show.describe,
    show.report,
    manage.models,
    manage.copy,
    manage.rename,
    manage.drop,
    manage.compact,
    exchange.export,
    exchange.import_,
):
    main.add_command(_command)
