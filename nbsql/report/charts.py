"""The report's charts. Their legends are in the page, and follow the order of `COLOURS`."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from nbsql.report.canvas import COLOURS, FAINT, INK, LETTER_WIDTH, MUTED, blank, chart
from nbsql.report.distributions import Distribution
from nbsql.report.holdout import Curve
from nbsql.report.nomogram import Axis, Mark
from nbsql.scoring.evaluation import Evaluation
from nbsql.wording import signed, text, width

_FULL, _HALF = 960, 460
_MOST_STEPS_AS_BARS = 5
_CURVE: dict[str, Any] = {"lw": 2, "clip_on": False}

# Past this, a value settles the class, and would squeeze all the others into a dot.
_FURTHEST_POINTS = 2000
_NAMES_WIDTH = 190
_LANE_HEIGHT = 14
_LANES = (1, -1, 2, -2)  # Above a line, and below it.


@chart
def roc(curves: Sequence[Curve]) -> Axes:
    axes = _unit_square("False positive rate", "True positive rate")
    for curve, colour in zip(curves, COLOURS, strict=False):
        axes.plot([0, *curve.false_positives], [0, *curve.true_positives], c=colour, **_CURVE)
    return axes


@chart
def precision_recall(curves: Sequence[Curve]) -> Axes:
    """In steps, whose area is the average precision."""
    axes = _unit_square("Recall", "Precision", has_diagonal=False)
    for curve, colour in zip(curves, COLOURS, strict=False):
        precisions = [curve.precisions[0], *curve.precisions]
        axes.axhline(precisions[-1], color=colour if curves[1:] else MUTED, lw=1, ls="--")
        axes.step([0, *curve.true_positives], precisions, c=colour, **_CURVE)
    return axes


@chart
def gains(curves: Sequence[Curve]) -> Axes:
    axes = _unit_square("Share of all rows flagged", "Share of the class caught")
    for curve, colour in zip(curves, COLOURS, strict=False):
        axes.plot([0, *curve.flagged], [0, *curve.true_positives], c=colour, **_CURVE)
    return axes


@chart
def calibration(evaluation: Evaluation) -> Axes:
    axes = _unit_square("Probability given to the predicted class", "Share that were right")
    rows, stated, right = zip(*evaluation.calibration, strict=True)
    areas = [12 + 220 * each / max(rows) for each in rows]
    axes.plot(stated, right, color=COLOURS[0], lw=1.5, clip_on=False)
    axes.scatter(stated, right, areas, color=COLOURS[0], clip_on=False, zorder=3)
    return axes


@chart
def confusion(evaluation: Evaluation, labels: Sequence[Any]) -> Axes:
    """For more classes than a table of numbers can hold."""
    step = min(24, 700 / len(labels) if len(labels) < 60 else 10)
    side, numbers = step * len(labels), {label: n for n, label in enumerate(labels, 1)}
    axes = blank(side + 274, side + 54, left=250)
    cells = [
        (numbers[predicted], numbers[actual], rows / evaluation.per_class[actual].rows)
        for actual in labels
        for predicted, rows in evaluation.confusion.get(actual, {}).items()
        if predicted in numbers
    ]
    for x, y, share in cells:
        colour, depth = COLOURS[x != y], 0.12 + 0.88 * math.sqrt(share)
        axes.fill_between([x - 0.47, x + 0.47], y - 0.47, y + 0.47, fc=colour, alpha=depth)
    names = [f"{text(label, 40)}\u200e  {number}" for label, number in numbers.items()]
    axes.set_yticks(range(1, len(labels) + 1), names, size=min(11, step - 1), color=INK)
    axes.xaxis.set_major_locator(MaxNLocator(20, integer=True, steps=[1, 2, 5, 10]))
    axes.set(xlim=(0.5, len(labels) + 0.5), ylim=(len(labels) + 0.5, 0.5))
    axes.set_xlabel("Predicted class, by its number")
    axes.grid(lw=0.4)
    return axes


@chart
def distribution(shown: Distribution) -> Axes:
    names, by_value = zip(*shown.drawn(), strict=True)
    along = shown.ordered and len(names) > _MOST_STEPS_AS_BARS
    return (_along_scale if along else _side_by_side)(names, list(zip(*by_value, strict=True)))


@chart
def nomogram(scales: Sequence[Axis], title: str) -> Axes:
    ends = [0.0, *(_clamped(mark.points) for scale in scales for mark in scale.marks)]
    margin = max(max(ends) - min(ends), 20) * 0.1
    low, high = min(ends) - margin, max(ends) + margin
    points_per_letter = (high - low) / (_FULL - _NAMES_WIDTH - 24) * LETTER_WIDTH
    placed = [_place_labels(scale.marks, low, high, points_per_letter) for scale in scales]

    lines, depth = [], 0.0
    for labels in placed:
        lanes = [label.lane for label in labels]
        lines.append(depth + _LANE_HEIGHT * max([1, *lanes]) + 10)
        depth = lines[-1] - _LANE_HEIGHT * min([0, *lanes]) + 12

    axes = blank(_FULL, depth + 68, left=_NAMES_WIDTH, top=24)
    for scale, line, labels in zip(scales, lines, placed, strict=True):
        spots = [_clamped(mark.points) for mark in scale.marks]
        colours = [COLOURS[spot > 0] for spot in spots]
        axes.plot(spots, [line] * len(spots), color="#aab3be", lw=2)
        axes.scatter(spots, [line] * len(spots), 26, colours, zorder=3)
        for label in labels:
            level = line - label.lane * _LANE_HEIGHT
            axes.plot([label.spot] * 2, [line, level], color="#c9cfd7", lw=0.7, zorder=1)
            axes.text(label.middle, level, label.text, ha="center", va="center")
    axes.axvline(0, color=MUTED, lw=0.7, zorder=1)
    axes.set_yticks(lines, [text(scale.name, 26) for scale in scales], color=INK, weight="bold")
    axes.set(xlim=(low, high), ylim=(depth, 0), xlabel=title)
    axes.tick_params(labeltop=len(scales) > 3)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x", color=FAINT)
    return axes


class _Label(NamedTuple):
    text: str
    spot: float
    middle: float
    half: float
    """Of its width."""
    lane: int


def _place_labels(marks: Sequence[Mark], low: float, high: float, letter: float) -> list[_Label]:
    """Each label goes in the nearest lane with room for it, if any. The two ends choose first."""
    labels: list[_Label] = []
    ranked = sorted(marks, key=lambda mark: mark.points)
    for mark in [*ranked[:1], *reversed(ranked[1:])]:
        spot, words = _clamped(mark.points), text(mark.label, 34)
        words += f" ({signed(mark.points)})" if spot != mark.points else ""
        half = (width(words) + 1) * letter / 2
        middle = min(max(spot, low + half), high - half)
        taken = {each.lane for each in labels if abs(each.middle - middle) < each.half + half}
        if free := [lane for lane in _LANES if lane not in taken]:
            labels.append(_Label(words, spot, middle, half, free[0]))
    return labels


def _percent(share: float, _: float) -> str:
    return f"{100 * share:.4g}%"


def _clamped(points: float) -> float:
    return min(max(points, -_FURTHEST_POINTS), _FURTHEST_POINTS)


def _unit_square(across: str, up: str, has_diagonal: bool = True) -> Axes:
    axes = blank(_HALF, 390, left=64)
    if has_diagonal:
        axes.plot([0, 1], [0, 1], color=MUTED, lw=1, ls="--")
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel=across, ylabel=up)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(_percent)
    axes.grid()
    return axes


def _along_scale(values: Sequence[str | None], by_class: Sequence[Sequence[float]]) -> Axes:
    axes = blank(_HALF, 220, bottom=28)
    known = sum(value is not None for value in values)  # The missing value comes last.
    for shares, colour in zip(by_class, COLOURS, strict=False):
        axes.plot(shares[:known], color=colour, lw=1.8, marker="o", ms=3)
        axes.fill_between(range(known), shares[:known], fc=colour, alpha=0.07)
        axes.plot(range(known, len(values)), shares[known:], "o", color=colour, ms=5)
    names = [text(value, 26) for value in values]
    fitting = (_HALF - 80) / LETTER_WIDTH / (max(map(width, names), default=0) + 2)
    ticks = range(len(names))[:: math.ceil(len(names) / fitting) * (-1 if None in values else 1)]
    axes.set_xticks(ticks, [names[tick] for tick in ticks])
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_formatter(_percent)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")
    return axes


def _side_by_side(values: Sequence[str | None], by_class: Sequence[Sequence[float]]) -> Axes:
    names, classes = [text(value, 34) for value in values], len(by_class)
    left = 16 + LETTER_WIDTH * max([6, *map(width, names)])
    axes = blank(_HALF, 38 + max(len(names), 2) * (14 + 4 * classes), left=left, bottom=28)
    thickness = 0.76 / classes
    for index, (shares, colour) in enumerate(zip(by_class, COLOURS, strict=False)):
        rows = [row - 0.38 + (index + 0.5) * thickness for row in range(len(names))]
        axes.barh(rows, shares, thickness, color=colour)
    axes.set_yticks(range(len(names)), names, color=INK)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.xaxis.set_major_formatter(_percent)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.grid(axis="x")
    return axes
