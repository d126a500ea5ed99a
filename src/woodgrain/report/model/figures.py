"""The shape of one column's effect."""

from typing import Any

import numpy as np
from markupsafe import Markup

from woodgrain._base.text import printable
from woodgrain.data.dates import DAY, date_text
from woodgrain.data.kinds import KINDS
from woodgrain.report.figures import ACCENT, COLOURS, INK, MUTED, drawing, inline_svg, plain_axis
from woodgrain.report.formats import shortened
from woodgrain.serving.contributions.effects import Shape

_DURATIONS = {"days": DAY, "hours": 3600, "minutes": 60, "seconds": 1}
_SKEWED = 0.04  # of the range: with half of the points this near its low end, the axis is stretched


def colours(count: int) -> tuple[str, ...]:
    return (ACCENT,) if count == 1 else COLOURS[:count]


def shape_figure(shape: Shape, number: int) -> Markup:
    with drawing(3.4, 2.3) as figure:
        (_levels if KINDS[shape.type].coded else _numbers)(figure, shape)
        return inline_svg(figure, printable(f"Effect {number}: {shape.column}, by its value"))


def _levels(figure: Any, shape: Shape) -> None:
    axes, order = figure.subplots(), shape.curves[0].sort_values("mean", kind="stable").index
    count = len(shape.curves)
    for k, (curve, colour) in enumerate(zip(shape.curves, colours(count), strict=True)):
        own, heights = curve.loc[order], np.arange(len(order)) + 0.18 * ((count - 1) / 2 - k)
        if count == 1:
            axes.hlines(heights, own["low"], own["high"], color=colour, lw=6, alpha=0.2)
        axes.plot(own["mean"], heights, "o", color=colour, ms=5 if count == 1 else 3.5)
    names = [printable(shortened(level, 19)) for level in shape.curves[0]["value"][order]]
    axes.set_yticks(range(len(order)), names, color=INK)
    axes.set_ylim(-0.6, len(order) - 0.4)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.axvline(0, color=MUTED, lw=0.6, zorder=1)
    plain_axis(axes.xaxis)


def _numbers(figure: Any, shape: Shape) -> None:
    """Missing values stand apart, to the right."""
    absent, count = shape.curves[0]["value"].isna(), len(shape.curves)
    widths = [7, 1] if absent.any() else [1]
    panels = figure.subplots(1, len(widths), sharey=True, width_ratios=widths, squeeze=False)[0]
    x = _position(panels[0], shape, shape.curves[0]["value"][~absent].to_numpy())
    for curve, colour in zip(shape.curves, colours(count), strict=True):
        own = curve[~absent]
        panels[0].plot(x, own["mean"], "o-", color=colour, ms=2.5, lw=1.4)
        if count == 1:
            panels[0].fill_between(x, own["low"], own["high"], color=colour, alpha=0.15, lw=0)
        for missing in curve[absent].itertuples():
            if count == 1:
                panels[1].vlines(0, missing.low, missing.high, color=colour, lw=6, alpha=0.2)
            panels[1].plot(0, missing.mean, "o", color=colour, ms=4)
    for axes in panels:
        axes.axhline(0, color=MUTED, lw=0.6, zorder=1)
    for axes in panels[1:]:
        axes.set_xticks([0], ["missing"])
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
    plain_axis(panels[0].yaxis)


def _position(axes: Any, shape: Shape, values: Any) -> Any:
    """Where the values go on the axis, which this labels."""
    plain_axis(axes.xaxis)
    if len(values) == 0:
        return values
    low, high = values.min(), values.max()
    if KINDS[shape.type].dated:
        ticks = np.unique(np.linspace(low, high, 3))
        shown = (
            slice(7)
            if high - low > 200 * DAY
            else slice(10)
            if high - low > 2 * DAY
            else slice(11, 16)
        )
        axes.set_xticks(
            ticks, [date_text(tick // 60 * 60 + 1, shape.zone)[shown] for tick in ticks]
        )
    elif not KINDS[shape.type].plain:
        longest = max(-low, high)
        unit = next((name for name, size in _DURATIONS.items() if longest >= 3 * size), "seconds")
        axes.set_xlabel(unit, color=MUTED, fontsize=9)
        return values / _DURATIONS[unit]
    elif len(values) <= 3:
        axes.set_xticks(values)
    elif np.median(values) - low < _SKEWED * (high - low):
        ranks = np.unique(np.linspace(0, len(values) - 1, 4).round().astype(int))
        axes.set_xticks(ranks, [f"{float(f'{value:.3g}'):,g}" for value in values[ranks]])
        axes.set_xlabel("spaced by rank", color=MUTED, fontsize=9)
        return np.arange(len(values))
    return values
