"""Batch ids: each operation applies one once, until that batch is forgotten under it."""

import math
from collections.abc import Sequence

from nbsql.data import Statistics
from nbsql.planning import Plan
from nbsql.sql import Session, Template
from nbsql.storage import Event

_sql = Template("learning/revising")


def is_repeat(history: Sequence[Event], operation: str, batch: str | None) -> bool:
    """Whether the id alone shows it, so that the rows need not be read, or even exist."""
    own = _under(batch, history)
    # A batch that was sent again may be forgotten again, which only its rows can show.
    is_resent = any(event.undone for event in own) and own[-1].operation != "forget"
    if operation == "forget" and is_resent:
        return False
    return any(event.operation == operation and not event.undone for event in own)


def recorded(
    session: Session, plan: Plan, history: Sequence[Event], event: Event, statistics: Statistics
) -> list[Event] | None:
    """The history with this event, whose rows have those statistics. None if it is a repeat."""
    events = [*history, event]
    if event.operation != "forget":
        # What EM made of unlabelled rows cannot be forgotten.
        if event.batch and not (plan.semi_supervision and event.unlabelled_rows):
            events[-1] = event._replace(checksum=session.value(_sql.checksum(statistics)))
        return events
    same = _batches_of(session, history, event.rows, statistics)
    undone = [index for index in same if history[index].batch == event.batch][-1:]
    if not undone and any(each.operation == "forget" for each in _under(event.batch, history)):
        return None
    # Kept, the checksum of erased rows could confirm a guess at them.
    for index in undone or same:
        events[index] = history[index]._replace(checksum=None, undone=bool(undone))
    return events


def _under(batch: str | None, history: Sequence[Event]) -> list[Event]:
    return [event for event in history if batch and event.batch == batch]


def _batches_of(
    session: Session, history: Sequence[Event], rows: int, statistics: Statistics
) -> list[int]:
    """Where in the history these very rows were learnt under an id."""
    sums = {i: e.checksum for i, e in enumerate(history) if e.checksum and e.rows == rows}
    own = session.value(_sql.checksum(statistics)) if sums else 0
    return [index for index, each in sums.items() if math.isclose(each, own, rel_tol=1e-12)]
