"""A study's figures: the paper's six, and where each method wins.

A page gets each panel apart, so that they wrap on a phone. A file holds a whole figure.
"""

import math
from collections.abc import Callable
from functools import partial
from string import ascii_lowercase
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.lines import Line2D

from woodgrain._base.text import printable
from woodgrain.report.figures import ACCENT, COLOURS, INK, MUTED, drawing, exported, inline_svg
from woodgrain.report.formats import shortened
from woodgrain.report.study.panels import (
    Marks,
    Panel,
    draw_groups,
    drawable,
    frame_axes,
    group_look,
)
from woodgrain.research.study.claims import NoiseSample
from woodgrain.research.study.findings import Study
from woodgrain.research.study.groups import grouped
from woodgrain.research.study.wins import compared, lead

GROUP_NAMES = {1: "neither forest differs", 2: "the forests tie", 3: "bagging", 4: "subspace"}

_TREE, _BAGGING, _SUBSPACE = "error_tree", "improvement_bagging", "improvement_subspace"
_DENSITY = "points_per_dimension"
PAPER_FIGURES = {
    2: [Panel(_BAGGING, _SUBSPACE), Panel(_TREE, _BAGGING), Panel(_TREE, _SUBSPACE)],
    3: [
        Panel("boundary", _TREE),
        Panel("boundary", _TREE, "xy"),
        Panel("boundary", _DENSITY, "x"),
    ],
    4: [
        Panel("boundary", "fisher"),
        Panel("boundary", "fisher", "xy"),
        Panel("fisher", _DENSITY, "x"),
    ],
    5: [Panel(x, y) for x in ("adherence", _DENSITY) for y in (_TREE, _BAGGING, _SUBSPACE)],
    6: [
        *(Panel("adherence", y) for y in ("fisher", _DENSITY, "boundary")),
        Panel("fisher", _TREE),
        *(Panel("nn_ratio", y) for y in ("fisher", "adherence", "boundary", _DENSITY, _TREE)),
        Panel("linear_nonlinearity", _TREE),
        *(Panel("nn_nonlinearity", y) for y in (_TREE, "linear_nonlinearity")),
    ],
}
_TELLING = [PAPER_FIGURES[3][1], PAPER_FIGURES[6][6], PAPER_FIGURES[4][1]]
_TELLING += [Panel("boundary", _DENSITY, "xy")]  # a user's table may be far denser than any here
_NAMES = ("wins", *(f"figure-{number}" for number in (1, *PAPER_FIGURES)))

# Fixed margins, in inches. Working them out would double the time that a report takes.
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _BELOW, _ABOVE = 4.2, 3.3, 0.78, 0.18, 0.52, 0.28
_LEGEND = 0.35


class Plot(NamedTuple):
    letter: str
    caption: str
    draw: Callable[[Any], None]


def plots(study: Study) -> dict[str, list[Plot]]:
    """The panels of each figure that the study has the columns for."""
    found = {
        "wins": list(map(partial(_win_plot, study), ascii_lowercase, study.regions.itertuples())),
        "figure-1": list(map(_noise_plot, ascii_lowercase, study._noise)),
    }
    if study.groups is not None:
        problems = grouped(study.problems)
        for number, panels in PAPER_FIGURES.items():
            found[f"figure-{number}"] = [
                _group_plot(letter, problems, panel)
                for letter, panel in zip(ascii_lowercase, panels, strict=False)
                if panel.x in problems and panel.y in problems
            ]
    return {name: panels for name, panels in found.items() if panels}


def inline(plot: Plot, description: str) -> Markup:
    with drawing(_WIDTH, _HEIGHT) as figure:
        plot.draw(*_grid(figure, 1))
        return inline_svg(figure, description)


def figure_files(study: Study) -> dict[str, bytes | None]:
    """The content of each figure's SVG and PDF file, or None if the study lacks that figure."""
    found = plots(study)
    files: dict[str, bytes | None] = {}
    for name in _NAMES:
        legend = name not in ("wins", "figure-1")
        drawn = whole_figure(found[name], ("svg", "pdf"), legend) if name in found else {}
        files |= {f"{name}.{kind}": drawn.get(kind) for kind in ("svg", "pdf")}
    return files


def whole_figure(panels: list[Plot], kinds: tuple[str, ...], legend: bool) -> dict[str, bytes]:
    columns = min(len(panels), 3)
    height = math.ceil(len(panels) / columns) * _HEIGHT + _LEGEND * legend
    with drawing(columns * _WIDTH, height) as figure:
        for axes, plot in zip(_grid(figure, len(panels)), panels, strict=True):
            plot.draw(axes)
            axes.set_title(f"({plot.letter}) {axes.get_title('left')}")
        if legend:
            handles = [Line2D([], [], **group_look(group)) for group in GROUP_NAMES]
            labels = [f"{group}: {name}" for group, name in GROUP_NAMES.items()]
            figure.legend(handles, labels, loc="lower center", ncols=2 if columns == 1 else 4)
        # A file is seen on any background, so it brings its own.
        figure.add_artist(figure.patch.__class__((0, 0), 1, 1, color="white", zorder=-1))
        return {kind: exported(figure, kind) for kind in kinds}


def atlas_panels(problems: pd.DataFrame, marks: Marks) -> list[tuple[Markup, str]]:
    """The paper's most telling plots, each with its caption, and with `marks` as stars."""
    drawn = []
    for panel in _TELLING:
        plot = Plot(
            "", panel.caption, partial(draw_groups, problems=problems, panel=panel, marks=marks)
        )
        drawn.append((inline(plot, f"{panel.caption}, among known problems"), panel.caption))
    return drawn


def _grid(figure: Any, count: int) -> list[Any]:
    """Axes three abreast, from the top."""
    figure.set_layout_engine("none")
    width, height = figure.get_size_inches()
    size = ((_WIDTH - _LEFT - _RIGHT) / width, (_HEIGHT - _BELOW - _ABOVE) / height)
    corners = [
        ((i % 3 * _WIDTH + _LEFT) / width, 1 - ((i // 3 + 1) * _HEIGHT - _BELOW) / height)
        for i in range(count)
    ]
    return [figure.add_axes((*corner, *size)) for corner in corners]


def _group_plot(letter: str, problems: pd.DataFrame, panel: Panel) -> Plot:
    hidden = len(problems) - len(drawable(problems, panel))
    caption = panel.caption + ", on logarithmic axes" * (panel.log == "xy")
    caption += f" ({hidden:,} with no place on these axes)" if hidden else ""
    return Plot(letter, caption, partial(draw_groups, problems=problems, panel=panel))


def _noise_plot(letter: str, sample: NoiseSample) -> Plot:
    caption = f"{len(sample.points)} points need a tree of {sample.leaves} leaves"

    def draw(axes: Any) -> None:
        steps = np.linspace(0, 1, len(sample.regions))
        axes.contourf(steps, steps, sample.regions, [-1, 0.5, 2], colors=COLOURS[:2], alpha=0.16)
        for label, marker in enumerate("os"):
            points = sample.points[sample.labels == label]
            axes.plot(*points.T, marker, color=COLOURS[label], ms=4, mew=0, clip_on=False)
        axes.set(xticks=[], yticks=[], title=caption)
        axes.spines[:].set_visible(True)

    return Plot(letter, "", draw)


def _win_plot(study: Study, letter: str, region: Any) -> Plot:
    labels = study.settings["methods"]
    found = compared(study.problems, labels)
    values = found[region.measure]
    skewed = values.min() > 0 and values.max() > 300 * values.min()
    panel = Panel(region.measure, "lead", "x" * bool(skewed))
    shown = drawable(found.assign(lead=lead(found, region.method, labels)), panel)

    def draw(axes: Any) -> None:
        wins = shown["winner"] == region.method
        for part, look in (
            (shown[~wins], {"mfc": "none", "mec": MUTED}),
            (shown[wins], {"mew": 0}),
        ):
            axes.plot(part[panel.x], part["lead"], "o", color=ACCENT, ms=4, alpha=0.65, **look)
        axes.axvline(region.threshold, color=INK, lw=0.8, ls="--")
        axes.set_title(printable(shortened(region.method, 32)))
        frame_axes(axes, panel)

    return Plot(letter, "", draw)
