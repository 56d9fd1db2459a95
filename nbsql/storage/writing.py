"""Writing, replacing and dropping a model, all or nothing."""

import logging
import uuid
from collections.abc import Sequence
from dataclasses import replace

from nbsql.data import Statistics
from nbsql.errors import ModelError, ModelExistsError, listing
from nbsql.planning import Plan
from nbsql.scoring import Scorer, build_scorer
from nbsql.sql import Session, Sql, Template, identifier
from nbsql.storage.home import Home
from nbsql.storage.macros import SCALAR_MACROS, TABLE_MACROS, macro_statements
from nbsql.storage.record import Event, Record, check_format, record_statements

_sql = Template("storage/tables")
_catalog = Template("storage/catalog")
_log = logging.getLogger("nbsql")

TABLES = ("model", "features", "left_out", "history", "classes", "counts", "moments", "idf")


def check_writable(session: Session, home: Home, replacing: bool) -> None:
    """Refuse, before any work is done, a place where the model cannot go."""
    read_only = session.value(_catalog.is_read_only(home))
    if read_only is not False:
        state = "is open read-only" if read_only else "is not attached"
        raise ModelError(f"Cannot write the model {home.name!r}: {home.database!r} {state}.")
    if home.exists(session):
        if not replacing:
            raise ModelExistsError(
                f"There is a model named {home.name!r} already. To fit over it, give "
                "replace=True (--replace)."
            )
    elif session.value(_catalog.has_schema(home)):
        members = {name for (name,) in session.rows(_catalog.members(home))}
        if clashing := members & {*TABLES, *SCALAR_MACROS, *TABLE_MACROS}:
            raise ModelExistsError(
                f"The schema {home.schema} holds {listing(sorted(clashing))}, which nbsql did not "
                "make. Give the model another name."
            )


def save(
    session: Session, home: Home, plan: Plan, statistics: Statistics, history: Sequence[Event]
) -> tuple[Record, Scorer]:
    """Store a model in place of any other of that name. `statistics` must not be that one's."""
    _log.info("Storing the model")
    stamp = uuid.uuid4().hex
    queries: dict[str, Sql] = {}

    def keep_table(name: str, query: Sql) -> Sql:
        queries[name] = query
        return _current_table(home, name, stamp)

    # Whatever can be refused is refused here, before the first write.
    scorer = build_scorer(session, plan, statistics, keep_table)
    record = Record(plan, tuple(history), stamp, scorer.kept)
    portable = {name: _table_for_macros(home, name, stamp) for name in scorer.kept}
    macros = macro_statements(home, replace(scorer, tables={**scorer.tables, **portable}))
    removal = _removal(session, home) if home.exists(session) else _catalog.create_schema(home)
    with session.writing():
        session.run(removal)
        session.run(record_statements(home, record))
        session.run(_sql.write_statistics(home, statistics, scorer.classes))
        for name, query in queries.items():
            session.run(_sql.write_weights(home.member(name), query))
        for macro in macros:
            session.run(macro)
    return record, scorer


def stored_scorer(session: Session, home: Home, record: Record) -> Scorer:
    """The scorer of a stored model, whose tables of weights are there already."""
    return build_scorer(
        session,
        record.plan,
        home.statistics,
        lambda name, _: _current_table(home, name, record.stamp),
    )


def drop_model(session: Session, home: Home) -> None:
    """Remove a model, and its schema unless that holds something of the user's."""
    home.check_exists(session)
    check_writable(session, home, replacing=True)
    removal = _removal(session, home)
    with session.writing():
        session.run(removal)
        if not session.rows(_catalog.members(home)):
            session.run(_catalog.drop_schema(home))


def _removal(session: Session, home: Home) -> Sql:
    # A newer format may have tables that this version would leave behind.
    check_format(home.name, session.value(_sql.format_version(home)))
    tables = [*TABLES, *session.value(_sql.weight_tables(home))]
    return _catalog.drop_members(home, tables, SCALAR_MACROS, TABLE_MACROS)


def _current_table(home: Home, name: str, stamp: str) -> Sql:
    message = f"The model {home.name!r} has changed since this query was made. Make it again."
    return _sql.guarded(home.member(name), home.member("model"), stamp, message)


def _table_for_macros(home: Home, name: str, stamp: str) -> Sql:
    """Named without the database, which may be attached under any name."""
    message = (
        f"The search path leads to another model named {home.name!r}. "
        "USE the database that holds this one."
    )
    table, model = (identifier(home.schema, each) for each in (name, "model"))
    return _sql.guarded(table, model, stamp, message)
