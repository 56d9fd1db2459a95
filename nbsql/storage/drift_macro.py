"""The one stored macro that reads the statistics, which would double a model if it held them."""

from nbsql.data import Statistics
from nbsql.data.statistics import COLUMNS
from nbsql.scoring import Input, Scorer
from nbsql.scoring.drift import drift_query
from nbsql.scoring.watches import watches
from nbsql.sql import Sql, Template
from nbsql.sql.fragments import working_name
from nbsql.storage.schema import ModelSchema

_sql = Template("storage/drift_macro")


def drift_macro(schema: ModelSchema, scorer: Scorer) -> tuple[list[str], Sql]:
    """Its options and its body."""
    tables = {name: working_name(f"own_{name}") for name in COLUMNS}
    rows, weight = Input(working_name("weighted")), working_name("counts_as")
    query = drift_query(watches(scorer), rows, weight, Statistics(**tables), _sql.learnt_rows())
    return ["weight", "database"], _sql.body(schema.name, tables, query)
