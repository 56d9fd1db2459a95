"""A model's plan and history, as they are written to its tables and read back."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timezone
from typing import Any, NamedTuple

from nbsql.errors import ModelError, NbsqlError
from nbsql.kinds import Feature, Smoothing, make_kind
from nbsql.planning import Plan
from nbsql.planning.plan import SemiSupervision
from nbsql.sql import Column, Session, Sql, Template
from nbsql.storage.home import Home

_sql = Template("storage/tables")

FORMAT_VERSION = 1


class Event(NamedTuple):
    """One change to a model."""

    operation: str
    rows: int
    unlabelled_rows: int = 0
    batch: str | None = None
    at: str = ""
    """In UTC."""

    @classmethod
    def now(
        cls, operation: str, rows: int, unlabelled: int = 0, batch: str | None = None
    ) -> "Event":
        moment = datetime.now(timezone.utc).strftime("%Y-%m-%d %H:%M:%S")
        return cls(operation, rows, unlabelled, batch, moment)


@dataclass(frozen=True)
class Record:
    """All of a stored model but its statistics."""

    plan: Plan
    history: tuple[Event, ...]

    stamp: str
    """Different after every change, in every model."""

    weight_tables: tuple[str, ...]

    @property
    def rows(self) -> int:
        """The labelled rows that the model holds."""
        return sum(-e.rows if e.operation == "forget" else e.rows for e in self.history)


def read_stamp(session: Session, home: Home) -> str:
    """The stored model's stamp, without aborting a transaction if the model has gone."""
    try:
        session.columns(_sql.stamp(home))
    except NbsqlError:
        home.check_exists(session)
        raise
    return str(session.value(_sql.stamp(home)))


def read_record(session: Session, home: Home) -> Record:
    home.check_exists(session)
    check_format(home.name, session.value(_sql.format_version(home)))
    [(model, features, left_out, history)] = session.rows(_sql.read_record(home))
    plan = decode_plan(model, features or [], left_out or [])
    events = tuple(Event(**event) for event in history)
    return Record(plan, events, model["stamp"], tuple(model["weight_tables"]))


def check_format(name: str, version: int) -> None:
    if version != FORMAT_VERSION:
        raise ModelError(
            f"The model {name!r} has format version {version}, and this nbsql reads version "
            f"{FORMAT_VERSION}. Upgrade nbsql."
        )


def record_statements(home: Home, record: Record) -> Sql:
    """Create the tables that hold the record."""
    plan = record.plan
    settings = {
        **asdict(plan.smoothing),
        "priors": plan.priors,
        "weight": plan.weight,
        "semi_supervision": plan.semi_supervision and asdict(plan.semi_supervision),
        "estimated_accuracy": plan.estimated_accuracy,
    }
    kind_settings = [_to_json(feature.kind.settings()) for feature in plan.features]
    return _sql.write_record(home, record, FORMAT_VERSION, _to_json(settings), kind_settings)


def decode_plan(
    model: dict[str, Any], features: Sequence[dict[str, Any]], left_out: Sequence[dict[str, Any]]
) -> Plan:
    """From the rows of the tables `model`, `features` and `left_out`."""
    settings = json.loads(model["settings"])
    semi_supervision = settings["semi_supervision"]
    return Plan(
        target=Column(model["target"], model["target_type"]),
        method=model["method"],
        features=tuple(map(_decode_feature, features)),
        smoothing=Smoothing(**{name: settings[name] for name in asdict(Smoothing())}),
        priors=settings["priors"],
        weight=settings["weight"],
        semi_supervision=semi_supervision and SemiSupervision(**semi_supervision),
        left_out={row["name"]: row["reason"] for row in left_out},
        estimated_accuracy=settings["estimated_accuracy"],
    )


def _decode_feature(row: dict[str, Any]) -> Feature:
    columns = tuple(map(Column, row["columns"], row["types"]))
    kind = make_kind(row["kind"], json.loads(row["settings"]))
    return Feature(row["feature"], columns, kind, row["weight"])


def _to_json(value: Any) -> str:
    # Options may be numpy's numbers.
    return json.dumps(value, ensure_ascii=False, default=lambda number: number.item())
