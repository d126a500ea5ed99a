"""Which columns get a missing indicator, beside the median that fills them.

An indicator for every column would be noise wherever values are missing at random, and on a small
table that can double a forest's loss. So a column gets one if there is a sign that it matters.
"""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from woodgrain._base.arrays import Array, Bools, Floats
from woodgrain.data.columns import Columns
from woodgrain.data.encoder import Encoder
from woodgrain.data.steps import Missing, Number

_ENOUGH_ROWS = 200  # with so many missing, a model can itself tell whether that matters, and where
_LEVEL = 0.02


def with_indicators(encoder: Encoder, columns: Columns, y: Array, classes: bool) -> Encoder:
    """`y` has the target of each of these training rows: a class's position, or a number."""
    if encoder.keeps_missing or not columns.marks_missing:
        return encoder
    absent = np.isnan(columns.values).sum(axis=0)
    partly = (absent > 0) & (absent < len(columns))
    numbers = [step for step in encoder.steps if isinstance(step, Number) and partly[step.source]]
    if not numbers:
        return encoder
    target = y if classes else pd.Series(y).rank().to_numpy()
    steps = [
        Missing(step.source)
        for step in numbers
        if _matters(columns.values[:, step.source], step.fill, target, classes)
    ]
    return encoder.with_steps(steps) if steps else encoder


def _matters(cells: Floats, fill: float, target: Array, classes: bool) -> bool:
    """Whether the missing rows differ from the others, or from the many that equal the fill.

    A column that is "1 or blank" has nothing else to tell.
    """
    absent = np.isnan(cells)
    if absent.sum() >= _ENOUGH_ROWS or (cells[~absent] == fill).all():
        return True
    if _p_value(absent, target, classes) < _LEVEL:
        return True
    alike = absent | (cells == fill)
    hidden = alike.sum() > 2 * absent.sum()
    return bool(hidden and _p_value(absent[alike], target[alike], classes) < _LEVEL)


def _p_value(absent: Bools, target: Array, classes: bool) -> float:
    """Of no association: by Pearson's chi-squared test, or for ranks by their correlation."""
    share = absent.mean()
    if classes:
        totals, found = np.bincount(target), np.bincount(target, absent)
        squares = (found - share * totals)[totals > 0] ** 2 / totals[totals > 0]
        statistic, freedom = squares.sum(), len(squares) - 1
    else:
        excess = (target - target.mean())[absent].sum()
        statistic, freedom = excess**2 / max(len(target) * target.var(), 1e-9), 1
    return float(chdtrc(max(freedom, 1), statistic / (share * (1 - share))))
