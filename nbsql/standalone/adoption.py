"""The table that nb_fit made becomes a stored model, with the same counts."""

from typing import Any

from nbsql.data import Statistics, label_type
from nbsql.data.statistics import NO_IDF
from nbsql.errors import DataError, ModelError, OptionError
from nbsql.export.checking import checked_statistics
from nbsql.kinds import Binned, Feature, make_kind
from nbsql.planning import FitOptions, Plan
from nbsql.sources import Source
from nbsql.sources.database import open_table
from nbsql.sql import Column, Session, Template, find_column
from nbsql.standalone.script import FORMAT, LAYOUT
from nbsql.storage import Event, ModelSchema, StoredModel
from nbsql.storage.writing import check_writable

_sql = Template("standalone/adoption")

_KINDS_BY_TABLE = {
    "classes": ["target"],
    "counts": ["categorical", "binned", "text"],
    "moments": ["gaussian"],
}


def adopt_table(
    con: Any, table: str, name: str | None, replace: bool, database: str | None
) -> StoredModel:
    """Store the model in `table`, by default under the table's name. The table stays."""
    with Session(con) as session, session.transaction():
        source = open_table(session, table)
        own_name = table.rpartition(".")[2].strip('"')
        schema = ModelSchema.of(session, own_name if name is None else name, database)
        check_writable(session, schema, replace)
        try:
            plan = _plan(session, source)
            statistics = checked_statistics(session, _statistics(session, source, plan), plan)
        except (DataError, OptionError) as error:
            raise ModelError(f"{table!r} is not a model that nb_fit made. {error}") from error
        stored, rows = StoredModel(con, schema), session.value(_sql.rows(statistics.classes))
        stored.save(session, plan, statistics, [Event.now("fit", rows)])
    return stored


def _plan(session: Session, source: Source) -> Plan:
    if missing := sorted({*LAYOUT, "class"} - {column.name for column in source.columns}):
        raise DataError(f"It has no column {missing[0]!r}.")
    targets, features, left_out = [], [], {}
    for name, kind, type_, note, edges, alpha in session.rows(_sql.columns(source.relation)):
        column = Column(name, type_)
        if kind == "target":
            targets.append((name, note, alpha))
        elif kind == "left out":
            left_out[name] = note
        else:
            column = Column(name, "VARCHAR") if column.family == "enum" else column
            settings = {} if edges is None else {"edges": edges}
            features.append(Feature(name, (column,), make_kind(kind, settings)))
    if [note for _, note, _ in targets] != [FORMAT]:
        raise DataError(f"It needs one row marked {FORMAT!r}.")
    [(name, _, alpha)] = targets
    target = Column(name, find_column(source.columns, "class").type)
    smoothing = FitOptions(alpha=alpha).smoothing
    return Plan(target, "classic", tuple(features), smoothing, left_out=left_out)


def _statistics(session: Session, source: Source, plan: Plan) -> Statistics:
    binned = (each for each in plan.features if isinstance(each.kind, Binned))
    bins = {each.name: each.kind.names(each.columns[0]) for each in binned}
    tables = {
        table: _sql.statistics(source.relation, kinds, bins)
        for table, kinds in _KINDS_BY_TABLE.items()
    }
    typed = Statistics.read(lambda table: tables.get(table, NO_IDF), label_type(plan.target))
    return typed.copied(session)
