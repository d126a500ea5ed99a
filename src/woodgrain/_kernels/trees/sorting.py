"""A stable sort in about linear time: put the keys into buckets, then finish by insertion."""

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._kernels.jit import helper

_FEW = 20  # a run this short is left to the insertion sort
_MOST_BUCKETS = 8192  # so that the tallies stay in the first-level cache


@helper
def sort_keys(keys: Floats, order: Array, count: int) -> None:
    """Sort keys[0, :count], and order[0, :count] beside them. The other rows are scratch."""
    key, item, pending = keys[0], order[0], order[3]
    waiting = 0
    if count > _FEW:
        pending[0], pending[1], waiting = 0, count, 2
    while waiting:
        waiting -= 2
        start, stop = np.int64(pending[waiting]), np.int64(pending[waiting + 1])
        ends = order[2, : min(stop - start, _MOST_BUCKETS)]
        if _bucket(key[start:stop], item[start:stop], keys[1], order[1], ends):
            begin = start
            for bucket in range(len(ends)):
                end = start + ends[bucket]
                if end - begin > _FEW:
                    pending[waiting], pending[waiting + 1] = begin, end
                    waiting += 2
                begin = end
    one = np.uint64(1)  # unsigned places spare each access a test for negative indices
    for i in range(1, count):
        moving, moved, place = key[i], item[i], np.uint64(i)
        while place and key[place - one] > moving:
            key[place], item[place] = key[place - one], item[place - one]
            place -= one
        key[place], item[place] = moving, moved


@helper
def _bucket(key: Floats, item: Array, spare_key: Floats, spare_item: Array, ends: Array) -> bool:
    """Group the keys into buckets of equal width, and note where each ends. False if all tie."""
    low = high = key[0]
    for i in range(len(key)):
        low, high = min(low, key[i]), max(high, key[i])
    last = np.uint32(len(ends) - 1)
    scale = last / (high - low)
    if not 0 < scale < np.inf:
        return False
    for bucket in range(len(ends)):
        ends[bucket] = 0
    for i in range(len(key)):
        spare_key[i], spare_item[i] = key[i], item[i]
        ends[min(np.uint32((key[i] - low) * scale), last)] += 1
    total = 0
    for bucket in range(len(ends)):
        ends[bucket], total = total, total + ends[bucket]
    for i in range(len(key)):
        home = min(np.uint32((spare_key[i] - low) * scale), last)
        place = ends[home]
        ends[home] += 1
        key[place], item[place] = spare_key[i], spare_item[i]
    return True
