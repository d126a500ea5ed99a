"""Where each part of the budget lies, and what could be done about it, by its gain."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Bools, Floats, Ints
from woodgrain.diagnosis.budget import TIMES, Outlook
from woodgrain.diagnosis.leaderboard import Leaderboard
from woodgrain.diagnosis.learning_curve import LearningCurve
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.scores import SCORES, Score
from woodgrain.evaluation.segments import find_segments, predicted_sizes

_MOST_SEGMENTS = 2  # of each part
_LEAST_RATIO = 1.5  # of a segment's mean loss to that of the other rows
_COLLECTED = 4  # times the table's rows, in the step of collecting more


class Step(NamedTuple):
    step: str  # "rows", "columns", "labels" or "simpler"
    gain: float
    rows: int
    subject: str | None = None  # the segment's rule, or the simpler method


def budget_segments(curve: LearningCurve) -> pd.DataFrame:
    """``part, rule, row_share, share, gain``: the segments that hold far more than their share.

    `gain` is how far the light forest's loss would fall if they were like the other rows.
    """
    held, problem, found = curve.points[-1], curve.experiment.problem, []
    columns, structure = problem.columns.take(held.rows), problem.structure.take(held.rows)
    # A ranking of the other rows alone is another problem, with other shares of the classes.
    score = SCORES["brier"] if (own := curve.experiment.score).needs_proba and own.is_share else own
    for part, errors in zip(("rows", "overlap"), curve.error_parts, strict=True):
        losses: Floats = np.maximum(errors, 0)
        segments = find_segments(
            columns, losses, structure.groups, held.weights, predicted_sizes(held), _MOST_SEGMENTS
        )
        for rule, covered, inside, outside, _ in segments:
            if inside < _LEAST_RATIO * outside:
                continue
            rows = float(np.average(covered, weights=held.weights))
            share = rows * inside / (rows * inside + (1 - rows) * outside)
            found.append((part, rule, rows, share, _share_gained(score, held, covered)))
    return pd.DataFrame(found, columns=["part", "rule", "row_share", "share", "gain"])


def next_steps(
    board: Leaderboard,
    outlook: Outlook,
    segments: pd.DataFrame,
    suspects: Ints,
) -> pd.DataFrame:
    """``step, gain, rows, subject``, largest gain first. `suspects` are places in `board.best`."""
    loss, given, best = outlook.loss.value, outlook.given, board.best

    def gains() -> Iterator[Step]:
        if outlook.fall is not None:
            gain = outlook.gain(_COLLECTED * given).value - outlook.gain(given).value
            yield Step("rows", gain, (_COLLECTED - 1) * given)
            yield Step("all rows", outlook.gain(given).value, given)
        for one in segments[segments["part"] == "overlap"].sort_values("gain")[-1:].itertuples():
            gain = min(one.gain * loss, outlook.at(TIMES[-1] * given).value)  # the whole overlap
            yield Step("columns", gain, round(one.row_share * given), one.rule)
        doubted = np.isin(np.arange(len(best)), suspects)
        yield Step("labels", _share_gained(outlook.score, best, doubted) * loss, len(suspects))

    steps = sorted((one for one in gains() if one.gain > 0), key=lambda one: -one.gain)
    steps += [Step("simpler", 0.0, given, board.simpler)] if board.simpler else []
    return pd.DataFrame(steps, columns=Step._fields)


def _share_gained(score: Score, held: HeldOut, rows: Bools) -> float:
    """The share of the loss that would go if these rows were predicted as well as the rest."""
    if rows.all() or not rows.any() or not (whole := score.loss(score(held))) > 0:
        return 0.0
    return float(np.fmax(1 - score.loss(score(held.take(~rows))) / whole, 0))
