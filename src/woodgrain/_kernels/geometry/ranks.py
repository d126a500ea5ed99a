"""Spearman's correlation, and how many rows must go before it is high.

Each step of that search removes the row whose two ranks differ most, and ranks the others again.
Done literally, that is a pass over all rows for each one removed. But a step moves a difference by
1 at most, so the next many rows to go are among the few that differ most now, and a bound on the
correlation shows when it is worth working out.

A variable is given as int32 codes: the place of each row among its distinct values. Ranks are
doubled and centred, which makes the mean rank of tied rows a whole number.
"""

import math

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._kernels.geometry.buffers import entry
from woodgrain._kernels.jit import helper, reordering

HIGH_PERCENT = 90  # as a whole number, so that a correlation of exactly 0.9 is not over it
_GONE = -1


@reordering
def _rank(codes: Array, row: int, size: int, ranks: Array, into: int) -> float:
    """Write the rank of each code among the first `size` of `codes[row]` to `ranks[into]`.

    Returns the sum of those rows' squared ranks.
    """
    for code in range(ranks.shape[1]):
        ranks[into, code] = 0
    for i in range(size):
        ranks[into, codes[row, i]] += 1
    below, squares = 0, 0.0
    for code in range(ranks.shape[1]):
        tied = ranks[into, code]
        rank = ranks[into, code] = 2 * below + tied - size
        below, squares = below + tied, squares + float(rank * rank) * tied
    return squares


@entry
def correlations(codes: Array, ranks: Array, out: Floats) -> None:
    """The correlation of each row of `codes` with the last. It is 0 if either is constant."""
    last, size = len(out), codes.shape[1]
    yy = _rank(codes, last, size, ranks, 1)
    for column in range(last):
        xx, product = _rank(codes, column, size, ranks, 0), 0.0
        for i in range(size):
            product += ranks[0, codes[column, i]] * ranks[1, codes[last, i]]
        out[column] = product / math.sqrt(xx * yy) if xx * yy else 0.0


@helper
def _is_high(product: float, xx: float, yy: float) -> bool:
    return product * product * 100**2 > xx * yy * HIGH_PERCENT**2


@helper
def _take_out(listed: Array, side: int, place: int, count: int) -> None:
    """Mend the listed ranks of one side for the removal of the row at `place`."""
    rank = listed[side, place]
    for i in range(count):
        listed[side, i] = listed[side, i] - (listed[side, i] > rank) + (listed[side, i] < rank)
    listed[side, place] = 0


@entry
def removals(codes: Array, ranks: Array, counts: Array, listed: Array, most: int) -> int:
    """The rows to remove, or `most` if that is no fewer. Among equals, the first goes.

    `codes` is 2 × rows, and is used up. The others are scratch: `ranks` and `counts` by side and
    code, and `listed` for the two ranks and the position of each row that may go next.
    """
    rows = size = codes.shape[1]
    window = 16
    while rows - size < most:
        xx, yy = _rank(codes, 0, size, ranks, 0), _rank(codes, 1, size, ranks, 1)
        if xx == 0 or yy == 0:  # a constant has no correlation, however many more rows go
            break
        product, widest = 0.0, 0
        for i in range(size):
            x, y = ranks[0, codes[0, i]], ranks[1, codes[1, i]]
            product, widest = product + x * y, abs(x - y) if abs(x - y) > widest else widest
        if _is_high(product, xx, yy):
            return rows - size

        floor, count = widest - window, 0
        for i in range(size):
            x, y = ranks[0, codes[0, i]], ranks[1, codes[1, i]]
            listed[0, count], listed[1, count], listed[2, count] = x, y, i
            count += abs(x - y) >= floor
        window = window // 2 + 1 if count > 8 * math.sqrt(size) else 2 * window

        left, product = size, abs(product)  # from here on, a bound
        while not _is_high(product, xx, yy):
            farthest, place = np.int32(0), 0
            for i in range(count):
                apart = np.int32(abs(np.int32(listed[0, i] - listed[1, i])))
                farthest = apart if apart > farthest else farthest
            # By now an unlisted row may be next, and a row that went may seem to be.
            if farthest < floor + 2 * (size - left) or farthest <= 2 * (size - left):
                break
            while abs(listed[0, place] - listed[1, place]) != farthest:
                place += 1
            row = listed[2, place]
            product += abs(listed[0, place] * listed[1, place]) + left
            for side in range(2):
                tied = counts[side, codes[side, row]]
                counts[side, codes[side, row]] = tied - 1
                product += left * (left - tied if left < 2 * tied else left / 2)
                xx, yy = yy, xx - (left * (left - 1) - tied * (tied - 1))
                _take_out(listed, side, place, count)
            codes[0, row], left = _GONE, left - 1

        kept = 0
        for i in range(size):
            code = codes[0, i]
            codes[0, kept], codes[1, kept] = code, codes[1, i]
            kept += code != _GONE
        size = kept
    return most
