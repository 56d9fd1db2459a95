"""The rows that tuning looks at."""

import math
from dataclasses import dataclass, replace

from nbsql.data import Classes, WeightedRows
from nbsql.planning import Plan
from nbsql.sql import Session, Template, find_column

_sql = Template("tuning/sample")

_MOST_ROWS = 20_000
_LEAST_ROWS = 2_000
_MOST_CELLS = 1_000_000
_MOST_TEXT_BYTES = 6_000_000

FOLDS = 3


@dataclass(frozen=True)
class Sample:
    """Distinct rows in a random order, in which rare classes are over-represented.

    Beside an example's working columns, a row has `nb__row` (from 1), the `nb__place` of its
    class, a `nb__fold`, and `nb__own`: how much of its weight to leave out to hold it out.
    """

    examples: WeightedRows
    classes: Classes
    """As they are among all the rows."""

    shares: list[float]
    """Each class's share of the weight here, by place."""

    unit: float
    """The weight of one independent row."""

    judged: int
    """Rows up to this number have others in their class, so that holding them out is fair."""

    is_whole: bool
    is_frequency_table: bool

    gappy: set[str]
    """The columns that have missing values."""

    @property
    def session(self) -> Session:
        return self.examples.session

    @property
    def for_edges(self) -> WeightedRows:
        """Half as the rows are, half as if classes were equal, so that rare ones get bins too."""
        factors = [
            (1 + 1 / (len(self.shares) * share)) / 2 if share else 0.0 for share in self.shares
        ]
        return replace(self.examples, relation=_sql.reweighted(self.examples.relation, factors))

    def after(self, rows: int) -> "Sample":
        """With the first so many rows moved behind the other judged ones."""
        relation = _sql.rotated(self.examples.relation, rows, self.judged)
        return replace(self, examples=replace(self.examples, relation=relation))


def draw_sample(examples: WeightedRows, classes: Classes, plan: Plan) -> Sample:
    """Copies of a row become its weight, so that the two ways to say it tune alike."""
    session, columns = examples.session, plan.columns
    size = min(max(_MOST_CELLS // len(columns), _LEAST_ROWS), _MOST_ROWS)
    rate = size / examples.size
    # A class's floor is a quarter of an equal share of the sample.
    rates = [max(rate, rate / (4 * len(classes) * share)) for share in classes.shares]
    texts = [f.columns[0] for f in plan.features if f.kind.name == "text"]
    numbered = examples.with_row_numbers().relation
    drawn = session.scratch("drawn", _sql.draw(numbered, columns, classes, rates, texts))
    distinct_rows, all_bytes, whole_weights, variety = session.rows(_sql.variety(drawn, columns))[0]
    # Where every combination of values occurs, rows repeat by nature, not because they were copied.
    is_full_table = (
        whole_weights and math.prod(max(sum(each), 1) for each in variety) <= distinct_rows
    )
    table = session.scratch("tuning", _sql.arrange(drawn, _MOST_TEXT_BYTES, is_full_table, FOLDS))
    rows, judged, unit, places, weights = session.rows(_sql.summary(table))[0]
    sizes = dict(zip(places, weights, strict=True))
    kept = tuple(find_column(examples.columns, column.name) for column in columns)
    return Sample(
        replace(examples, relation=table, columns=kept, size=rows, weighted=True, numbered=True),
        classes,
        [sizes.get(place, 0.0) / sum(weights) for place in range(1, len(classes) + 1)],
        unit,
        judged,
        is_whole=rate >= 1 and all_bytes <= _MOST_TEXT_BYTES,
        is_frequency_table=is_full_table and rows < 0.9 * sum(weights),
        gappy={c.name for c, (_, gaps) in zip(columns, variety, strict=True) if gaps},
    )
