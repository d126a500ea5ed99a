"""The last steps of any regressor: from what it fitted back to the user's target."""

import math
from dataclasses import dataclass

import numpy as np

from woodgrain._base.arrays import Floats
from woodgrain._base.stored import Fields, form, require
from woodgrain.data.graph import LARGEST_LOG, Clip, Exp, Exposed, Node, Weighted

_PILED_SHARE, _PILED_ROWS = 0.01, 5  # at its largest or least value, which is then a limit


@dataclass(frozen=True)
class Output:
    """Add `shift`, undo a logarithm, keep within the bounds, and multiply by the exposure."""

    shift: float = 0.0
    log1p: bool = False
    low: float = -math.inf
    high: float = math.inf
    exposure: int | None = None  # the position of its column, if the model reads one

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
        return node if self.exposure is None else Exposed(node, self.exposure)


def natural_bounds(y: Floats, may_grow: bool) -> tuple[float, float]:
    """What the target cannot pass: 0, the 1 of a share, the 100 of a percentage, or a limit at
    which many rows pile up. One that `may_grow`, with time or exposure, only keeps its sign.
    """
    least, most = float(y.min()), float(y.max())
    low, high = 0.0 if least >= 0 else -math.inf, 0.0 if most <= 0 else math.inf
    if may_grow:
        return low, high
    if least >= 0 and (0.5 < most <= 1 or 90 < most <= 100):
        high = 1.0 if most <= 1 else 100.0
    piled = max(_PILED_SHARE * len(y), _PILED_ROWS)
    return (
        least if np.count_nonzero(y == least) >= piled else low,
        most if np.count_nonzero(y == most) >= piled else high,
    )


@form.register
def _form(output: Output, file: Fields, columns: int) -> None:
    file.field("log1p", bool)
    low, high = (file.number(name) for name in ("low", "high"))
    exposure = file.field("exposure", int, optional=True)
    possible = math.isfinite(file.number("shift")) and low <= high
    require(possible and exposure in (None, *range(columns)), "its output is impossible")
