"""All that a model has learnt, cut to what a person can read."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from nbsql.cli.results import Report
from nbsql.cli.views import layout
from nbsql.cli.views.layout import facts, left_off, section, table
from nbsql.cli.views.summary import estimate, rows_used
from nbsql.description import Description, ModelTables
from nbsql.errors import ColumnError, suggestion
from nbsql.model import Model
from nbsql.output.terminal import bar
from nbsql.sql import Session, Template
from nbsql.sql.columns import fold_case
from nbsql.storage import stored_model
from nbsql.wording import MISSING, count, counted, decimal, named_value, quoted, spelt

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


def description_report(model: Model, wanted: Sequence[str] | None, most: int) -> Report:
    about, tables = model.describe(), ModelTables.of(stored_model(model))
    names = _chosen(model, wanted) if wanted else [each.name for each in about.features]
    with Session(model.con) as session:
        curves = [Curve(*row) for row in session.rows(tables.curves()) if row[0] in names]
        discrete = sorted(set(names) - {curve.feature for curve in curves})
        query = _sql.top_values(tables.conditionals(), tables.importance(True), discrete, most)
        shares = [Share(*row) for row in session.rows(query)]

    def text() -> str:
        used = [each.name for each in about.features if each.weight]
        shown = names if wanted else used[:_MOST_TABLES]
        return layout.page(
            _overview(about),
            section("Warnings", facts([("!", warning) for warning in about.warnings])),
            _classes(model, about),
            _features(about),
            section("Left out", table(("column", "why"), list(about.left_out.items()), "<")),
            *(_curves(name, curves) or _shares(name, shares, about) for name in shown),
            "" if wanted else left_off(len(names), len(shown), "tables", "See --features."),
            _history(about),
        )

    document = {**vars(about), "conditionals": shares, "curves": curves}
    header = ("item", "feature", "value", "class", "result")
    return Report(text, document, header, _records(about, shares, curves))


def _chosen(model: Model, wanted: Sequence[str]) -> list[str]:
    """The features with these names, or over these columns."""
    by_name = defaultdict(list)
    for feature in model.record.plan.features:
        for name in (feature.name, *(column.name for column in feature.columns)):
            by_name[fold_case(name)].append(feature.name)
    for name in wanted:
        if fold_case(name) not in by_name:
            hint = suggestion(name, (feature.name for feature in model.record.plan.features))
            raise ColumnError(f"The model has no feature {name!r}. {hint}")
    return list(dict.fromkeys(found for name in wanted for found in by_name[fold_case(name)]))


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


def _classes(model: Model, about: Description) -> str:
    bags = {f.name for f in model.record.plan.features if f.kind.counts_terms(f.columns)}
    smooth = {f.name for f in about.features if f.kind in ("gaussian", "kde")}
    shown = about.classes[: layout.MOST_CLASSES]
    rows: list[tuple[Any, ...]] = []
    for each in shown:
        phrases: dict[object, str] = {}
        for feature, value in each.telling_values:
            if feature in smooth:  # Neighbouring points of one curve all say the same.
                phrases.setdefault(feature, f"{feature} near {value}")
            else:
                phrases[feature, value] = (
                    quoted(value) if feature in bags else named_value(feature, value)
                )
        telling = list(phrases.values())
        lines = [", ".join(telling)] if bags or len(shown) > 6 else telling or [""]
        rows.append((spelt(each.label), count(each.rows), each.prior, lines[0]))
        rows += [("", "", "", line) for line in lines[1:]]
    return section(
        "Classes",
        table(("class", "rows", "prior", "most telling"), rows, "<>><"),
        left_off(len(about.classes), len(shown), "classes", "For all: --format csv."),
    )


def _features(about: Description) -> str:
    top = max((each.importance for each in about.features), default=0)
    rows = [
        (each.name, each.kind, each.weight, each.importance, bar(each.importance, top, 16))
        for each in about.features[:_MOST_FEATURES]
    ]
    return section(
        "Features",
        table(("feature", "kind", "weight", "importance", ""), rows, "<<>><"),
        left_off(len(about.features), len(rows), "features", "For all: --format csv."),
    )


def _curves(name: str, curves: Sequence[Curve]) -> str:
    own = [curve for curve in curves if curve.feature == name]
    rows = [
        (spelt(each.label), count(each.n), f"{each.mean:.6g}", f"{each.sd:.6g}")
        for each in own[: layout.MOST_CLASSES]
    ]
    body = table(("class", "rows", "mean", "sd"), rows, "<>")
    return section(name, body, left_off(len(own), len(rows), "classes"), aside="Gaussian")


def _shares(name: str, shares: Sequence[Share], about: Description) -> str:
    own = [share for share in shares if share.feature == name]
    if not own:
        return ""
    by_value: dict[str, dict[Any, float]] = defaultdict(dict)
    for share in own:
        by_value[MISSING if share.value is None else share.value][share.label] = share.probability
    labels = [each.label for each in about.classes]
    if len(labels) <= _MOST_COLUMNS:
        rows = [(value, *(row.get(k, 0.0) for k in labels)) for value, row in by_value.items()]
        body = table(("value", *labels), rows, "<>")
    else:
        rows = [(value, _commonest(row)) for value, row in by_value.items()]
        body = table(("value", "commonest in"), rows, "<")
    more = left_off(own[0].values, len(rows), "values, the most telling", "See --values.")
    return section(name, body, more, aside="share of each class")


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
    about: Description, shares: Sequence[Share], curves: Sequence[Curve]
) -> Iterator[tuple[Any, ...]]:
    for item, result in vars(about).items():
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
    yield from (("left_out", name, None, None, why) for name, why in about.left_out.items())
    yield from (("warning", None, None, None, warning) for warning in about.warnings)
    for name, values in {share.feature: share.values for share in shares}.items():
        yield "values", name, None, None, values
    for share in shares:
        yield "probability", share.feature, share.value, share.label, share.probability
    for curve in curves:
        yield "mean", curve.feature, None, curve.label, curve.mean
        yield "sd", curve.feature, None, curve.label, curve.sd
