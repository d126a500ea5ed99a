"""The weighted sums of columns that a booster's trees cut on, for a large batch of rows."""

import math

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._kernels.jit import entry


@entry
def weighted_sums(
    cells: Floats,
    sources: Array,
    weights: Floats,
    fills: Floats,
    places: Array,
    totals: Floats,
    out: Floats,
) -> None:
    """Write each sum to its place in the rows of `out`, or NaN if it is not finite.

    `cells` is columns × rows. The next three are sums × terms, and terms are added from left to
    right. As many rows are taken at a time as the scratch `totals` holds.
    """
    for first in range(0, len(out), len(totals)):
        rows = out[first : first + len(totals)]
        for s in range(len(places)):
            for i in range(len(rows)):
                totals[i] = -0.0  # which, unlike 0.0, leaves any first term as it is
            for t in range(sources.shape[1]):
                column, weight, fill = cells[sources[s, t], first:], weights[s, t], fills[s, t]
                for i in range(len(rows) if weight else 0):
                    totals[i] += weight * (fill if math.isnan(column[i]) else column[i])
            place = np.uint64(places[s])
            for i in range(len(rows)):
                rows[i, place] = totals[i] if math.isfinite(totals[i]) else np.nan
