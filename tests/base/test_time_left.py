import io
from contextlib import ExitStack

import pytest
from rich.console import Console

from woodgrain._base.progress import Steps, listening, task
from woodgrain._base.time_left import TimeLeft, Timer
from woodgrain.cli.progress import _Bars


class Clock:
    now = 0.0

    def __call__(self):
        return self.now

    def work(self, advance, seconds, times=1, steps=1):
        for _ in range(times):
            self.now += seconds
            advance(steps)


@pytest.fixture
def clock():
    return Clock()


@pytest.mark.parametrize(("seconds", "times"), [(60, 0), (60, 2), (0.1, 10)])
def test_nothing_is_said_without_evidence(clock, seconds, times):
    timer = Timer(Steps(100), clock)
    clock.work(timer.advance, seconds, times)
    assert timer.left() is None


def test_like_steps_count_down_and_a_stall_counts_up(clock):
    timer = Timer(Steps(100), clock)
    clock.work(timer.advance, 5, times=4, steps=10)
    assert timer.left() == (30, False) and timer.share() == 0.4
    clock.now += 4
    assert timer.left().seconds == 26
    clock.now += 76
    assert timer.left().seconds == 100


def test_the_clock_alone_never_fills_the_bar(clock):
    timer = Timer(Steps.costing([1, 1]), clock)
    clock.work(timer.advance, 10)
    clock.now += 9.99
    assert timer.share() == pytest.approx(0.9)


def test_unequal_steps_count_by_their_costs(clock):
    timer = Timer(Steps.costing([1, 4, 15]), clock)
    clock.work(timer.advance, 3)
    assert timer.left() is None and timer.share() == 0.05  # too little to judge the rest by
    clock.work(timer.advance, 7)
    assert timer.left().seconds == 30
    clock.now += 31
    assert timer.left() is None  # the costs were wrong


def test_a_short_inner_task_does_not_stand_for_a_long_step(clock):
    timer = Timer(Steps.costing([1, 1]), clock)
    clock.work(timer.advance, 100)
    timer.inner = Timer(Steps(4), clock)
    clock.work(timer.inner.advance, 1, times=3)
    assert timer.left().seconds == 97


@pytest.mark.parametrize(
    ("left", "text"),
    [
        (TimeLeft(0.2, False), "about 5 s left"),
        (TimeLeft(41, False), "about 45 s left"),
        (TimeLeft(100, True), "at most about 2 min left"),
        (TimeLeft(9000, False), "about 3 h left"),
    ],
)
def test_the_time_is_rounded_up(left, text):
    assert str(left) == text


def test_a_bound_passes_up_through_the_bars_and_a_plain_count_gets_no_estimate(clock):
    bars = _Bars(clock)

    def shown():
        console = Console(file=io.StringIO(), width=80)
        console.print(bars._bars.get_renderable())
        return [
            line.partition(":00:")[2][2:].strip() for line in console.file.getvalue().splitlines()
        ]

    with listening(bars), ExitStack() as stack:
        stack.enter_context(task("Analysing", Steps.costing([1, 1])))
        stack.enter_context(task("Fitting candidates", Steps.costing([2, 1])))
        with task("Boosting", Steps(100, at_most=True)) as advance:
            assert shown() == ["", "", ""]
            clock.work(advance, 2, times=5, steps=5)
            assert shown() == [f"at most about {time} left" for time in ("2 min", "50 s", "30 s")]
        with task("Measuring", 100) as advance:
            clock.work(advance, 2, times=5)
            assert shown() == ["", "", ""]
