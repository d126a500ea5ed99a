"""The top of a tree, drawn as boxes."""

import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from matplotlib.colors import to_rgb
from matplotlib.figure import Figure

from woodgrain._base.errors import InputError, check_choice, check_count, check_number
from woodgrain._base.files import replacing
from woodgrain._base.text import printable
from woodgrain.report.figures import COLOURS, MUTED, drawing
from woodgrain.tree.base import TreeModel
from woodgrain.tree.outline import Outline

_MOST_DEPTH = 6
_LETTERS, _LINES = 30, 5  # in a box
_COLUMN, _ROW = 2.7, 0.62  # inches


@dataclass(frozen=True)
class _Box:
    node: int
    depth: int
    height: float


def plot_tree(model: Any, tree: int = 0, *, max_depth: int = 3, digits: int = 3) -> Figure:
    """Draw the first `max_depth` levels of a tree, or of one tree of a forest.

    Returns a Matplotlib figure. Long sums are cut short; `model.to_text()` has them whole.
    """
    if not isinstance(model, TreeModel):
        raise InputError(f"Only woodgrain's trees can be drawn, not {type(model).__name__}.")
    check_number("max_depth", check_count("max_depth", max_depth), 1, _MOST_DEPTH)
    outline = model._outline(tree, digits)
    boxes: list[_Box] = []
    ends: list[int] = []
    branches: list[tuple[_Box, _Box, str]] = []

    def place(node: int, depth: int) -> _Box:
        if outline.is_leaf(node) or depth == max_depth:
            box = _Box(node, depth, len(ends))
            ends.append(node)
        else:
            yes, no = (place(child, depth + 1) for child in outline.question(node)[1:])
            box = _Box(node, depth, (yes.height + no.height) / 2)
            branches.extend([(box, yes, "yes"), (box, no, "no")])
        boxes.append(box)
        return box

    place(0, 0)
    levels = max(box.depth for box in boxes) + 1
    with drawing(levels * _COLUMN, (len(ends) + 0.6) * _ROW) as figure:
        figure.set_layout_engine("none")
        axes = figure.add_axes((0, 0, 1, 1), xlim=(-0.5, levels - 0.5))
        axes.set(ylim=(len(ends) - 0.2, -0.8))
        axes.set_axis_off()
        for parent, child, word in branches:
            bend = parent.depth + 0.44
            xs = [parent.depth, bend, bend, child.depth]
            axes.plot(xs, [parent.height] * 2 + [child.height] * 2, color=MUTED, linewidth=0.7)
            axes.text(bend + 0.01, child.height - 0.04, word, color=MUTED, fontsize=8, va="bottom")
        for box in boxes:
            _draw_box(axes, outline, box, is_end=box.node in ends)
        return figure


def _draw_box(axes: Any, outline: Outline, box: _Box, is_end: bool) -> None:
    colour: Any = "white"
    if is_end:
        text = ("" if outline.is_leaf(box.node) else "leaning to ") + outline.answer(box.node)
        tint = to_rgb(COLOURS[outline.likeliest(box.node) % len(COLOURS)])
        colour = [0.75 + 0.25 * part for part in tint]
    else:
        text = outline.question(box.node)[0]
    # A long sum loses its middle, and keeps its threshold.
    head, sign, bound = printable(text).rpartition(" <= ")
    lines = textwrap.wrap(
        head or bound, _LETTERS, max_lines=3 if is_end else _LINES - 1, placeholder=" …"
    )
    if sign:
        lines[-1:] = textwrap.wrap(f"{lines[-1]} ≤\u00a0{bound}", _LETTERS)
    frame = {
        "boxstyle": "round,pad=0.35",
        "facecolor": colour,
        "edgecolor": MUTED,
        "linewidth": 0.6,
    }
    axes.text(
        box.depth, box.height, "\n".join(lines), ha="center", va="center", fontsize=8, bbox=frame
    )


def picture_format(path: Path) -> str:
    kind = path.suffix.lower().removeprefix(".")
    check_choice("kind of picture", kind, ("svg", "pdf", "png"))
    return kind


def write_tree_plot(
    model: Any, path: Path, tree: int, max_depth: int | None, digits: int | None
) -> None:
    kind, depth = picture_format(path), min(max_depth or 3, _MOST_DEPTH)
    with drawing(), replacing(path) as stream:  # saving reads Matplotlib's settings too
        figure = plot_tree(model, tree, max_depth=depth, digits=digits or 3)
        figure.savefig(stream, format=kind, dpi=150, transparent=False)
