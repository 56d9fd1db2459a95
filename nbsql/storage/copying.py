"""A model under a second name, or a new one."""

from nbsql.errors import ModelError
from nbsql.sql import Session
from nbsql.sql.columns import fold_case
from nbsql.storage.schema import ModelSchema
from nbsql.storage.stored import StoredModel
from nbsql.storage.writing import check_writable, drop_model


def copy(stored: StoredModel, name: str, replace: bool, database: str | None) -> StoredModel:
    """DuckDB can neither copy nor rename a schema, so the statistics are saved afresh."""
    with Session(stored.con) as session, session.transaction():
        stored.refresh(session)
        own = stored.schema
        place = ModelSchema.of(session, name, database or own.database)
        if fold_case(place.member("model")) == fold_case(own.member("model")):
            raise ModelError(
                f"{name!r} is this model's own name, in any letter case. Give another."
            )
        check_writable(session, place, replace)
        made = StoredModel(stored.con, place)
        made.save(session, stored.plan, stored.statistics, stored.metadata.history)
    return made


def rename(stored: StoredModel, name: str, replace: bool) -> StoredModel:
    with Session(stored.con) as session, session.transaction():
        made = copy(stored, name, replace, None)
        with session.writing():  # Or an interrupt here could leave the caller both to commit.
            drop_model(session, stored.schema)
    return made
