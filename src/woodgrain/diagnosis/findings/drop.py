"""How much worse one set of predictions is than another."""

from dataclasses import dataclass, replace

import numpy as np

from woodgrain._base.arrays import Floats, Ints
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.scores import SCORES, Score

_SURE = 3.0  # standard errors
_LARGE = 0.25  # of the error, or of the lead over the constant answer
_VISIBLE = 0.02  # of the constant answer's error
_TAIL = 0.01


@dataclass(frozen=True)
class Drop:
    """Two means of `relative_losses`."""

    before: float
    after: float
    standard_error: float

    @classmethod
    def between(
        cls, score: Score, before: HeldOut, after: HeldOut, groups: Ints | None = None
    ) -> "Drop":
        """For the same rows. Those of one of `groups` are right or wrong together."""
        first, second = (relative_losses(score, held)[0] for held in (before, after))
        rises = second - first - (second - first).mean() * before.weights / before.weights.mean()
        sums = rises if groups is None else np.bincount(groups, rises)
        return cls(first.mean(), second.mean(), float(np.linalg.norm(sums)) / len(rises))

    @classmethod
    def across(cls, score: Score, before: HeldOut, after: HeldOut) -> "Drop":
        """For two different sets of rows, each against its own constant answer."""
        means, variance = [], 0.0
        for held in (before, after):
            losses, constant = relative_losses(score, held)
            means.append(losses.mean())
            variance += (losses - losses.mean() * constant).var() / len(losses)
        return cls(means[0], means[1], float(np.sqrt(variance)))

    @property
    def sure(self) -> bool:
        return self.after - self.before > max(_SURE * self.standard_error, _VISIBLE)

    @property
    def large(self) -> bool:
        return self.sure and self.after - self.before > _LARGE * min(self.before, 1 - self.before)


def relative_losses(score: Score, held: HeldOut) -> tuple[Floats, Floats]:
    """Each row's weighted loss, and the constant answer's, scaled so that the latter's mean is 1.

    For classes the loss is the Brier score. For numbers it is the one that the model aimed at, with
    the tails clipped, lest a few far rows decide everything.
    """
    if held.classes:
        score = SCORES["brier"]
    elif np.ptp(limits := np.quantile(held.y, [_TAIL, 1 - _TAIL])):
        held = replace(held, y=held.y.clip(*limits), predicted=held.predicted.clip(*limits))

    def weighted(own: HeldOut) -> Floats:
        losses = (
            score.row_losses(own) if own.classes else score.objective.losses(own.y, own.predicted)
        )
        return np.nan_to_num(losses) * own.weights / own.weights.mean()

    losses, constant = weighted(held), weighted(score.constant(held))
    unit = constant.mean() or 1.0
    return losses / unit, constant / unit
