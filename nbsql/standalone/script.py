"""The script that defines nb_fit, nb_predict, nb_evaluate and nb_update."""

from nbsql.cells.parsing import MARKERS
from nbsql.data.classes import LABEL_TYPES
from nbsql.kinds import Binned, Categorical, Gaussian, Smoothing, Text
from nbsql.kinds.gaussian import VARIANCE_FLOOR
from nbsql.limits import LIMITS
from nbsql.planning.profile import IDENTIFIER_NAME, IDENTIFIER_SHARE, LEAST_ROWS_FOR_IDENTIFIER
from nbsql.sql import Sql, Template
from nbsql.sql.columns import FAMILIES

_sql = Template("standalone/script")

FORMAT = "nb_fit format 1"
"""Marks a table as a model. It is the `value` of the target's own row."""

LAYOUT = {
    **dict.fromkeys(("feature", "kind", "value", "type"), "VARCHAR"),
    **dict.fromkeys(("n", "log_p", "mean", "variance", "m2", "mean_rest", "alpha"), "DOUBLE"),
    **dict.fromkeys(("bin", "position"), "BIGINT"),
    "edges": "DOUBLE[]",
}
"""The columns of that table besides `class`, and the types to read them in."""

KINDS = (Text, Categorical, Gaussian, Binned)


def macro_script() -> str:
    """What `nbsql macros` prints, and nbsql.sql holds."""
    rules = {
        "format": FORMAT,
        "layout": {Sql(name): Sql(type_) for name, type_ in LAYOUT.items()},
        "kinds": KINDS,
        "families": FAMILIES,
        "label_types": LABEL_TYPES.pattern,
        "most_classes": LIMITS["classes"],
        "markers": MARKERS,
        "identifier_name": IDENTIFIER_NAME.pattern,
        "identifier_share": IDENTIFIER_SHARE,
        "least_rows": LEAST_ROWS_FOR_IDENTIFIER,
        "edges": [Sql(f"edge_{number}") for number in range(1, Binned.bins)],
        "smoothing": Smoothing(),
        "variance_floor": VARIANCE_FLOOR,
    }
    return f"{_sql.script(rules)}\n"
