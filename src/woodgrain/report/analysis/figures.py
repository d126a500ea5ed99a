"""The figures of an analysis's page."""

from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from woodgrain._base.text import printable
from woodgrain._base.words import counted
from woodgrain.complexity.projection import Projection
from woodgrain.diagnosis.results import AnalysisResult
from woodgrain.diagnosis.shapes import MOST_CLASSES, Effect
from woodgrain.evaluation.scores import SCORES
from woodgrain.report.figures import (
    ACCENT,
    COLOURS,
    INK,
    MUTED,
    drawing,
    inline_svg,
    plain_axis,
    share_axis,
)
from woodgrain.report.formats import shortened

_OTHER = "#b9b0a3"
_TICK_LETTERS = 40  # that fit side by side under a plot
_DASHES: dict[str, Any] = {"ls": "", "marker": "_", "ms": 18, "mew": 1.5}


def curve_figure(analysis: AnalysisResult) -> Markup:
    """The learning curve as measured, and the best model's score carried on to more rows."""
    score, curve = SCORES[analysis.verdict.scoring], analysis.learning_curve
    now = [analysis.rows, analysis.verdict.score, *analysis.evaluation.intervals[score.name]]
    later = analysis.outlook[analysis.outlook["rows"] > analysis.rows].dropna()
    ahead = pd.DataFrame([now, *later.to_numpy().tolist()], columns=curve.columns)
    with drawing() as figure:
        axes = figure.subplots()
        for points, colour, line, label in (
            (curve, MUTED, "o-", f"light {analysis.curve_method}"),
            (ahead, ACCENT, "--", "forecast" if len(later) else None),
        ):
            rows, *band = (points[name] for name in ("rows", "low", "high"))
            axes.fill_between(rows, *band, color=colour, alpha=0.14, lw=0)
            axes.plot(rows, points["score"], line, color=colour, ms=4, label=label)
        axes.vlines(now[0], now[2], now[3], color=ACCENT, lw=1)
        axes.plot(*now[:2], "o", color=ACCENT, ms=6, label=analysis.verdict.best)
        axes.set(xscale="log", xlabel="rows", ylabel=score.title)
        ticks = sorted({curve["rows"].iloc[0], *ahead["rows"].iloc[[0, -1]]})
        axes.set_xticks(ticks, [f"{rows:,.0f}" for rows in ticks])
        axes.minorticks_off()
        (share_axis if score.is_share and not score.higher_is_better else plain_axis)(axes.yaxis)
        axes.grid(True, axis="y")
        axes.set_axisbelow(True)
        figure.legend(
            loc="outside upper left", ncols=3, columnspacing=1, handletextpad=0.4, handlelength=1.4
        )
        return inline_svg(figure, "The score against the number of rows")


def target_figure(analysis: AnalysisResult) -> Markup:
    found = analysis._distribution
    with drawing(height=2.3) as figure:
        axes = figure.subplots()
        if analysis.task == "regression":
            steps = np.diff(found["value"])
            width = 0.9 * steps.min() if len(steps) else 1
            axes.bar(found["value"], found["rows"], width, color=_OTHER)
            axes.set(xlabel=_target(analysis), ylabel="rows")
            plain_axis(axes.xaxis)
            plain_axis(axes.yaxis)
        else:
            names, rows = [*map(_label, found["value"])], found["rows"].tolist()
            if others := rows[MOST_CLASSES:]:
                names[MOST_CLASSES:] = [counted(len(others), "other")]
                rows[MOST_CLASSES:] = [sum(others)]
            bars = axes.barh(-np.arange(len(rows)), rows, tick_label=names, color=_OTHER)
            axes.bar_label(bars, fmt="{:,.0f}", padding=4, fontsize=9)
            axes.set(xticks=[], xlim=(0, 1.2 * max(rows)))
            axes.spines["bottom"].set_visible(False)
        return inline_svg(figure, "The distribution of the target")


def effect_figure(analysis: AnalysisResult, effect: Effect) -> Markup:
    """The mean target, the share of the positive class of two, or that of each class."""
    places, positive = np.arange(len(effect.bins)), analysis.evaluation.positive
    classes = analysis._distribution.sort_index()["value"].tolist()
    with drawing(height=2.7) as figure:
        axes = figure.subplots()
        if analysis.task == "regression":
            shown, title = {0: ACCENT}, f"mean of {_target(analysis)}"
        elif len(classes) == 2:
            shown, title = {classes.index(positive): ACCENT}, f"share of “{_label(positive)}”"
        else:
            shown, title = dict(enumerate(COLOURS[: len(classes)])), "share of each class"
        line = {} if effect.ordered else _DASHES
        dots = []
        for k, colour in shown.items():
            axes.plot(places, effect.predicted[:, k], color=colour, **line)
            dots += axes.plot(places, effect.observed[:, k], "o", color=colour, ms=4.5, alpha=0.7)
        if len(shown) > 1:
            names = [_label(label, 10) for label in classes]
            figure.legend(dots, names, loc="outside right upper", handletextpad=0, borderpad=0)
        ticks = [_label(name, 14) for name in effect.bins]
        crowded = len(ticks) * (max(map(len, ticks)) + 1) > _TICK_LETTERS
        axes.set_xticks(
            places, ticks, rotation=35 if crowded else 0, ha="right" if crowded else "center"
        )
        axes.set(title=_label(effect.column, 36), ylabel=title)
        (plain_axis if analysis.task == "regression" else share_axis)(axes.yaxis)
        return inline_svg(figure, f"The main effect of {printable(effect.column)}")


def _target(analysis: AnalysisResult) -> str:
    return _label(analysis.target or "the target")


def _label(name: Any, most: int = 18) -> str:
    return printable(shortened(str(name), most))


def view_figure(view: Projection, colours: dict[Any, str], description: str) -> Markup:
    """The rows on a plane: pale, or strong and ringed where they are on the boundary."""
    with drawing() as figure:
        axes = figure.subplots()
        palette = np.array([colours.get(label, _OTHER) for label in view.classes.tolist()])
        size = float(np.interp(len(view.points), (100, 1000), (5.0, 3.3)))
        for marked, look in (
            (False, {"alpha": 0.3, "mew": 0}),
            (True, {"alpha": 0.9, "mew": 0.5, "mec": INK}),
        ):
            # Classes take turns, so that the last one drawn does not bury the others.
            for turn in np.array_split(np.flatnonzero(view.boundary == marked), 6):
                for colour in dict.fromkeys(palette[view.labels[turn]]):
                    points = view.points[turn[palette[view.labels[turn]] == colour]]
                    axes.plot(*points.T, "o", color=colour, ms=size, **look)
        for place, axis in enumerate((axes.xaxis, axes.yaxis)):
            axis.set_label_text(_axis_name(view, place), color=MUTED, fontsize=9)
            if place >= len(view.columns):
                axis.set_ticks([])
        return inline_svg(figure, description)


def class_colours(classes: list[Any], first: list[Any]) -> dict[Any, str]:
    """A colour for each class; where there are too many, for those of `first` that fit."""
    return dict(
        zip(
            classes if len(classes) <= len(COLOURS) else dict.fromkeys(first), COLOURS, strict=False
        )
    )


def _axis_name(view: Projection, place: int) -> str:
    if place < len(view.columns):
        return _label(view.columns[place], 36)
    if view.columns:
        return "spread out at random"
    if place < view.discriminants:
        return ("direction that best parts the classes", "next best direction")[place]
    return "greatest remaining spread"
