"""How long a task has left, judged by its pace so far and by the task that runs inside it."""

import math
from collections.abc import Callable
from typing import NamedTuple

from woodgrain._base.progress import Steps

_LEAST_SECONDS, _FEWEST_REPORTS = 2.0, 3  # before a pace is believed
_LEAST_TIMED = 0.25  # of the costs; they are rough, so a small step says little about a large one
_MOST_OF_A_STEP = 0.8  # that the clock alone may count as done


class TimeLeft(NamedTuple):
    seconds: float
    at_most: bool

    def __str__(self) -> str:
        """Rounded up, and coarsely, so as to claim no precision."""
        if self.seconds <= 90:
            amount = f"{max(math.ceil(self.seconds / 5), 1) * 5} s"
        elif self.seconds <= 2 * 3600:
            amount = f"{math.ceil(self.seconds / 60)} min"
        else:
            amount = f"{math.ceil(self.seconds / 3600)} h"
        return f"{'at most ' * self.at_most}about {amount} left"


class Timer:
    """Follows one task. It may be read from another thread than the one that advances it."""

    inner: "Timer | None" = None  # of the task that is running inside this one

    def __init__(self, steps: Steps, clock: Callable[[], float]) -> None:
        self._steps, self._clock, self._start = steps, clock, clock()
        self._reported = 0, 0.0, 0.0  # how often, the steps done, and the seconds until the last

    def advance(self, steps: float) -> None:
        reports, done, _ = self._reported
        self._reported = reports + 1, done + steps, self._elapsed()

    def share(self) -> float:
        """How much of the work is done, from 0 to 1."""
        done, costs = self._reported[1], self._steps.costs
        if not costs:
            return done / max(self._steps.total, 1)
        finished, running = sum(costs[: int(done)]) / sum(costs), costs[int(done) :][:1]
        if (left := self.left()) is None:
            return finished
        timed = 1 - left.seconds / (self._elapsed() + left.seconds)
        return max(finished, min(timed, finished + _MOST_OF_A_STEP * sum(running) / sum(costs)))

    def left(self) -> TimeLeft | None:
        """None until there is evidence, and whenever the work has outrun it."""
        if self._elapsed() < _LEAST_SECONDS or self._reported[1] >= self._steps.total:
            return None
        return self._by_costs() if self._steps.costs else self._by_pace()

    def _elapsed(self) -> float:
        return self._clock() - self._start

    def _by_pace(self) -> TimeLeft | None:
        (reports, done, then), elapsed = self._reported, self._elapsed()
        if reports < _FEWEST_REPORTS or not done:
            return None
        # A report that is overdue slows the pace, so a stall never counts down to nothing.
        pace = max(then / done, elapsed / (done + done / reports))
        seconds = pace * self._steps.total - elapsed
        return TimeLeft(seconds, self._steps.at_most) if seconds > 0 else None

    def _by_costs(self) -> TimeLeft | None:
        (_, done, then), elapsed, costs = self._reported, self._elapsed(), self._steps.costs
        finished, through = sum(costs[: int(done)]), sum(costs[: int(done) + 1])
        least, timer = _LEAST_TIMED * sum(costs), self.inner
        inner = timer.left() if timer else None
        ends = []  # of the running step
        if finished >= least:
            ends.append(then * through / finished)
        if inner and through >= least:  # the inner task may be only a part of the step
            ends.append(elapsed + inner.seconds)
        if not ends or max(ends) <= elapsed:
            return None
        at_most = self._steps.at_most or bool(inner and inner.at_most)
        return TimeLeft(max(ends) * sum(costs) / through - elapsed, at_most)
