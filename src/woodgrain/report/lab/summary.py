"""The consistency lab in words, and on a terminal."""

import math
from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from woodgrain._base.words import counted
from woodgrain.registry import METHODS
from woodgrain.report.formats import count, number, percent
from woodgrain.report.terminal import table, words
from woodgrain.research.lab.curves import Consistency

CAUTION = "A simulation illustrates a theorem. It does not prove one."


def lab_summary(lab: Consistency) -> RenderableType:
    parts: list[RenderableType] = [
        words(f"{subject(lab)}: the Bayes error is {percent(lab.bayes_error)}", "bold"),
        words(f"{lab.description} {setting(lab)}".strip(), "dim"),
    ]
    for method in lab.methods:
        headings, rows = curve_table(lab, method)
        title = Text("  ").join([words(method, "bold"), words(about(method), "dim")])
        parts += ["", title, table(headings, rows, "r"), words(trend(lab, method))]
    return Group(*parts, "", words(CAUTION, "dim"))


def subject(lab: Consistency) -> str:
    return lab.distribution + (f" with {100 * lab.noise:g}% label noise" if lab.noise else "")


def about(method: str) -> str:
    """What a method does, if its label is a registered name with the default parameters."""
    return METHODS[method].summary if method in METHODS else ""


def has_noise(lab: Consistency) -> bool:
    """Whether the nearest-neighbour rule is known to end visibly above the Bayes error."""
    return lab.nearest_neighbour_error > lab.bayes_error + 1e-3


def setting(lab: Consistency) -> str:
    return (
        f"Each size has {counted(lab.repeats, 'training set')}, each tested on "
        f"{counted(lab.test_rows, 'point')}."
    )


def curve_table(lab: Consistency, method: str) -> tuple[list[str], list[list[str]]]:
    """The headings and the rows of one method's table."""
    curve = lab.curve(method)
    headings = ["rows", "error", "spread", "above Bayes", "cell diameter", "rows in cell"]
    shown = 6 if curve["diameter"].notna().any() else 4
    return headings[:shown], [_cells(lab, point)[:shown] for point in curve.itertuples()]


def _cells(lab: Consistency, point: Any) -> list[str]:
    if math.isnan(point.error):
        return [count(point.Index), "refused", "", "", "", ""]
    return [
        count(point.Index),
        percent(point.error),
        percent(None) if math.isnan(point.spread) else f"± {percent(point.spread)}",
        percent(point.error - lab.bayes_error),
        number(point.diameter),
        number(None) if math.isnan(point.cell_rows) else count(round(point.cell_rows)),
    ]


def trend(lab: Consistency, method: str) -> str:
    """Where the method's distance from the Bayes error starts and ends."""
    excess = lab.curve(method)["error"].dropna() - lab.bayes_error
    if excess.empty:
        return "It refused every size."
    ends = [f"{percent(excess[rows])} at {rows:,} rows" for rows in excess.index[[0, -1]].unique()]
    return f"Its excess over the Bayes error is {', and '.join(ends)}."
