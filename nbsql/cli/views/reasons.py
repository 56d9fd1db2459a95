"""Each row's top reasons, with bars."""

import math
from collections.abc import Sequence
from itertools import islice
from typing import Any

from nbsql.cli.console import styled
from nbsql.cli.views import layout
from nbsql.cli.views.layout import faint, page, section
from nbsql.data import Classes
from nbsql.model import Model
from nbsql.output.terminal import aligned, bar
from nbsql.scoring.decision import own_log_priors
from nbsql.scoring.explanation import PRIOR
from nbsql.sql import Column, Session, Template, find_column
from nbsql.storage import stored_model
from nbsql.wording import named_value, percent, shortened, spelt

_sql = Template("cli/predictions")

_USUAL_ROWS = 10
_BAR = 24
_PREFIX = "explained:"  # Keeps clear of the source's own columns.

Line = tuple[str, str, float]
"""For or against, the value, and what it adds to the log-odds."""


def reasons_text(
    model: Model,
    source: Any,
    keep: Sequence[str],
    most: int | None,
    positive: str | None,
    reasons: int = 5,
    against: int = 3,
) -> str:
    shown = most or _USUAL_ROWS
    result = model.predict(
        source,
        positive=positive,
        reasons=reasons,
        against=against,
        top_k=len(model.classes) if positive else 2,
        prefix=_PREFIX,
        limit=shown + 1,
    )
    columns = [Column(name, "") for name in result.columns if not name.startswith(_PREFIX)]
    kept = [find_column(columns, name).name for name in keep]
    with Session(model.con) as session:
        classes = stored_model(model).scorer(session).classes
        found = session.rows(_sql.explained(session.expose(result), _PREFIX, kept))
    if positive:
        label = classes.labels[classes.index(positive, "positive")]
        found = [
            (top and sorted(top, key=lambda each: each["class"] != label)[:2], *rest)
            for top, *rest in found
        ]
    lines = [_lines(classes, *row[:3]) for row in found[:shown]]

    drawn = iter(_drawn([line for row in lines for line in row]))
    blocks = []
    for number, ((top, _, _, *cells), own) in enumerate(zip(found, lines, strict=False), 1):
        name = shortened(", ".join(map(named_value, kept, cells)), 60) or f"Row {number}"
        if not own:
            blocks.append(section(name, "No class can have this row."))
            continue
        first, second = (f"{spelt(each['class'])} {percent(each['probability'])}" for each in top)
        body = islice(drawn, len(own))
        blocks.append(section(f"{name}: {first}", *body, aside=f"next: {second}"))
    notes = ["Each figure is what that value adds to the log-odds over the next class."]
    if len(found) > shown and not most:
        notes.append(f"Showing the first {shown} rows. For more, give --rows.")
    return page(*blocks, "\n".join(map(faint, notes))) if blocks else "No rows."


def _lines(classes: Classes, top: Any, in_favour: Any, against: Any) -> list[Line]:
    if not top:
        return []
    first, second = (own_log_priors(classes)[classes.index(c["class"], "class")] for c in top)
    lines = [
        ("" if rank else side, named_value(reason["feature"], reason["value"]), reason["evidence"])
        for side, reasons in (("for", in_favour), ("against", against))
        for rank, reason in enumerate(reasons)
    ]
    return [*lines, ("start", PRIOR, first - second)]


def _drawn(lines: Sequence[Line]) -> list[str]:
    """One table and one scale for all the rows, so that their bars can be compared."""
    scale = max((abs(x) for *_, x in lines if math.isfinite(x)), default=0)
    cells = [(side, text, f"{x:+.2f}") for side, text, x in lines]
    texts = aligned((), cells, (False, False, True), max(33, layout.width() - _BAR - 5))
    return [
        f"{text} {styled(bar(x, scale, _BAR), fg='green' if x > 0 else 'red')}"
        for text, (*_, x) in zip(texts, lines, strict=True)
    ]
