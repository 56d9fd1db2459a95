"""Every flag that commands share, declared once and named as the library names its option."""

import click

from nbsql.cli import values
from nbsql.cli.framework import Section

SHARE = click.FloatRange(0, 1)
_AMOUNT = click.FloatRange(0)
COUNT = click.IntRange(1)

_flag = Section("store", "Database").flag
DB = _flag(
    "--db",
    metavar="FILE",
    envvar="NBSQL_DB",
    default="models.duckdb",
    help="The DuckDB file. Default: $NBSQL_DB, or models.duckdb.",
)
STORE = (
    DB,
    _flag(
        "-m",
        "--model",
        metavar="NAME",
        help="Default: the target's name when fitting, else the only model.",
    ),
)

_flag = Section("reading", "Reading files").flag
READING = (
    _flag("--delimiter", metavar="CHAR", help="The character between fields, or tab."),
    _flag("--decimal", type=click.Choice([".", ","]), help="The decimal mark."),
    _flag("--encoding", metavar="NAME", help="Such as cp1251."),
    _flag("--skip", type=click.IntRange(0), metavar="N", help="Lines above the column names."),
    _flag("--no-header", is_flag=True, help="The columns are then column1, column2, ..."),
    _flag("--missing", metavar="TEXT", multiple=True, help="Marks a missing value. Repeatable."),
    _flag("--date-format", metavar="FORMAT", help="Such as %d/%m/%Y."),
    _flag("--last-year", type=int, metavar="YEAR", help="The latest that two digits can mean."),
    _flag("--sheet", metavar="NAME", help="A workbook's sheet."),
    _flag("--scan-all", is_flag=True, help="Check all of a large file before choosing types."),
)

_flag = Section("fitting", "Learning").flag
_COLUMNS = {"metavar": "COL,...", "multiple": True, "callback": values.names}
_PRIORS = {
    "metavar": "PRIORS",
    "callback": values.priors,
    "help": "empirical, uniform, or one for each class: yes=0.3,no=0.7.",
}
_WEIGHT_HELP = "A column of row weights: 3 is three copies."
FITTING = (
    _flag("-t", "--target", metavar="COL", help="The column to predict."),
    _flag("--features", **_COLUMNS, help="Use only these columns."),
    _flag("--exclude", **_COLUMNS, help="Leave these columns out."),
    _flag(
        "--method",
        type=click.Choice(["auto", "classic"]),
        help="auto (default) is tuned and calibrated; classic is the textbook model.",
    ),
    _flag(
        "--kind",
        "kinds",
        metavar="COL=KIND",
        multiple=True,
        callback=values.kinds,
        help="categorical, gaussian, binned, kde, poisson, multinomial, bernoulli, complement or "
        "text, with any settings: 'height=binned(edges=[64,71])'. Repeatable.",
    ),
    _flag("--alpha", type=_AMOUNT, metavar="X", help="The pseudo-count: 1 in classic."),
    _flag("--smoothing-k", type=click.FloatRange(1), metavar="K", help="Divide by n + alpha * K."),
    _flag("--zero-probability", type=SHARE, metavar="P", help="What an unsmoothed 0 becomes."),
    _flag("--variance", type=click.Choice(["sample", "population"]), help="Default: sample."),
    _flag("--priors", **_PRIORS),
    _flag("--weight", metavar="COL", help=_WEIGHT_HELP),
    _flag("--semi-supervised", is_flag=True, help="Learn from rows without a label too, by EM."),
    _flag("--unlabelled-weight", type=_AMOUNT, metavar="X", help="What such a row counts as: 1."),
    _flag("--max-rounds", type=COUNT, metavar="N", help="The most rounds of EM: 10."),
    _flag(
        "--no-interactions",
        "interactions",
        flag_value=False,
        default=None,
        help="One column per feature.",
    ),
    _flag("--group", metavar="COL", help="Hold out the rows of one group together."),
    _flag("--time", metavar="COL", help="Judge on the latest rows."),
)

_flag = Section("decision", "Deciding").flag
CHOOSING = (
    _flag("--positive", metavar="CLASS", help="Report this class's probability, for ranking."),
    _flag("--threshold", type=SHARE, metavar="P", help="Predict --positive from here up."),
    _flag("--min-probability", type=SHARE, metavar="P", help="Leave less sure rows undetermined."),
    _flag("--min-margin", type=SHARE, metavar="P", help="Likewise, by the lead over the next."),
    _flag(
        "--cost",
        "costs",
        metavar="ACTUAL:PREDICTED=X",
        multiple=True,
        callback=values.costs,
        help="Choose the least expected cost. Other mistakes cost 1. Repeatable.",
    ),
)
DECISION = (*CHOOSING, _flag("--priors", **_PRIORS))

_flag = Section("outputs", "Columns").flag
PREFIX = _flag("--prefix", metavar="TEXT", help="Put before the name of every added column.")
ALL_CLASSES = _flag(
    "--all-classes", "probabilities", is_flag=True, help="Every class's probability."
)
REASONS = (
    _flag("--reasons", type=COUNT, metavar="N", help="The N values most for the prediction."),
    _flag("--against", type=COUNT, metavar="N", help="The N values most against it."),
    PREFIX,
)
OUTPUTS = (
    ALL_CLASSES,
    _flag("--top-k", type=COUNT, metavar="K", help="The K most probable classes."),
    _flag("--log-odds", is_flag=True, help="The log-odds of the --positive class, of two."),
    _flag("--log-joint", is_flag=True, help="Every class's unnormalised log-probability."),
    *REASONS,
)

_flag = Section("destination", "Writing").flag
FORMAT = _flag(
    "--format",
    type=click.Choice(["csv", "json", "table"]),
    help="Default: table on a terminal, csv in a pipe.",
)
OVERWRITE = _flag("--overwrite", is_flag=True, help="Replace what is there already.")
DESTINATION = (
    FORMAT,
    _flag(
        "-o",
        "--output",
        metavar="FILE",
        help="A .csv, .tsv, .json, .jsonl, .parquet or .xlsx file.",
    ),
    _flag("--into", metavar="TABLE", help="A new table in the database."),
    OVERWRITE,
)

# These reach a command as arguments of their own.
one_row = click.option(
    "--set",
    "row",
    metavar="COL=VALUE",
    multiple=True,
    callback=values.settings,
    help="One row in place of SOURCE; other columns are missing. Repeatable.",
)
weight = click.option("--weight", metavar="COL", help=_WEIGHT_HELP)
batch = click.option("--batch", metavar="ID", help="Apply this id once, however often it is run.")
replace = click.option("--replace", is_flag=True, help="Replace a model of the same name.")
other_db = click.option(
    "--from", "other_db", metavar="FILE", help="The database that holds the other model."
)
