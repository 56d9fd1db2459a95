"""The one place that runs SQL: transactions, scratch tables, tracing and error translation."""

import logging
import re
import threading
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any
from weakref import WeakValueDictionary

import duckdb

from nbsql import errors
from nbsql.sql.columns import Column
from nbsql.sql.fragments import Sql, identifier
from nbsql.sql.interrupts import interruptible
from nbsql.sql.templates import Template

_sql = Template("sql/session")
_relations = Template("sql/relations")
_trace = logging.getLogger("nbsql.sql")
_CALL = compile("nb__run(nb__statement)", "<nbsql>", "eval")

# Threads that share a connection share its transaction, so they must take turns.
_locks: WeakValueDictionary[int, Any] = WeakValueDictionary()
_locks_guard = threading.Lock()


class Session:
    """One job's use of the caller's connection, which is never reconfigured or closed.

    As a context manager it holds the connection for this thread and drops its scratch tables
    on the way out.
    """

    def __init__(self, con: Any) -> None:
        if not (hasattr(con, "execute") and hasattr(con, "sql")):
            raise errors.OptionError(
                f"Expected a DuckDB connection, such as duckdb.connect(), not {type(con).__name__}."
            )
        self.con = con
        self._objects: dict[str, Any] = {}
        self._views: list[str] = []
        self._scratch: list[Sql] = []
        with _locks_guard:
            self._lock = _locks.setdefault(id(con), threading.RLock())

    def __enter__(self) -> "Session":
        self._lock.acquire()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            # In an aborted transaction nothing runs, and its rollback drops them anyway.
            with suppress(errors.NbsqlError):
                self.discard(*self._scratch)
                with translated_errors():
                    for view in self._views:
                        self.con.unregister(view)
        finally:
            self._lock.release()

    def run(self, statement: Sql) -> None:
        """Run statements for their effect."""
        self.rows(statement)

    def rows(self, query: Sql) -> list[tuple[Any, ...]]:
        """Run a query and fetch all of it."""
        _trace.debug("%s;", query)
        # A wrapped connection's `execute` runs in its own frame, out of sight of our objects.
        run = self.con.sql if self._mentions_object(query) else self.con.execute
        with interruptible(self.con), translated_errors():
            result = self._call(run, query)
            return [] if result is None else list(result.fetchall())

    def value(self, query: Sql) -> Any:
        """The first value of a query's first row, or None."""
        rows = self.rows(query)
        return rows[0][0] if rows else None

    def setting(self, name: str) -> Any:
        """One of the connection's settings."""
        return self.value(_sql.setting(name))

    def count(self, relation: Sql) -> int:
        """The number of rows in a table or subquery."""
        return int(self.value(_relations.count(relation)))

    def copy(self, purpose: str, relation: Sql) -> Sql:
        """A scratch table with a relation's rows."""
        return self.scratch(purpose, _relations.everything(relation))

    def relation(self, query: Sql) -> duckdb.DuckDBPyRelation:
        """A lazy relation. It keeps alive the objects that it reads."""
        _trace.debug("%s;", query)
        if not (views := [view for view in self._views if view in query]):
            return self._bind(query)
        # The result is fetched after the session ends, so the first view passes into its care.
        self._views = [view for view in self._views if view not in views]
        with translated_errors():
            frame = self._objects[views[0]]
            self.con.unregister(views[0])
            if not isinstance(frame, duckdb.DuckDBPyRelation):
                frame = (self.con.from_df if hasattr(frame, "iloc") else self.con.from_arrow)(frame)
            result: duckdb.DuckDBPyRelation = frame.query(views[0], str(query))
            return result

    def columns(self, query: Sql) -> list[Column]:
        """A query's columns. Nothing runs, so a mistake does not abort an open transaction."""
        bound = self._bind(query)
        return [Column(n, str(t)) for n, t in zip(bound.columns, bound.types, strict=True)]

    def expose(self, python_object: Any) -> Sql:
        """A name by which this session's SQL reads a relation or data frame.

        Nothing is created, unless the connection may not see Python's variables: then a view is.
        """
        name = f"nb__object_{len(self._objects) + 1}"
        if not all(map(self.setting, ["enable_external_access", "python_enable_replacements"])):
            name += f"_{uuid.uuid4().hex[:8]}"
            with translated_errors():
                self.con.register(name, python_object)
            self._views.append(name)
        self._objects[name] = python_object
        return identifier(name)

    def scratch(self, purpose: str, query: Sql) -> Sql:
        """Store a query's result in a temporary table that lasts as long as the session."""
        table = identifier("temp", f"nb__{purpose}_{uuid.uuid4().hex[:8]}")
        self._scratch.append(table)
        self.run(_sql.create_scratch(table, query))
        return table

    @contextmanager
    def scratch_scope(self) -> Iterator[Callable[..., None]]:
        """Drop the scratch tables made in the block, but for those passed to what it yields."""
        kept = set(self._scratch)
        yield lambda *tables: kept.update(tables)
        self.discard(*(table for table in self._scratch if table not in kept))

    def discard(self, *tables: Sql) -> None:
        """Drop scratch tables early, to free their memory."""
        self._scratch = [table for table in self._scratch if table not in tables]
        if tables:
            self.run(_sql.drop_tables(tables))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing: in the caller's transaction if one is open, else in our own."""
        # A nested BEGIN would abort the caller's; two ids agree only inside a transaction.
        if self.value(_sql.transaction_id()) == self.value(_sql.transaction_id()):
            yield
            return
        try:
            self.run(_sql.begin())
            yield
            self.run(_sql.commit())
        except BaseException:
            with suppress(errors.NbsqlError):  # A failed commit has rolled back already.
                self.run(_sql.rollback())
            raise

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Statements that change stored data. If they stop halfway, no commit can keep the half."""
        with self.transaction():
            try:
                yield
            except BaseException:
                with suppress(errors.NbsqlError):
                    self.run(_sql.abort())
                raise

    def _bind(self, query: Sql) -> duckdb.DuckDBPyRelation:
        with translated_errors():
            relation: duckdb.DuckDBPyRelation = self._call(self.con.sql, query)
            return relation

    def _mentions_object(self, query: Sql) -> bool:
        return bool(self._objects) and "nb__object_" in query

    def _call(self, run: Callable[[str], Any], statement: Sql) -> Any:
        # DuckDB looks for unknown tables among its caller's variables: give it a frame of ours.
        return eval(_CALL, {"nb__run": run, "nb__statement": str(statement), **self._objects})


@contextmanager
def translated_errors() -> Iterator[None]:
    """Turn DuckDB's exceptions into nbsql's."""
    try:
        yield
    except duckdb.InterruptException:
        raise KeyboardInterrupt from None
    except duckdb.Error as error:
        raise _missing_package(error) or _translate(error) from error
    except ImportError as error:
        if isinstance(error, errors.NbsqlError) or not (missing := _missing_package(error)):
            raise
        raise missing from error
    except RuntimeError as error:
        if "interrupted" in str(error):
            raise KeyboardInterrupt from None
        raise


def _missing_package(error: Exception) -> errors.DependencyError | None:
    """DuckDB needs pyarrow for Polars and Arrow objects, and pytz to return zoned times."""
    found = re.search(r"(?:[Mm]odule|import)[\w ]* '?(pytz|pyarrow)\b", str(error))
    if found is None or "nbsql: " in str(error):
        return None
    return errors.DependencyError(f"DuckDB needs {found[1]} for this data: pip install {found[1]}")


def _translate(error: duckdb.Error) -> errors.NbsqlError:
    text = re.split(r"\n+LINE \d+:", str(error))[0].strip()
    if ours := re.search(r"nbsql: (.*)", text, re.DOTALL):
        return errors.DataError(ours[1])
    if "Could not set lock" in text:
        return errors.DatabaseError(
            f"The database is locked by another process; close it there or wait. {text}"
        )
    if isinstance(error, duckdb.TransactionException) and "conflict" in text.lower():
        return errors.ConflictError(
            f"Another writer changed the model first, so nothing was written. Try again. ({text})"
        )
    if isinstance(error, duckdb.DataError):
        return errors.DataError(text)
    return errors.DatabaseError(text)
