"""Cuts at round numbers, which lie just above them: see `ALLOWANCE`."""

import numpy as np

from woodgrain._base.arrays import Floats
from woodgrain._kernels.trees.structures import ALLOWANCE

_DIGITS = 12


def with_allowance(thresholds: Floats) -> Floats:
    """Those that are round but for a few bits are moved. Longer numbers may be exact codes."""
    sizes = np.abs(thresholds)
    with np.errstate(all="ignore"):
        steps = 10.0 ** (_DIGITS - 1 - np.floor(np.log10(sizes)))
        rounded = np.round(thresholds * steps) / steps
        is_round = (steps >= 1) & (np.abs(rounded - thresholds) <= ALLOWANCE / 8 * sizes)
        return np.where(is_round, rounded + ALLOWANCE * np.abs(rounded), thresholds)


def without_allowance(threshold: float) -> float:
    rounded = 0.0 if threshold == ALLOWANCE else float(f"{threshold:.{_DIGITS + 1}g}")
    return rounded if rounded + ALLOWANCE * (abs(rounded) or 1) == threshold else threshold
