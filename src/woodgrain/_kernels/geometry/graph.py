"""Sums over a graph that is held as bits: a row per vertex, and a 64-bit word per leaf."""

from woodgrain._base.arrays import Floats, Ints
from woodgrain._kernels.geometry.buffers import entry
from woodgrain._kernels.geometry.distance import exact
from woodgrain._kernels.geometry.index import Leaves
from woodgrain._kernels.geometry.lanes import WIDTH, common_bits, count, lowest, only, rest
from woodgrain._kernels.jit import helper


@entry
def multiply(bits: Ints, vector: Floats, sums: Floats, out: Floats) -> None:
    """Add to `out` each row's sum of `vector` over its neighbours, a byte of them at a time."""
    for word in range(bits.shape[1]):
        for byte in range(8):
            sums[byte, 0] = 0.0
            for bit in range(8):
                value = vector[word * WIDTH + byte * 8 + bit]
                for lower in range(1 << bit):
                    sums[byte, (1 << bit) + lower] = sums[byte, lower] + value
        for row in range(len(out)):
            mask, total = bits[row, word], 0.0
            for byte in range(8):
                total += sums[byte, (mask >> (8 * byte)) & 255]
            out[row] += total


@entry
def triangles(bits: Ints, leaves: Leaves, corners: Ints) -> None:
    """Add 2 to the `corners` of each triangle, once over all leaves. Rows have 4n words."""
    words = bits.shape[1]
    for leaf in range(leaves[0], leaves[1]):
        for word in range(leaf + 1):  # two leaves of rows at a time stay in the cache
            for lane in range(WIDTH):
                row, total = leaf * WIDTH + lane, 0
                others = bits[row, word] & (only(lane) - 1 if word == leaf else -1)
                while others:
                    other, others = word * WIDTH + lowest(others), rest(others)
                    shared = common_bits(bits, row * words, other * words, words)
                    total += shared
                    corners[other] += shared
                corners[row] += total


@entry
def closed_wedges(
    metric: int, points: Floats, radius: float, bits: Ints, picks: Ints, before: Ints, out: Ints
) -> None:
    """Count, for each row, the picked pairs of its neighbours that are nearer than `radius`.

    `picks` is rows × pairs × 2, and holds positions among the row's neighbours.
    """
    for row in range(len(out)):
        total = 0
        for word in range(bits.shape[1]):
            before[word] = total
            total += count(bits[row, word])
        for pair in range(picks.shape[1] if total > 1 else 0):
            this = _neighbour(bits, row, before, picks[row, pair, 0])
            that = _neighbour(bits, row, before, picks[row, pair, 1])
            out[row] += exact(metric, points, this, points, that) < radius


@helper
def _neighbour(bits: Ints, row: int, before: Ints, position: int) -> int:
    word, stop = 0, len(before)
    while stop - word > 1:
        middle = (word + stop) // 2
        if before[middle] <= position:
            word = middle
        else:
            stop = middle
    mask = bits[row, word]
    for _ in range(position - before[word]):
        mask = rest(mask)
    return word * WIDTH + lowest(mask)
