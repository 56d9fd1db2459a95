"""Each row's top reasons, with bars."""

import math
from collections.abc import Sequence
from typing import Any

from nbsql.cli.console import styled
from nbsql.cli.inputs import first_rows
from nbsql.cli.results import spelt
from nbsql.cli.views import layout
from nbsql.cli.views.layout import bar, faint, named_value, page, percent, section
from nbsql.model import Model
from nbsql.output.terminal import padded, printable, shortened, text_width
from nbsql.scoring import Scorer
from nbsql.scoring.explanation import PRIOR
from nbsql.sources import Source
from nbsql.sql import Session, Template, find_column

_sql = Template("cli/predictions")

_USUAL_ROWS = 10
_BAR = 24
_PREFIX = "explained:"  # Keeps clear of the source's own columns.

Line = tuple[str, str, float]
"""For or against, the value, and what it adds to the log-odds."""


def reasons_text(
    session: Session,
    model: Model,
    rows: Source,
    keep: Sequence[str],
    most: int | None,
    reasons: int = 5,
    against: int = 3,
) -> str:
    shown = most or _USUAL_ROWS
    kept = [find_column(rows.columns, name).name for name in keep]
    options = {"reasons": reasons, "against": against, "top_k": 2, "prefix": _PREFIX}
    query = model.prediction_query(session, first_rows(rows, shown + 1), options)
    found = session.rows(_sql.explained(query, _PREFIX, kept))
    scorer = model.scorer(session)
    lines = [_lines(scorer, *row[:3]) for row in found[:shown]]

    # One scale for all the rows, so that their bars can be compared.
    every = [line for row in lines for line in row]
    scale = max((abs(x) for *_, x in every if math.isfinite(x)), default=0)
    longest = max((text_width(text) for _, text, _ in every), default=0)
    room = min(longest, max(16, layout.width() - _BAR - 22))
    blocks = []
    for number, ((top, _, _, *cells), own) in enumerate(zip(found, lines, strict=False), 1):
        name = shortened(", ".join(map(named_value, kept, cells)), 60) or f"Row {number}"
        if not own:
            blocks.append(section(name, "No class can have this row."))
            continue
        first, second = (f"{spelt(each['class'])} {percent(each['probability'])}" for each in top)
        drawn = [_drawn(line, room, scale) for line in own]
        blocks.append(section(f"{name}: {first}", *drawn, aside=f"next: {second}"))
    notes = ["Each figure is what that value adds to the log-odds over the next class."]
    if len(found) > shown and not most:
        notes.append(f"Showing the first {shown} rows. For more, give --rows.")
    return page(*blocks, "\n".join(map(faint, notes))) if blocks else "No rows."


def _lines(scorer: Scorer, top: Any, in_favour: Any, against: Any) -> list[Line]:
    if not top:
        return []
    first, second = (scorer.log_priors[scorer.classes.index(c["class"], "class")] for c in top)
    lines = [
        (
            "" if rank else side,
            printable(named_value(reason["feature"], reason["value"])),
            reason["evidence"],
        )
        for side, reasons in (("for", in_favour), ("against", against))
        for rank, reason in enumerate(reasons)
    ]
    return [*lines, ("start", PRIOR, first - second)]


def _drawn(line: Line, room: int, scale: float) -> str:
    side, text, evidence = line
    drawing = styled(bar(evidence, scale, _BAR), fg="green" if evidence > 0 else "red")
    return f"{faint(side.ljust(7))}  {padded(text, room)}  {evidence:+6.2f} {drawing}"
