"""A tree's own random stream (SplitMix64), and the rows that it draws."""

import math

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._kernels.jit import entry, subroutine
from woodgrain._kernels.trees.structures import ALL_ROWS, BOOTSTRAP


@subroutine
def uniform(random: Array) -> float:
    """A number from 0 up to, but not including, 1."""
    random[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = random[0]
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


@subroutine
def below(random: Array, count: int) -> int:
    return int(uniform(random) * count)


@subroutine
def normal(random: Array) -> float:
    radius = math.sqrt(-2 * math.log(1 - uniform(random)))
    return radius * math.cos(2 * math.pi * uniform(random))


@subroutine
def draw_next(random: Array, items: Array, drawn: int) -> int:
    """One step of a shuffle: move a random one of items[drawn:] to that place, and return it."""
    other = drawn + below(random, len(items) - drawn)
    items[drawn], items[other] = items[other], items[drawn]
    return items[drawn]


@subroutine
def draw_class(random: Array, mass: Floats) -> int:
    """A class, drawn in proportion to its mass."""
    rest, chosen = 0.0, 0
    for c in range(len(mass)):
        rest += mass[c]
    rest *= uniform(random)
    for c in range(len(mass)):
        if mass[c] > 0 and rest >= 0:
            rest, chosen = rest - mass[c], c
    return chosen


@subroutine
def draw_rows(random: Array, sampling: int, size: int, groups: Array, times: Floats) -> None:
    """How many times each row is in a tree's sample. This is the first use of its stream.

    Unless `groups` is empty, `size` whole groups are drawn. They are numbered as they first appear.
    """
    rows = 0 if len(groups) else len(times)
    for i in range(len(groups)):
        rows = max(rows, groups[i] + 1)
    for i in range(rows):
        times[i] = sampling == ALL_ROWS
    if sampling == BOOTSTRAP:
        for _ in range(size):
            times[below(random, rows)] += 1
    elif sampling != ALL_ROWS:
        for last in range(rows - size, rows):  # Floyd's sample without replacement
            row = below(random, last + 1)
            times[last if times[row] else row] = 1
    for i in range(len(groups) - 1, -1, -1):  # backwards, since no group's number exceeds its row's
        times[i] = times[groups[i]]


@entry
def times_drawn(random: Array, sampling: int, size: int, groups: Array, times: Floats) -> None:
    draw_rows(random, sampling, size, groups, times)
