"""Early stopping: the folds' boosters advance together until their held-out loss stops falling."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from woodgrain._base.arrays import Floats
from woodgrain._base.progress import task
from woodgrain._base.threads import in_threads, thread_count
from woodgrain.models.boosted.engine import Booster

_LEAST_FALL = 3e-5  # of the loss, for each round; slower progress is not worth its time
_LEAST_LOSS = 0.1  # of the first; below it, falls are measured against this
_PATIENCE = 0.15  # of the rounds so far


class Stop(NamedTuple):
    best: int  # the round with the least held-out loss
    grown: int
    predicted: list[Floats]  # for each booster's test rows, at the round that the others chose


def boost(boosters: Sequence[Booster], most: int, step: int, n_jobs: int | None = None) -> Stop:
    """Boost for at most `most` rounds, and look at the held-out loss after every `step`."""
    threads = min(thread_count(n_jobs), len(boosters))
    # Leave-one-fold-out early stopping: the first row of this matrix sums all the folds' losses,
    # and row k + 1 all but fold k's, so that the choice of a round does not flatter that fold.
    summed = np.vstack([np.ones(len(boosters)), 1 - np.eye(len(boosters)) * (len(boosters) > 1)])
    least, floor = np.full(len(summed), np.inf), None
    best = grown = 0
    kept: dict[int, Floats] = {}
    with task("Boosting", most) as advance:
        while grown < min(most, best * (1 + _PATIENCE) + 2 * step):
            rounds = min(step, most - grown)
            found = list(in_threads(lambda b: b.advance(rounds), boosters, threads))  # noqa: B023
            grown += rounds
            totals = [b.loss.total(b.test, own) for b, own in zip(boosters, found, strict=True)]
            losses = (summed * totals).sum(axis=1)
            floor = _LEAST_LOSS * losses if floor is None else floor
            fell = losses + _LEAST_FALL * rounds * np.maximum(losses, floor) < least
            least[fell] = losses[fell]
            best = grown if fell[0] else best
            kept |= {k: found[k] for k in np.flatnonzero(fell[1:]).tolist()}
            advance(rounds)
    return Stop(best, grown, [kept[k] for k in range(len(boosters))])
