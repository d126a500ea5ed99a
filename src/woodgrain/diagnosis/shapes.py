"""What the page draws of the target: its distribution, its confusions, and the main effects."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain.data.columns import Columns
from woodgrain.data.problem import Problem
from woodgrain.evaluation.held_out import HeldOut

MOST_CLASSES = 8  # that are drawn apart
_BARS, _TAIL = 24, 0.005  # of a histogram, whose last bar at each end takes in that share of rows
_MOST_EFFECTS, _BINS = 4, 8


class Effect(NamedTuple):
    """The target's mean in bins of one column: bins × 1, or the classes' shares, bins × classes."""

    column: str
    bins: list[str]
    ordered: bool
    observed: Floats
    predicted: Floats


def distribution(problem: Problem) -> pd.DataFrame:
    """``value, rows``: for each class, commonest first, or for the middle of each bar."""
    if (y := problem.values) is None:
        frame = pd.DataFrame({"value": problem.classes, "rows": problem.given_counts})
        return frame.sort_values("rows", ascending=False, kind="stable")
    values, rows = np.unique(y, return_counts=True)
    if len(values) > _BARS:
        low, high = np.quantile(y, [_TAIL, 1 - _TAIL])
        bars = (np.clip(y, low, high) - low) / (high - low or 1) * (_BARS - 1)
        values = np.linspace(low, high, _BARS)
        rows = np.bincount(bars.round().astype(np.int64), minlength=_BARS)
    return pd.DataFrame({"value": values, "rows": rows})


def confusion(held: HeldOut, classes: Array) -> pd.DataFrame | None:
    """The share of each true class's rows that got each answer, unless the classes are many."""
    if not 0 < held.classes <= MOST_CLASSES:
        return None
    cells = np.bincount(held.y * held.classes + held.predicted, held.weights, held.classes**2)
    frame = pd.DataFrame(cells.reshape(held.classes, -1), classes, classes)
    return frame.div(frame.sum(axis=1), axis=0).dropna()


def main_effects(problem: Problem, held: HeldOut, importances: pd.DataFrame) -> tuple[Effect, ...]:
    """Of the columns that clearly matter most, on held-out rows. Free text has no bins."""
    if held.classes > MOST_CLASSES:
        return ()
    columns, found = problem.columns.take(held.rows), []
    exposure = np.ones(len(held)) if held.exposure is None else held.exposure
    truth = np.eye(held.classes)[held.y] if held.classes else held.y
    places = map(columns.names.index, importances["column"][importances["low"] > 0])
    for j in [j for j in places if not columns.kinds[j].worded][:_MOST_EFFECTS]:
        bins, names = _binned(columns, j)
        members = (bins == np.arange(len(names))[:, None]) * held.weights
        observed, predicted = (
            members @ own.reshape(len(held), -1) / (members @ exposure)[:, None]
            for own in (truth, held.output)
        )
        if len(names) > 1:
            ordered = columns.levels[j] is None
            found.append(Effect(columns.names[j], names, ordered, observed, predicted))
    return tuple(found)


def _binned(columns: Columns, j: int) -> tuple[Ints, list[str]]:
    """Each row's bin, or −1, and their names: the commonest levels, or the medians of quantiles."""
    cells = pd.Series(columns.values[:, j])
    if (levels := columns.levels[j]) is not None:
        common = cells.value_counts().index[:_BINS]
        return common.get_indexer(cells), [str(levels[int(code)]) for code in common]
    few = cells.nunique() <= _BINS
    keys = cells if few else (cells.rank(method="min") - 1) * _BINS // cells.count()
    middles = cells.groupby(keys).quantile(0.5, interpolation="lower")
    kind, zone = columns.kinds[j], columns.zones.get(j)
    short = [float(f"{value:.4g}") if kind.plain else value for value in middles]
    return middles.index.get_indexer(keys), [kind.text(value, zone) for value in short]
