"""A stored model, as every interface reaches it."""

import logging
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from nbsql.data import Statistics, label_type
from nbsql.errors import OptionError
from nbsql.inspection import ModelTables
from nbsql.planning import Plan
from nbsql.scoring import Input, Scorer, fresh_scorer, read_scorer
from nbsql.scoring.single import SingleScorer, one_row
from nbsql.smoothing import TABLES, Tables, smooth
from nbsql.sources import open_source
from nbsql.sql import Column, Session, Template
from nbsql.sql.columns import ColumnIndex, fold_case
from nbsql.storage.format_1 import upgraded_statistics
from nbsql.storage.metadata import Event, Metadata, read_metadata, read_stamp
from nbsql.storage.schema import ModelSchema
from nbsql.storage.writing import removal, statements, views_for_macros

_sql = Template("storage/tables")
_catalog = Template("storage/catalog")
_log = logging.getLogger("nbsql")


class StoredModel:
    """It follows the model in the database, whoever changes that."""

    metadata: Metadata
    _scorer: Scorer | None
    _single: SingleScorer | None

    def __init__(self, con: Any, schema: ModelSchema, metadata: Metadata | None = None) -> None:
        self.con, self.schema = con, schema
        if metadata:
            self._adopt(metadata)

    @classmethod
    def open(cls, session: Session, schema: ModelSchema) -> "StoredModel":
        return cls(session.con, schema, read_metadata(session, schema))

    @property
    def plan(self) -> Plan:
        return self.metadata.plan

    @property
    def statistics(self) -> Statistics:
        stored = Statistics.read(self.schema.member, label_type(self.plan.target))
        is_current = self.metadata.format_version > 1
        return stored if is_current else upgraded_statistics(stored, self.plan)

    @property
    def guarded_statistics(self) -> Statistics:
        """For a lazy query, which then fails if the model has changed since."""
        statistics = self.statistics
        return replace(statistics, **self._guarded({"classes": statistics.classes}))

    @property
    def inspected(self) -> ModelTables:
        return ModelTables(self.plan, self.statistics)

    @contextmanager
    def session(self) -> Iterator[Session]:
        """A session in which this object agrees with the database."""
        with Session(self.con) as session:
            self.refresh(session)
            yield session

    def refresh(self, session: Session) -> None:
        if read_stamp(session, self.schema) != self.metadata.stamp:
            self._adopt(read_metadata(session, self.schema))

    def scorer(self, session: Session) -> Scorer:
        if self._scorer is None:
            with session.transaction():  # One snapshot, even if another thread commits meanwhile.
                self.refresh(session)
                plan, statistics = self.plan, self.statistics
                classes = plan.classes(session, statistics.classes)
                if self.metadata.format_version == 1:
                    tables = smooth(session, plan, statistics, classes)
                else:
                    tables = self._own_tables()
                scorer = read_scorer(session, plan.features, classes, tables)
            self._scorer = replace(scorer, tables=self._guarded(tables))
        return self._scorer

    def single_scorer(self, session: Session) -> SingleScorer:
        scorer = self.scorer(session)
        self._single = self._single or SingleScorer(scorer)
        return self._single

    def open_rows(
        self, session: Session, source: Any, *, labelled: bool = False
    ) -> tuple[Scorer, Input]:
        """A source read by the model's types, and the scorer for it. A mapping is one row."""
        scorer, plan = self.scorer(session), self.plan
        if isinstance(source, Mapping):
            rows = one_row(scorer, self.by_training_name(source))
        else:
            target = [plan.target] * labelled
            names = [each.name for each in target]
            rows = open_source(session, source, [*plan.columns, *target], labels=names)
        return scorer.without_evidence_from(rows.absent), Input.of(rows)

    def by_training_name(
        self, values: Mapping[str, Any], ignore_extra: bool = False
    ) -> dict[str, Any]:
        """Values keyed as the model spells its columns. An unknown name is an error or ignored."""
        plan = self.plan
        if ignore_extra:
            read = {fold_case(column.name) for column in plan.columns}
            values = {name: each for name, each in values.items() if fold_case(str(name)) in read}
        unused = [*plan.left_out, plan.target.name, *([plan.weight] if plan.weight else [])]
        known = ColumnIndex([*plan.columns, *(Column(name, "") for name in unused)])
        return {known.find(n, "feature", "model").name: v for n, v in values.items()}

    def save(
        self, session: Session, plan: Plan, statistics: Statistics, history: Sequence[Event]
    ) -> None:
        """Store this in place of any model of that name. `statistics` must not be that one's."""
        _log.info("Smoothing")
        schema = self.schema
        # Whatever can be refused is refused here, before the first write.
        scorer = fresh_scorer(session, plan, statistics)
        stamp = uuid.uuid4().hex
        metadata = Metadata(plan, tuple(history), stamp, views_for_macros(schema, scorer, stamp))
        typed = Statistics.read(vars(statistics).__getitem__, label_type(plan.target))
        writes = statements(schema, metadata, typed, scorer.tables, scorer)
        exists = schema.exists(session)
        clearing = removal(session, schema, True) if exists else _catalog.create_schema(schema)
        _log.info("Storing the model")
        with session.writing():
            for statement in (clearing, *writes):
                session.run(statement)
        self._adopt(metadata)
        self._scorer = replace(scorer, tables=self._guarded(self._own_tables()))

    def _adopt(self, metadata: Metadata) -> None:
        self.metadata = metadata
        self._scorer = self._single = None

    def _own_tables(self) -> Tables:
        return {name: self.schema.member(name) for name in TABLES}

    def _guarded(self, tables: Tables) -> Tables:
        model, stamp = self.schema.member("model"), self.metadata.stamp
        message = (
            f"The model {self.schema.model!r} has changed since this query was made. Make it again."
        )
        return {name: _sql.guarded(each, model, stamp, message) for name, each in tables.items()}


class ModelHandle:
    """What `nbsql.Model` is to the layers below it."""

    def __init__(self, stored: StoredModel) -> None:
        self._stored = stored


def stored_model(model: ModelHandle) -> StoredModel:
    if not isinstance(model, ModelHandle):
        raise OptionError(
            f"Expected a model, such as nbsql.load(con, name), not {type(model).__name__}."
        )
    return model._stored
