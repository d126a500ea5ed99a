"""How many of a table's rows can be checked, fitted and scored within a time limit."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from woodgrain._base.deadline import Deadline, now
from woodgrain._base.errors import InputError, check_number
from woodgrain._base.progress import listening
from woodgrain.data.problem import Problem

_FIRST_ROWS = 3000
_TRIAL_SHARE, _FINAL_SHARE = 0.25, 0.8  # of the time that remains
_LEAST_GROWTH = 2
SAMPLED = "To keep to the time limit, it learnt from a random"


def deadline_of(time_limit: float | None) -> Deadline | None:
    if time_limit is None:
        return None
    if check_number("time_limit (--time-limit), in seconds,", time_limit, 0) in (0, np.inf):
        raise InputError(f"time_limit (--time-limit) must be above 0 and finite, not {time_limit}.")
    return Deadline.after(float(time_limit))


def affordable_sample(
    problem: Problem, deadline: Deadline, seed: int, trial: Callable[[Problem], object]
) -> Problem:
    """Time the quickest fit, `trial`, on growing samples. Its time grows at most linearly."""

    def seconds(size: int) -> float:
        began = now()
        with listening(), suppress(InputError):  # a sample may be too small to fit
            trial(problem.sample(size, seed))
        return max(now() - began, 1e-3)

    size, rows = max(_FIRST_ROWS, 2 * len(problem.counts)), len(problem)
    if rows <= _LEAST_GROWTH * size:
        return problem
    seconds(size // 10)  # the first fit also pays for the imports
    while True:
        most = size / seconds(size) * deadline.remaining
        if _FINAL_SHARE * most >= rows:
            return problem
        if _TRIAL_SHARE * most < _LEAST_GROWTH * size:
            size = max(int(_FINAL_SHARE * most), size)
            note = f"{SAMPLED} {size:,} of the {rows:,} rows."
            return replace(problem.sample(size, seed), notes=(*problem.notes, note))
        size = int(_TRIAL_SHARE * most)
