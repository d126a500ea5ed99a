"""The last steps of any regressor: from what it fitted back to the user's target."""

import math
from dataclasses import dataclass

import numpy as np

from woodgrain._base.arrays import Floats
from woodgrain._base.stored import Fields, form, require
from woodgrain.data.graph import LARGEST_LOG, Clip, Exp, Exposed, Node, Weighted

_PILED_SHARE, _PILED_ROWS = 0.01, 5  # at its largest or least value, which may then be a limit
_FEWEST_PAST, _MARGIN = 3, 0.02  # rows that would pass a limit, by this share of the range
_ERROR_RANKS = (np.arange(200) + 0.5) / 200


@dataclass(frozen=True)
class Output:
    """Add `shift`, undo a logarithm, keep within the bounds, and multiply by the exposure."""

    shift: float = 0.0
    log1p: bool = False
    low: float = -math.inf
    high: float = math.inf
    exposure: int | None = None  # the position of its column, if the model reads one
    mean_exposure: float | None = None  # in training, if it had one

    def rates(self, fitted: Floats) -> Floats:
        """All but the exposure."""
        values = fitted + self.shift
        values = np.expm1(np.minimum(values, LARGEST_LOG)) if self.log1p else values
        return values.clip(self.low, self.high)

    def graph(self, node: Node) -> Node:
        if self.shift:
            node = Weighted((node,), np.ones(1), np.array([self.shift]))
        if self.log1p:
            node = Weighted((Exp(node),), np.ones(1), -np.ones(1))
        if math.isfinite(self.low) or math.isfinite(self.high):
            node = Clip(node, self.low, self.high)
        return (
            node if self.exposure is None else Exposed(node, self.exposure, self.mean_exposure or 1)
        )


def natural_bounds(y: Floats, predicted: Floats | None) -> tuple[float, float]:
    """What the target cannot pass. It keeps its sign, and held-out predictions may show more.

    The 1 of a share, the 100 of a percentage, and a value at which many rows pile up are limits
    only if ordinary errors would have taken several rows past them, and yet none went there.
    """
    least, most = float(y.min()), float(y.max())
    low, high = 0.0 if least >= 0 else -math.inf, 0.0 if most <= 0 else math.inf
    if predicted is None or (rows := ~np.isnan(predicted)).sum() < 2:
        return low, high
    errors, ordered = np.quantile((y - predicted)[rows], _ERROR_RANKS), np.sort(predicted[rows])
    margin, piled = _MARGIN * (most - least), max(_PILED_SHARE * len(y), _PILED_ROWS)
    tops = [top for top in (1.0, 100.0) if least >= 0 and most <= top]
    for top in [most] * int(np.count_nonzero(y == most) >= piled) + tops[:1]:
        if len(ordered) - ordered.searchsorted(top + margin - errors).mean() >= _FEWEST_PAST:
            high = min(high, top)
    below = ordered.searchsorted(least - margin - errors).mean()
    return least if np.count_nonzero(y == least) >= piled and below >= _FEWEST_PAST else low, high


@form.register
def _form(output: Output, file: Fields, columns: int) -> None:
    file.field("log1p", bool)
    low, high = (file.number(name) for name in ("low", "high"))
    exposure = file.field("exposure", int, optional=True)
    usual = file.field("mean_exposure", float, optional=True) or 1
    possible = math.isfinite(file.number("shift")) and low <= high and 0 < usual < math.inf
    require(possible and exposure in (None, *range(columns)), "its output is impossible")
