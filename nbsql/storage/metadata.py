"""A model's plan and history, as they are written to its tables and read back."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime, timezone
from typing import Any, NamedTuple

from nbsql.errors import ModelError, NbsqlError
from nbsql.kinds import Feature, Smoothing, make_kind
from nbsql.planning import Plan
from nbsql.planning.plan import SemiSupervision
from nbsql.sql import Column, Session, Template
from nbsql.storage.format_1 import upgraded_plan
from nbsql.storage.schema import ModelSchema

_sql = Template("storage/tables")

FORMAT_VERSION = 2

Row = dict[str, Any]

_PLAIN_SETTINGS = (
    *("priors", "weight", "interactions", "group", "time"),
    *("estimated_accuracy", "estimated_roc_auc"),
)


class Event(NamedTuple):
    """One change to a model."""

    operation: str
    rows: int
    unlabelled_rows: int = 0
    batch: str | None = None
    at: str = ""
    """In UTC."""
    checksum: float | None = None
    """Of a batch's statistics, for as long as the model holds them."""
    undone: bool = False
    """Whether the batch was forgotten under its id, which may then be used again."""

    @classmethod
    def now(
        cls, operation: str, rows: int, unlabelled: int = 0, batch: str | None = None
    ) -> "Event":
        moment = datetime.now(timezone.utc).strftime("%Y-%m-%d %H:%M:%S")
        return cls(operation, rows, unlabelled, batch, moment)


@dataclass(frozen=True)
class Metadata:
    """All of a stored model but its statistics."""

    plan: Plan
    history: tuple[Event, ...]

    stamp: str
    """Different after every change, in every model."""

    weight_tables: tuple[str, ...] = ()
    """What its macros read on the search path: a view, or in format 1 some tables."""

    format_version: int = FORMAT_VERSION

    @property
    def rows(self) -> int:
        """The labelled rows that the model holds."""
        return sum(-e.rows if e.operation == "forget" else e.rows for e in self.history)


def read_stamp(session: Session, schema: ModelSchema) -> str:
    """The stored model's stamp, without aborting a transaction if the model has gone."""
    try:
        session.columns(_sql.stamp(schema))
    except NbsqlError:
        schema.check_exists(session)
        raise
    return str(session.value(_sql.stamp(schema)))


def read_metadata(session: Session, schema: ModelSchema) -> Metadata:
    model, features, left_out, history = _read_rows(session, schema)
    version = model["format_version"]
    plan = decode_plan(version, model, features, left_out)
    by_revision = {event.pop("revision"): Event(**event) for event in history}
    events = tuple(by_revision[revision] for revision in sorted(by_revision))
    return Metadata(plan, events, model["stamp"], tuple(model["weight_tables"]), version)


def _read_rows(session: Session, schema: ModelSchema) -> list[Any]:
    """The row of the table `model`, and the rows of `features`, `left_out` and `history`."""
    schema.check_exists(session)
    check_format(f"The model {schema.model!r}", session.value(_sql.format_version(schema)))
    return [rows or [] for rows in session.rows(_sql.read_metadata(schema))[0]]


def check_format(what: str, version: int) -> None:
    if version > FORMAT_VERSION:
        raise ModelError(
            f"{what} has format version {version}, and this nbsql reads up to version "
            f"{FORMAT_VERSION}. Upgrade nbsql."
        )


def encode_plan(plan: Plan) -> tuple[Row, list[Row], list[Row]]:
    """As the rows of the tables `model`, `features` and `left_out`."""
    settings = {
        **asdict(plan.smoothing),
        **{name: getattr(plan, name) for name in _PLAIN_SETTINGS},
        "semi_supervision": plan.semi_supervision and asdict(plan.semi_supervision),
    }
    model = {"target": plan.target.name, "target_type": plan.target.type, "method": plan.method}
    return (
        {**model, "settings": _to_json(settings)},
        list(map(_encode_feature, plan.features)),
        [{"name": name, "reason": reason} for name, reason in plan.left_out.items()],
    )


def decode_plan(version: int, model: Row, features: Sequence[Row], left_out: Sequence[Row]) -> Plan:
    settings = json.loads(model["settings"])
    semi_supervision = settings["semi_supervision"]
    smoothing = (each.name for each in fields(Smoothing))
    plan = Plan(
        target=Column(model["target"], model["target_type"]),
        method=model["method"],
        features=tuple(map(_decode_feature, features)),
        smoothing=Smoothing(**{name: settings[name] for name in smoothing if name in settings}),
        semi_supervision=semi_supervision and SemiSupervision(**semi_supervision),
        left_out={row["name"]: row["reason"] for row in left_out},
        **{name: settings[name] for name in _PLAIN_SETTINGS if name in settings},
    )
    return upgraded_plan(plan) if version == 1 else plan


def _encode_feature(feature: Feature) -> Row:
    return {
        "feature": feature.name,
        "kind": feature.kind.name,
        "weight": feature.weight,
        "columns": [column.name for column in feature.columns],
        "types": [column.type for column in feature.columns],
        "notations": [column.notation for column in feature.columns],
        "settings": _to_json(feature.kind.settings()),
    }


def _decode_feature(row: Row) -> Feature:
    notations = row.get("notations") or [""] * len(row["columns"])
    columns = tuple(map(Column, row["columns"], row["types"], notations))
    kind = make_kind(row["kind"], json.loads(row["settings"]))
    return Feature(row["feature"], columns, kind, row["weight"])


def _to_json(value: Any) -> str:
    # Options may be numpy's numbers.
    return json.dumps(
        value, ensure_ascii=False, separators=(",", ":"), default=lambda number: number.item()
    )
