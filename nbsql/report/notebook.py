"""What a notebook shows for a model. It needs no chart library."""

from nbsql.description import Description
from nbsql.report.rendering import render

_MOST_ROWS = 8


def summary_html(description: Description) -> str:
    """A fragment that takes its colours from the notebook's theme."""
    kinds = {feature.name: feature.kind for feature in description.features}
    return render("notebook.html", model=description, kinds=kinds, most=_MOST_ROWS)
