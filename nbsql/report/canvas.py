"""matplotlib, set up to give inline SVG whose text the browser draws, in any script."""

import io
import warnings
from collections.abc import Callable
from functools import wraps
from threading import Lock
from typing import ParamSpec

from markupsafe import Markup
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

P = ParamSpec("P")

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
INK, MUTED, FAINT = "#1c2530", "#5b6775", "#e3e7ec"

LETTER_WIDTH = 6.2
"""Of an average Latin letter. Like every length here, in points, which the page shows as pixels."""

_STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 11,
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": FAINT,
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "grid.color": FAINT,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "xtick.major.pad": 6,
    "ytick.major.pad": 6,
}
_NO_METADATA = dict.fromkeys(("Creator", "Date", "Format", "Type"))

# matplotlib's settings belong to the whole process.
_lock = Lock()


def chart(draw: Callable[P, Axes]) -> Callable[P, Markup]:
    """Make a function that draws into one that returns an `<svg>` element."""

    @wraps(draw)
    def svg(*args: P.args, **kwargs: P.kwargs) -> Markup:
        document = io.StringIO()
        with _lock, style.context(["default", _STYLE]), warnings.catch_warnings():
            # Its own fonts only measure the text; the reader's draw it.
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            figure = draw(*args, **kwargs).figure
            assert isinstance(figure, Figure)
            figure.savefig(document, format="svg", transparent=True, metadata=_NO_METADATA)
        text = document.getvalue()
        return Markup(text[text.index("<svg") :])

    return svg


def blank(
    width: float, height: float, left: float = 56, bottom: float = 44, top: float = 10
) -> Axes:
    """Axes inside fixed margins, since only the browser knows how wide a text will be."""
    right = 24
    figure = Figure(figsize=(width / 72, height / 72))
    inside = ((width - left - right) / width, (height - bottom - top) / height)
    return figure.add_axes((left / width, bottom / height, *inside))
