"""An additive model's tables, drawn over the rows' distribution."""

from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup
from matplotlib.colors import LinearSegmentedColormap

from woodgrain._base.arrays import Floats
from woodgrain._base.text import printable
from woodgrain._base.words import minus
from woodgrain.data.encoder import Encoder
from woodgrain.data.steps import Number
from woodgrain.models.additive import frames
from woodgrain.models.additive.model import Additive
from woodgrain.models.additive.tables import Axis, Term
from woodgrain.report.figures import (
    ACCENT,
    COLOURS,
    INK,
    MUTED,
    drawing,
    inline_svg,
    plain_axis,
)
from woodgrain.report.formats import shortened
from woodgrain.report.model.figures import colours

MOST_CLASSES = 6
_MOST_SHAPES, _MOST_LEVELS = 100, 12
_BARS, _BARS_HEIGHT = 40, 0.22  # of the histogram, and its share of the plot
_SKEWED = 0.25  # of the range: with four rows in five inside so little, the axis is stretched
_GREY = "#d9dbdc"
_SHADES = LinearSegmentedColormap.from_list("effect", [COLOURS[0], "#f7f3ec", ACCENT], 21)


class Drawn(NamedTuple):
    title: str
    svg: Markup


def drawn(model: Additive) -> tuple[list[Drawn], list[Drawn]]:
    """The shapes, which share one scale, and the pairs."""
    encoder, sign, terms = model._encoder, model._orientation[0], model._tables.terms
    singles = [term for term in terms if len(term.axes) == 1][:_MOST_SHAPES]
    values = [sign * term.values[term.shares > 0, :MOST_CLASSES].ravel() for term in singles]
    every = np.concatenate([[0.0], *values])
    room = 0.1 * (np.ptp(every) or 1)
    limits = every.min() - room, every.max() + room
    found: list[Drawn] = []
    for term in [*singles, *(term for term in terms if len(term.axes) > 1)]:
        title = " × ".join(frames.name_of(axis, encoder) for axis in term.axes)
        own = term._replace(values=sign * term.values[:, :MOST_CLASSES])
        with drawing(3.4, 2.3 if len(term.axes) == 1 else 2.8) as figure:
            if len(term.axes) > 1:
                _pair(figure, own, encoder)
            else:
                (_levels if term.axes[0].edges is None else _numbers)(figure, own, encoder, limits)
            found.append(
                Drawn(title, inline_svg(figure, printable(f"Term {len(found) + 1}: {title}")))
            )
    return found[: len(singles)], found[len(singles) :]


def _margins(term: Term) -> Floats:
    """A band is drawn only for a single output."""
    single = term.errors is not None and term.values.shape[1] == 1
    return frames.Z * term.errors[:, 0] if single and term.errors is not None else 0 * term.shares


def _levels(figure: Any, term: Term, encoder: Encoder, limits: tuple[float, float]) -> None:
    axes, names = figure.subplots(), frames.bins_of(term.axes[0], encoder)["bin"]
    common = np.argsort(-term.shares, kind="stable")[: np.count_nonzero(term.shares)]
    shown = common[:_MOST_LEVELS][np.argsort(term.values[common[:_MOST_LEVELS], 0], kind="stable")]
    heights, (low, high), margins = np.arange(len(shown)), limits, _margins(term)[shown]
    widths = _BARS_HEIGHT * (high - low) * term.shares[shown] / term.shares.max()
    axes.barh(heights, widths, 0.6, low, color=_GREY)
    for values, colour in zip(term.values[shown].T, colours(term.values.shape[1]), strict=True):
        axes.hlines(heights, values - margins, values + margins, color=colour, lw=6, alpha=0.25)
        axes.plot(values, heights, "o", color=colour, ms=4)
    axes.set_yticks(heights, [printable(shortened(names[k], 17)) for k in shown], color=INK, size=8)
    axes.set(xlim=limits, ylim=(-0.6, len(shown) - 0.4))
    if len(common) > len(shown):
        axes.set_xlabel(f"the commonest of {len(common):,} levels", color=MUTED, fontsize=8)
    axes.tick_params(axis="y", length=0)
    axes.axvline(0, color=MUTED, lw=0.6, zorder=1)
    plain_axis(axes.xaxis)


def _numbers(figure: Any, term: Term, encoder: Encoder, limits: tuple[float, float]) -> None:
    """Missing values stand apart, to the right."""
    widths, (low, high), margins = [7, 1] if term.shares[0] else [1], limits, _margins(term)
    panels = figure.subplots(1, len(widths), sharey=True, width_ratios=widths, squeeze=False)[0]
    x = _positions(panels[0], term, encoder)
    grid = x if len(x) <= _BARS else np.linspace(x[0], x[-1], _BARS + 1)
    mass = np.diff(np.interp(grid, x, np.append(0, term.shares[1:].cumsum())))
    density = mass / np.maximum(np.diff(grid), 1e-300)
    bars = _BARS_HEIGHT * (high - low) * density / (density.max() or 1)
    panels[0].stairs(low + bars, grid, baseline=low, fill=True, color=_GREY)
    for values, colour in zip(term.values.T, colours(term.values.shape[1]), strict=True):
        below, above = values - margins, values + margins
        panels[0].stairs(above[1:], x, baseline=below[1:], fill=True, color=colour, alpha=0.2, lw=0)
        panels[0].stairs(values[1:], x, baseline=None, color=colour, lw=1.4)
        for axes in panels[1:]:
            axes.vlines(0, below[0], above[0], color=colour, lw=6, alpha=0.25)
            axes.plot(0, values[0], "o", color=colour, ms=4)
    for axes in panels:
        axes.axhline(0, color=MUTED, lw=0.6, zorder=1)
    for axes in panels[1:]:
        axes.set_xticks([0], [f"missing\n{term.shares[0]:.0%}"], size=8)
        axes.tick_params(axis="y", length=0)
        axes.spines["left"].set_visible(False)
    panels[0].set(xlim=(x[0], x[-1]), ylim=limits)
    plain_axis(panels[0].yaxis)


def _positions(axes: Any, term: Term, encoder: Encoder) -> Floats:
    """Where the bins' ends go on the axis, which this labels. The outer bins have no end."""
    (axis,) = term.axes
    cuts, below = frames.cuts_of(axis), term.shares[1:-1].cumsum() / term.shares[1:].sum()
    if len(cuts) < 2:
        axes.set_xticks(0.5 + np.arange(len(cuts) + 1), frames.bins_of(axis, encoder)["bin"][:-1])
        return np.arange(len(cuts) + 2.0)
    x = (cuts / 2 - cuts[0] / 2) / (cuts[-1] / 2 - cuts[0] / 2)
    if (
        np.ptp(np.interp([0.1, 0.9], below, x)) < _SKEWED
        and np.diff(x).max() > 3 * np.diff(x).min()
    ):
        x = np.linspace(0, 1, len(cuts))
        axes.set_xlabel("spaced by rank", color=MUTED, fontsize=8)
    outer = max(np.median(np.diff(x)), 0.03)
    ends = np.concatenate([[-outer], x, [1 + outer]])
    # A whole number stands in the middle of the bin that it starts.
    counting = not (cuts % 1).any() and np.median(np.diff(cuts)) == 1
    places = (ends[1:-1] + ends[2:]) / 2 if counting else x
    texts = [_short(axis, cut, encoder) for cut in cuts.tolist()]
    count = 3 if max(map(len, texts)) > 7 else 5
    near = (
        np.flatnonzero(abs(x - aim) <= max(0.06, abs(x - aim).min()))
        for aim in np.linspace(0.03, 0.95, count)
    )
    ticks = sorted({min(own, key=lambda k: len(texts[k].strip("0,."))) for own in near})
    axes.set_xticks(places[ticks], [texts[k] for k in ticks])
    return ends


def _short(axis: Axis, value: float, encoder: Encoder) -> str:
    step = encoder.step_of[axis.column]
    if isinstance(step, Number) and not encoder.schema.kinds[step.source].plain:
        return frames.text_of(axis, value, encoder)
    return minus(f"{value:,.8g}")


def _pair(figure: Any, term: Term, encoder: Encoder) -> None:
    """Each cell's side is its bin's share of the rows. Of many classes, the most affected."""
    axes, shares = figure.subplots(), term.shares.reshape(term.shape)
    values = term.values[:, (term.shares @ np.abs(term.values)).argmax()].reshape(term.shape)
    ends = []
    for k, (axis, side) in enumerate(zip(term.axes, (axes.xaxis, axes.yaxis), strict=True)):
        own = np.roll(shares.sum(axis=1 - k), -1)
        ends.append(np.append(0, (own + 0.3 * (own > 0) / len(own)).cumsum()))
        _label_bins(side, axis, ends[-1], encoder, turned=not k)
    order = np.argsort(np.abs(values), axis=None)  # a few rows must not wash out the rest
    usual = np.interp(0.99, shares.ravel()[order].cumsum(), np.abs(values).ravel()[order]) or 1
    shown = np.roll(np.where(shares > 0, values, np.nan), (-1, -1), (0, 1)).T
    mesh = axes.pcolormesh(*ends, shown, cmap=_SHADES, vmin=-usual, vmax=usual, rasterized=True)
    bar = figure.colorbar(mesh, aspect=30)
    bar.outline.set_visible(False)
    plain_axis(bar.ax.yaxis)


def _label_bins(side: Any, axis: Axis, ends: Floats, encoder: Encoder, turned: bool) -> None:
    middles, labels = (ends[1:] + ends[:-1]) / 2, frames.bins_of(axis, encoder)["bin"].tolist()
    ticks = [*zip(middles, labels, strict=True)]
    if axis.edges is not None and axis.size > 4:
        cuts = [_short(axis, cut, encoder) for cut in frames.cuts_of(axis).tolist()]
        ticks = [*zip(ends[1:], cuts, strict=False), ticks[-1]]
    kept: list[tuple[float, str]] = []
    for place, text in ticks[: None if ends[-1] > ends[-2] else -1][::-1]:
        if not kept or kept[-1][0] - place > 0.13 * ends[-1]:
            kept.append((place, printable(shortened(text, 12))))
    slant = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if turned else {}
    side.set_ticks(*zip(*kept, strict=True), size=8, **slant)
    side.set_label_text(
        printable(shortened(frames.name_of(axis, encoder), 28)), size=8, color=MUTED
    )
