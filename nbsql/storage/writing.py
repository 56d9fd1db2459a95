"""The statements that write a model, and those that remove one."""

from dataclasses import replace

from nbsql.data import Statistics
from nbsql.errors import ModelError, ModelExistsError, listing
from nbsql.scoring import Scorer
from nbsql.smoothing import TABLES as SMOOTHED_TABLES
from nbsql.smoothing import Tables
from nbsql.sql import Session, Sql, Template, identifier
from nbsql.storage.macros import SCALAR_MACROS, TABLE_MACROS, macro_statements
from nbsql.storage.metadata import Metadata, check_format, encode_plan
from nbsql.storage.schema import ModelSchema

_sql = Template("storage/tables")
_catalog = Template("storage/catalog")

_IN_EVERY_FORMAT = (
    "model",
    "features",
    "left_out",
    "history",
    "classes",
    "counts",
    "moments",
    "idf",
)
TABLES = (*_IN_EVERY_FORMAT, *SMOOTHED_TABLES)
_FORMAT_1_TABLE_MACROS = ("predict", "predict_proba", "predict_scores", "explain", "evaluate")


def check_writable(session: Session, schema: ModelSchema, replacing: bool) -> None:
    """Refuse, before any work is done, a place where the model cannot go."""
    read_only = session.value(_catalog.is_read_only(schema))
    if read_only is not False:
        state = "is open read-only" if read_only else "is not attached"
        raise ModelError(f"Cannot write the model {schema.model!r}: {schema.database!r} {state}.")
    if not schema.exists(session):
        if session.value(_catalog.has_schema(schema)):
            _check_free(session, schema, {*TABLES, *SCALAR_MACROS, *TABLE_MACROS})
    elif not replacing:
        raise ModelExistsError(
            f"There is a model named {schema.model!r} already. To fit over it, give "
            "replace=True (--replace)."
        )


def views_for_macros(schema: ModelSchema, scorer: Scorer, stamp: str) -> tuple[str, ...]:
    """The name of the view through which macros read a large model's table, if they must.

    A macro finds it on its caller's search path. DuckDB's error for one that is not there gives
    only the name, so the name is the cure; and by the stamp, no other model's can be taken for it.
    """
    is_named = schema.database not in (None, "memory")
    cure = f"USE {schema.database}, or USE the name" if is_named else "USE with the name"
    name = f"nbsql: first run {cure} that the file of model {stamp[:8]} is attached as"
    return (name,) if scorer.large else ()


def statements(
    schema: ModelSchema, metadata: Metadata, statistics: Statistics, tables: Tables, scorer: Scorer
) -> list[Sql]:
    """Create every table and macro, in a schema that has none of them."""
    model, features, left_out = encode_plan(metadata.plan)
    contents = {
        "model": _sql.model(model, metadata),
        "features": _sql.features(features),
        "left_out": _sql.left_out(left_out),
        "history": _sql.history(metadata.history),
        **vars(statistics),
        "classes": _sql.classes(scorer.classes),
        **tables,
    }
    creations = [_sql.create(schema.member(name), rows) for name, rows in contents.items()]
    for view in metadata.weight_tables:
        creations.append(_sql.create_view(schema.member(view)))
        # Without the database, which may be attached under any name.
        scorer = replace(scorer, tables={"log_probabilities": identifier(schema.name, view)})
    return [*creations, *macro_statements(schema, metadata.plan, scorer)]


def removal(session: Session, schema: ModelSchema, to_replace: bool = False) -> Sql:
    """Drop the model's own tables and macros, and nothing else in its schema."""
    version = session.value(_sql.format_version(schema))
    # A newer format may have tables that this version would leave behind.
    check_format(f"The model {schema.model!r}", version)
    macros = _FORMAT_1_TABLE_MACROS if version == 1 else TABLE_MACROS
    if version == 1 and to_replace:
        _check_free(session, schema, {*SMOOTHED_TABLES, *TABLE_MACROS}.difference(macros))
    extra = session.value(_sql.weight_tables(schema))
    tables, views = ([*_IN_EVERY_FORMAT, *extra], []) if version == 1 else (TABLES, extra)
    return _catalog.drop_members(schema, tables, views, SCALAR_MACROS, macros)


def drop_model(session: Session, schema: ModelSchema) -> None:
    """Remove a model, and its schema unless that holds something of the user's."""
    schema.check_exists(session)
    check_writable(session, schema, replacing=True)
    dropping = removal(session, schema)
    with session.writing():
        session.run(dropping)
        if not session.rows(_catalog.members(schema)):
            session.run(_catalog.drop_schema(schema))


def _check_free(session: Session, schema: ModelSchema, names: set[str]) -> None:
    members = {name for (name,) in session.rows(_catalog.members(schema))}
    if clashing := members & names:
        raise ModelExistsError(
            f"The schema {schema.name} holds {listing(sorted(clashing))}, which nbsql did not "
            "make. Move that, or give the model another name."
        )
