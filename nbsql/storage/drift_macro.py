"""The one stored macro that reads the statistics, which would double a model if it held them."""

from functools import partial

from nbsql.data import Statistics
from nbsql.scoring import Input, Scorer
from nbsql.scoring.drift import drift_query
from nbsql.scoring.watches import watches
from nbsql.sql import Sql, Template, identifier
from nbsql.storage.schema import ModelSchema

_sql = Template("storage/watching")


def drift_macro(schema: ModelSchema, scorer: Scorer) -> tuple[list[str], Sql]:
    """Its options and its body."""
    table = partial(_sql.own_table, schema)
    statistics = Statistics(*map(table, ("classes", "counts", "moments", "idf")))
    rows, weight = Input(_sql.weighted_source()), identifier("nb__counts_as")
    body = drift_query(watches(scorer), rows, weight, statistics, _sql.learnt_rows(schema))
    return ["weight", "database"], body
