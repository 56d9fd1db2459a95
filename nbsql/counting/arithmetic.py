"""Adding and subtracting statistics. Update, merge, forget, folds, EM and Spark all come here."""

from collections.abc import Sequence

from nbsql.data import Statistics
from nbsql.errors import DataError
from nbsql.kinds.gaussian import VARIANCE_FLOOR
from nbsql.sql import Session, Template

_sql = Template("counting/arithmetic")


def add(session: Session, parts: Sequence[Statistics]) -> Statistics:
    """The statistics of all the parts' rows together. A part may list a key many times."""
    return _combine(session, [(part, 1) for part in parts])


def difference(session: Session, whole: Statistics, part: Statistics) -> Statistics:
    """What is left of `whole` without a part that is known to be in it."""
    return _combine(session, [(whole, 1), (part, -1)])


def subtract(session: Session, whole: Statistics, part: Statistics) -> Statistics:
    """What is left of `whole` without `part`. Refuses rather than leave anything wrong."""
    rest = difference(session, whole, part)
    for feature, value, label in session.rows(_sql.overdrawn(rest)):
        where = f"class {label!r}"
        if feature is not None:
            where = f"{feature!r}{'' if value is None else f' = {value!r}'} in {where}"
        raise DataError(
            f"Cannot forget these rows: the model never learnt that much of {where}, and its "
            "count would fall below zero. Give the rows exactly as they were learnt."
        )
    for feature, label in session.rows(_sql.imprecise(rest.moments, VARIANCE_FLOOR)):
        raise DataError(
            f"Cannot forget these rows: they hold nearly all the spread of {feature!r} in class "
            f"{label!r}, so the variance of the rest is lost to floating-point precision. "
            "Fit again without them."
        )
    idf = session.scratch("idf", _sql.idf_still_used(whole, rest.counts))
    return Statistics(rest.classes, rest.counts, rest.moments, idf)


def _combine(session: Session, signed: Sequence[tuple[Statistics, int]]) -> Statistics:
    return Statistics(
        session.scratch("classes", _sql.classes(signed)),
        session.scratch("counts", _sql.counts(signed)),
        session.scratch("moments", _sql.moments(signed)),
        signed[0][0].idf,
    )
