"""The error budget: Ho's three sources of difficulty, as parts of the linear model's loss.

A loss here is the headline score's distance from perfect. The best model's gain over the linear one
is measured. What more rows would gain is forecast, and the overlap is what they would leave.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from woodgrain.diagnosis.experiment import Experiment
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.intervals import CROSS_VALIDATED, margin
from woodgrain.evaluation.scores import Score

Cause = Literal["overlap", "noise", "boundary", "rows"]

PARTS = ("boundary", "rows", "overlap")
TIMES = (1, 2, 4, 8, 16)  # the table's rows, in the outlook. The budget reaches the last
_FADING = 0.8  # each doubling of the rows gains this share of what the last one did
_ENDLESS = 1.75  # times the fall that is forecast at best, which endless rows may reach


class Band(NamedTuple):
    """An estimate, and the ends of its 90% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Outlook:
    """The best model's loss, and how it would fall with more rows."""

    score: Score
    loss: Band
    fall: Band | None  # of its logarithm, with sixteen times the rows; None if unknown
    rows: int  # that the models had
    given: int  # in the table

    def at(self, rows: int) -> Band:
        """The luck of the score and the doubt of the forecast are independent."""
        if self.fall is None:
            return self.loss if rows <= self.given else Band(math.nan, math.nan, math.nan)
        loss, low, high = self.loss
        usual, least, most = self._kept(rows)
        below = math.hypot((loss - low) * most, loss * (usual - most))
        above = math.hypot((high - loss) * usual, loss * (least - usual))
        left = loss * usual
        return Band(left, max(left - below, low * most), min(left + above, high))

    def gain(self, rows: int) -> Band:
        """How far the loss would fall with so many rows."""
        loss, low, high = self.loss
        usual, least, most = (1 - kept for kept in self._kept(rows))
        below = math.hypot((loss - low) * usual, loss * (usual - least))
        above = math.hypot((high - loss) * usual, loss * (most - usual))
        return Band(loss * usual, max(loss * usual - below, 0), min(loss * usual + above, high))

    def to_frame(self) -> pd.DataFrame:
        points = []
        for rows in (self.given * times for times in TIMES):
            value, *ends = map(self.score.loss, self.at(rows))
            points.append((rows, value, *sorted(ends)))
        return pd.DataFrame(points, columns=["rows", "score", "low", "high"])

    def ceiling(self, forced: float = 0.0) -> tuple[float, float] | None:
        """Bounds on the best score of any model on endless rows, if no loss is below `forced`."""
        if self.fall is None:
            return None
        most = self.loss.high  # the model at hand may be the best already
        least = self.loss.low * self._kept(self.given * TIMES[-1])[2] ** _ENDLESS
        low, high = sorted(map(self.score.loss, (min(max(least, forced), most), most)))
        return low, high

    def _kept(self, rows: int) -> list[float]:
        """The share of the loss that would be left: as forecast, at worst and at best."""
        assert self.fall is not None
        if rows <= self.rows:
            return [1.0, 1.0, 1.0]
        faded, whole = (1 - _FADING ** math.log2(times) for times in (rows / self.rows, TIMES[-1]))
        return [math.exp(-fall * faded / whole) for fall in self.fall]


def excess(experiment: Experiment, other: HeldOut, best: HeldOut) -> Band:
    """Another model's loss less the best one's, on the rows that both were tested on."""
    score = experiment.score
    other = other.at(best.rows)
    worse, better = score.estimate(other), score.estimate(best.at(other.rows))
    found = score.loss(worse.value) - score.loss(better.value)
    clusters = experiment.clusters_of(other.rows)
    half = CROSS_VALIDATED * margin(worse.influence - better.influence, clusters)
    return Band(found, found - half, max(found, 0) + half)  # the other may lead by luck


def error_budget(outlook: Outlook, linear: Band) -> pd.DataFrame | None:
    """``loss, share, low, high`` of each part. `linear` is the linear model's `excess`."""
    if outlook.fall is None or not np.isfinite([*linear, *outlook.loss]).all():
        return None
    rows, whole = outlook.given * TIMES[-1], max(outlook.loss.value + linear.value, 0.0)
    frame = pd.DataFrame(
        np.maximum([linear, outlook.gain(rows), outlook.at(rows)], 0),
        index=pd.Index(PARTS, name="part"),
        columns=["loss", "low", "high"],
    )
    # A linear model that is ahead of the best by luck has some of the rows' gain already.
    overlap, boundary = min(frame["loss"]["overlap"], whole), frame["loss"]["boundary"]
    frame["loss"] = [boundary, max(whole - boundary - overlap, 0.0), overlap]
    frame["low"], frame["high"] = frame.min(axis=1), frame.max(axis=1)
    frame.insert(1, "share", frame["loss"] / (whole or 1))
    return frame


def largest_part(budget: pd.DataFrame | None, task: str) -> Cause | None:
    if budget is None or not budget["loss"].any():
        return None
    part = budget["loss"].idxmax()
    return "noise" if part == "overlap" and task == "regression" else part
