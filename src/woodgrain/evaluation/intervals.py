"""How far a score could lie from its value on endless new rows."""

import math

import numpy as np
from scipy.special import stdtrit

from woodgrain._base.arrays import Floats, Ints
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.scores import Score

COVERAGE = 0.9
NORMAL_MARGIN = 1.645  # standard errors on each side of such an interval
# The folds' models share their rows, so their losses are correlated, and vary so much more.
CROSS_VALIDATED = 1.15
# They also have fewer rows than the final model. At 500 rows its loss may be lower by this share,
# times the share of a constant's loss that they removed. That falls as a power of the rows.
_PESSIMISM, _FADING = 0.2, 1 / 3


def margin(influence: Floats, clusters: Ints | None = None) -> float:
    """Half the interval's width. Rows of one cluster may err together, and then count as few."""
    found = NORMAL_MARGIN * math.sqrt(influence @ influence)
    if clusters is None or (count := len(np.unique(clusters))) < 2:
        return found
    sums = np.bincount(clusters, influence)
    t = float(stdtrit(count - 1, (1 + COVERAGE) / 2))
    return max(found, t * math.sqrt(sums @ sums * count / (count - 1)))


def interval(score: Score, held: HeldOut, clusters: Ints | None = None) -> tuple[float, float]:
    """The 90% interval. `clusters` has a number for each row of the problem.

    It is Wilson's for a share, and even on the log scale for any other distance from perfect.
    After cross-validation it is for the model that learns from all the rows, and so is wider.
    """
    value, influence = score.estimate(held)
    if not math.isfinite(value) or (
        len(held) == 1 and not score.is_share
    ):  # one loss shows no spread
        return math.nan, math.nan
    own = None if clusters is None else clusters[held.rows]
    loss, half = max(score.loss(value), 0.0), margin(influence, own)
    half *= CROSS_VALIDATED if held.cross_validated else 1
    if score.is_share:
        spread = loss * (1 - loss)
        known = half > 1e-12 and spread > 1e-12
        if known and score.needs_proba:
            # A few rows of a rare class may all rank well by luck. Allow for one that does not.
            counts = np.bincount(held.y)
            rarest = counts[counts > 0].min() * (
                1 if held.classes == 2 else np.count_nonzero(counts)
            )
            half = math.hypot(half, NORMAL_MARGIN / (2 * rarest))
        ends = _wilson(
            loss, half**2 / spread if known else NORMAL_MARGIN**2 / _units(score, held, own)
        )
    else:
        factor = math.exp(min(half / loss, 50)) if loss else 1.0
        ends = loss / factor, loss * factor
    if held.cross_validated and (constant := score.loss(score.baseline(held))) > loss:
        pessimism = _PESSIMISM * (1 - loss / constant) * (500 / max(len(held), 50)) ** _FADING
        ends = ends[0] * (1 - pessimism), ends[1]
    low, high = sorted(map(score.loss, ends))
    return min(low, value), max(high, value)


def effective_rows(wrong: Floats, groups: Ints | None) -> float:
    """How many unrelated rows would pin the error down as well as these do.

    Rows of one group tend to be right or wrong together, and then count as few.
    """
    if groups is None:
        return len(wrong)
    count, misses = len(np.unique(groups)), wrong - wrong.mean()
    together = (np.bincount(groups, misses) ** 2).sum() * count / max(count - 1, 1)
    if not misses.any():
        return count
    return float(np.clip(len(wrong) * (misses**2).sum() / max(together, 1e-12), count, len(wrong)))


def _wilson(share: float, width: float) -> tuple[float, float]:
    """`width` is z² / n."""
    centre, half = share + width / 2, math.sqrt(width * share * (1 - share) + width**2 / 4)
    return max((centre - half) / (1 + width), 0.0), min((centre + half) / (1 + width), 1.0)


def _units(score: Score, held: HeldOut, clusters: Ints | None) -> int:
    """What a score with no variance rests on. Only the error can rest on the larger classes."""
    counts = np.bincount(held.y)
    rows = (
        len(held) if score.name == "error" else counts[counts > 0].min() * np.count_nonzero(counts)
    )
    return int(rows if clusters is None else min(rows, len(np.unique(clusters))))
