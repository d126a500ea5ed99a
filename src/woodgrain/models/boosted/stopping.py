"""Early stopping: the folds' boosters advance together until their held-out loss stops falling."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from woodgrain._base import deadline
from woodgrain._base.arrays import Floats
from woodgrain._base.progress import task
from woodgrain._base.threads import in_threads, thread_count
from woodgrain.models.boosted.engine import Booster

_LEAST_FALL = 3e-5  # of the loss, for each round; slower progress is not worth its time
_LEAST_LOSS = 0.1  # of the first; below it, falls are measured against this
_PATIENCE = 0.15  # of the rounds so far
_TIME_SHARE = 0.85  # of what remains of a time limit. The rest is for reading the trees back
_MOST_FASTER = 3  # times the learning rate, where there is time for few rounds


class Stop(NamedTuple):
    best: int  # the round with the least held-out loss
    grown: int
    predicted: list[Floats]  # for each booster's test rows, at the round that the others chose
    faster: float = 1.0  # times the learning rate, after the first step


def boost(
    boosters: Sequence[Booster], most: int, step: int, n_jobs: int | None = None, share: float = 1
) -> Stop:
    """Boost for at most `most` rounds, and look at the held-out loss after every `step`.

    Under a time limit it takes at most this `share` of what remains, in fewer and longer steps.
    """
    seconds = deadline.remaining()
    spare = seconds * (1 - share * _TIME_SHARE)
    threads = min(thread_count(n_jobs), len(boosters))
    # Leave-one-fold-out early stopping: the first row of this matrix sums all the folds' losses,
    # and row k + 1 all but fold k's, so that the choice of a round does not flatter that fold.
    summed = np.vstack([np.ones(len(boosters)), 1 - np.eye(len(boosters)) * (len(boosters) > 1)])
    least, floor = np.full(len(summed), np.inf), None
    best, grown, faster = 0, 0, 1.0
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
            if seconds < np.inf:
                left = deadline.remaining()
                affordable = grown * (seconds - spare) / (seconds - left)
                if grown + step > affordable and grown < most:
                    deadline.note_hurry()
                    break
                if grown == step and affordable < most / 2:
                    deadline.note_hurry()
                    faster = min((most / affordable) ** 0.5, _MOST_FASTER)
                    for booster in boosters:
                        booster.speed_up(faster)
    return Stop(best, grown, [kept[k] for k in range(len(boosters))], faster)
