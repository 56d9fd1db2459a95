"""All that a model has learnt, cut to what a person can read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from nbsql.cli.results import Report
from nbsql.cli.views import layout
from nbsql.cli.views.layout import facts, left_off, section, table
from nbsql.cli.views.summary import estimate, rows_used
from nbsql.description import Description
from nbsql.errors import ColumnError, suggestion
from nbsql.inspection import ModelTables
from nbsql.kinds import Feature
from nbsql.model import Model
from nbsql.output.terminal import bar
from nbsql.sql import Session, Template
from nbsql.sql.columns import fold_case
from nbsql.storage import stored_model
from nbsql.wording import MISSING, count, counted, decimal, percent, quoted, shortened, spelt

_sql = Template("cli/describe")

_MOST_FEATURES = 40
_MOST_TABLES = 20
_MOST_COLUMNS = 8
_MOST_EVENTS = 10


class Share(NamedTuple):
    feature: str
    value: str | None
    label: Any
    n: float
    probability: float
    values: int
    """How many the feature has in all."""


class Curve(NamedTuple):
    feature: str
    label: Any
    n: float
    mean: float
    sd: float


def description_report(
    model: Model, wanted: Sequence[str] | None, most: int, detail: bool = False
) -> Report:
    about, tables = model.describe(detail=detail, min_rows=1), stored_model(model).inspected
    features = _chosen(about, tables, wanted, detail)
    sample = tables.plan.smoothing.variance == "sample"
    with Session(model.con) as session:
        query = _sql.curves(tables.statistics.moments, list(features), sample)
        curves = [Curve(*row) for row in session.rows(query)]
        fitted = {curve.feature for curve in curves}
        rest = tables.only(
            replace(f, weight=1.0) for f in features.values() if f.name not in fitted
        )
        query = _sql.top_values(rest.conditionals(), rest.value_importance(), most)
        shares = [Share(*row) for row in session.rows(query)]

    def text() -> str:
        shown = list(features.values())[: None if wanted else _MOST_TABLES]
        return layout.page(
            _overview(about),
            section("Warnings", facts([("!", warning) for warning in about.warnings])),
            _classes(about),
            _features(about, "feature" if detail else "column"),
            _rules(about, detail),
            section("Left out", table(("column", "why"), list(about.left_out.items()), "<")),
            *(_curves(each.name, curves) or _shares(each, shares, about) for each in shown),
            left_off(len(features), len(shown), "tables", "See --features."),
            _history(about),
        )

    fields = {name: value for name, value in vars(about).items() if not name.startswith("_")}
    header = ("item", "feature", "value", "class", "result")
    records = _records(about, fields, shares, curves)
    return Report(text, {**fields, "conditionals": shares, "curves": curves}, header, records)


def _chosen(
    about: Description, tables: ModelTables, wanted: Sequence[str] | None, detail: bool
) -> dict[str, Feature]:
    """The features with these names, or that show these columns; or else all, strongest first."""
    by_name = defaultdict(list, {fold_case(each.name): [each] for each in tables.plan.features})
    for feature in (tables if detail else tables.by_topic()).plan.features:
        for column in feature.columns:
            by_name[fold_case(column.name)].append(feature)
    for name in wanted or ():
        if fold_case(name) not in by_name:
            hint = suggestion(name, (each.name for each in about.features))
            raise ColumnError(f"The model has no feature {name!r}. {hint}")
    names = wanted or [each.name for each in about.features]
    return {found.name: found for name in names for found in by_name[fold_case(name)]}


def _overview(about: Description) -> str:
    since = about.rows_since_fit
    lines = [
        ("Target", about.target),
        ("Method", about.method),
        ("Rows", rows_used(about)),
        ("Since fit", f"{counted(since, 'row')} added" if since else "no rows added"),
        ("Accuracy", estimate(about)),
    ]
    return section(f"Model {about.name!r}", facts(lines))


def _classes(about: Description) -> str:
    shown = about.classes[: layout.MOST_CLASSES]
    rows: list[tuple[Any, ...]] = []
    for each in shown:
        phrases = about.phrases(each.label)
        telling = [
            " ".join(filter(None, [subject, sign] * (sign != "has") + [quoted(value)]))
            for subject, sign, value, _ in phrases
        ]
        is_crowded = len(shown) > 6 or any(phrase.relation == "has" for phrase in phrases)
        lines = [", ".join(telling)] if is_crowded else telling or [""]
        rows.append((spelt(each.label), count(each.rows), each.prior, lines[0]))
        rows += [("", "", "", line) for line in lines[1:]]
    return section(
        "Classes",
        table(("class", "rows", "prior", "most telling"), rows, "<>><"),
        left_off(len(about.classes), len(shown), "classes", "For all: --format csv."),
    )


def _features(about: Description, noun: str) -> str:
    top = max((each.importance for each in about.features), default=0)
    rows = [
        (each.name, each.kind, each.weight, each.importance, bar(each.importance, top, 16))
        for each in about.features[:_MOST_FEATURES]
    ]
    return section(
        f"{noun.title()}s",
        table((noun, "kind", "weight", "importance", ""), rows, "<<>><"),
        left_off(len(about.features), len(rows), f"{noun}s", "For all: --format csv."),
    )


def _rules(about: Description, detail: bool) -> str:
    lines = [
        (f"{shortened(spelt(label), 20)} {percent(share)} of {count(rows)}", conditions)
        for conditions, rows, label, share in about.rules
    ]
    more = layout.faint("For more: --detail.") if lines and not detail else ""
    return section("Strongest rules", facts(lines), more, aside="a class's share of their rows")


def _curves(name: str, curves: Sequence[Curve]) -> str:
    own = [curve for curve in curves if curve.feature == name]
    rows = [
        (spelt(each.label), count(each.n), f"{each.mean:.6g}", f"{each.sd:.6g}")
        for each in own[: layout.MOST_CLASSES]
    ]
    body = table(("class", "rows", "mean", "sd"), rows, "<>")
    return section(name, body, left_off(len(own), len(rows), "classes"), aside="Gaussian")


def _shares(feature: Feature, shares: Sequence[Share], about: Description) -> str:
    own = [share for share in shares if share.feature == feature.name]
    if not own:
        return ""
    by_value: dict[str, dict[Any, float]] = defaultdict(dict)
    for share in own:
        value = share.value and feature.kind.spoken(feature.columns, [share.value])[0]
        by_value[MISSING if value is None else value][share.label] = share.probability
    labels = [each.label for each in about.classes]
    if len(labels) <= _MOST_COLUMNS:
        rows = [(value, *(row.get(k, 0.0) for k in labels)) for value, row in by_value.items()]
        body = table(("value", *labels), rows, "<>")
    else:
        rows = [(value, _commonest(row)) for value, row in by_value.items()]
        body = table(("value", "commonest in"), rows, "<")
    more = left_off(own[0].values, len(rows), "values, the most telling", "See --values.")
    return section(feature.name, body, more, aside="share of each class")


def _commonest(shares: dict[Any, float]) -> str:
    top = sorted(shares, key=lambda label: -shares[label])[:3]
    return ", ".join(f"{spelt(label)} {decimal(shares[label])}" for label in top)


def _history(about: Description) -> str:
    rows = [(e.at, e.operation, count(e.rows), e.batch) for e in about.history[-_MOST_EVENTS:]]
    return section(
        "History",
        table(("at (UTC)", "operation", "rows", "batch"), rows, "<<><"),
        left_off(len(about.history), len(rows), "changes, the latest"),
    )


def _records(
    about: Description, fields: dict[str, Any], shares: Sequence[Share], curves: Sequence[Curve]
) -> Iterator[tuple[Any, ...]]:
    for item, result in fields.items():
        if not isinstance(result, list | tuple | dict):
            yield item, None, None, None, result
    for label, rows, prior, telling in about.classes:
        yield "class_rows", None, None, label, rows
        yield "prior", None, None, label, prior
        for rank, (feature, value) in enumerate(telling, 1):
            yield "telling", feature, value, label, rank
    for each in about.features:
        for item in ("kind", "weight", "importance"):
            yield item, each.name, None, None, getattr(each, item)
    for rule in about.rules:
        yield "rule_rows", None, rule.conditions, rule.label, rule.rows
        yield "rule_share", None, rule.conditions, rule.label, rule.share
    yield from (("left_out", name, None, None, why) for name, why in about.left_out.items())
    yield from (("warning", None, None, None, warning) for warning in about.warnings)
    for name, values in {share.feature: share.values for share in shares}.items():
        yield "values", name, None, None, values
    for share in shares:
        yield "probability", share.feature, share.value, share.label, share.probability
    for curve in curves:
        yield "mean", curve.feature, None, curve.label, curve.mean
        yield "sd", curve.feature, None, curve.label, curve.sd
