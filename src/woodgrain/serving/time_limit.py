"""How `fit` shares a time limit: the rows that it can afford, and the time for its checks."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from math import inf
from numbers import Real

from woodgrain._base.deadline import Deadline, now, within
from woodgrain._base.errors import InputError
from woodgrain._base.progress import listening
from woodgrain.data.problem import Problem

_FIRST_ROWS = 3000
_TRIAL_SHARE, _CHECKS_SHARE, _FINAL_SHARE = 0.25, 0.25, 0.75  # of the time that remains
_LEAST_GROWTH = 2
SAMPLED = "To keep to the time limit, it learnt from a random"


def deadline_of(time_limit: float | None) -> Deadline | None:
    if time_limit is None:
        return None
    if isinstance(time_limit, bool) or not (isinstance(time_limit, Real) and 0 < time_limit < inf):
        raise InputError(
            f"time_limit (--time-limit) must be a number of seconds above 0, not {time_limit!r}."
        )
    return Deadline.after(float(time_limit))


def for_checks(deadline: Deadline | None) -> AbstractContextManager[object]:
    return nullcontext() if deadline is None else within(_CHECKS_SHARE * deadline.remaining)


def overrun(deadline: Deadline | None) -> list[str]:
    """A note, if the limit was missed by over a tenth."""
    if deadline is None or deadline.remaining >= -0.1 * deadline.seconds:
        return []
    return [
        f"The fit took {deadline.seconds - deadline.remaining:.1f} seconds, which is over its time "
        f"limit of {deadline.seconds:g}. Some of its steps cannot be cut short."
    ]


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
