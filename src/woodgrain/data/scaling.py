"""What fills a column's missing values, and the offset and unit that put it on a common scale."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from woodgrain._base.arrays import Floats, down_columns
from woodgrain._base.errors import InputError, check_choice

SCALES = ("range", "standard", "none")


class Scaling(NamedTuple):
    """An entry for each column. A cell is scaled as (x − offset) / unit."""

    fill: Floats  # the median
    offset: Floats
    unit: Floats

    @classmethod
    def learn(
        cls, values: Floats, names: Sequence[str], scale: str, weights: Floats | None = None
    ) -> "Scaling":
        """Weights are positive, and count in medians and spreads."""
        check_choice("scale", scale, SCALES)
        fill = _medians(values, weights)
        offset, unit = np.zeros_like(fill), np.ones_like(fill)
        if scale != "none":
            offset = np.fmin(down_columns(np.fmin, values), fill)
            with np.errstate(over="ignore"):
                unit = np.fmax(down_columns(np.fmax, values), fill) - offset
            if np.isinf(unit).any():
                name = names[int(unit.argmax())]
                raise InputError(f"The range of column {name!r} overflows. Use smaller units.")
            unit[unit == 0] = 1
        if scale == "standard" and len(fill):
            # Squares are taken on the 0..1 scale, where they cannot overflow or vanish.
            ranged = (np.where(np.isnan(values), fill, values) - offset) / unit
            mean = np.average(ranged, axis=0, weights=weights)
            spread = np.sqrt(np.average((ranged - mean) ** 2, axis=0, weights=weights))
            offset, unit = offset + mean * unit, np.where(spread > 0, spread, 1) * unit
        return cls(fill, offset, unit)


def _medians(values: Floats, weights: Floats | None) -> Floats:
    """Each column's median over its filled cells, or 0 if it has none."""
    every = np.arange(values.shape[1])
    missing = np.isnan(values)
    filled = len(values) - (missing.sum(axis=0) if missing.any() else np.zeros_like(every))
    if weights is None:
        ordered = np.sort(values, axis=0)
        low, high = np.maximum(filled - 1, 0) // 2, filled // 2
    else:
        order = np.argsort(values, axis=0)
        ordered = np.take_along_axis(values, order, axis=0)
        mass = np.cumsum(np.where(np.isnan(ordered), 0, weights[order]), axis=0)
        low, high = (mass >= mass[-1] / 2).argmax(axis=0), (mass > mass[-1] / 2).argmax(axis=0)
    return np.where(filled, ordered[low, every] / 2 + ordered[high, every] / 2, 0)
