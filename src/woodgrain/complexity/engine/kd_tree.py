"""The k-d tree of one class under one distance, and the searches that need no other class.

These are shared by every pair that the class is in. Arrays by row are in the tree's order.
"""

from collections.abc import Callable

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._kernels.geometry import balls
from woodgrain._kernels.geometry.distance import lengths
from woodgrain._kernels.geometry.farthest import farthest
from woodgrain._kernels.geometry.index import Index, Leaves, new_walk
from woodgrain._kernels.geometry.lanes import WIDTH
from woodgrain._kernels.geometry.nearest import EMPTY, NO_COMPONENTS, NO_LISTS, Lists, nearest
from woodgrain.complexity.engine.rows import ClassRows
from woodgrain.complexity.engine.space import Space, by_node
from woodgrain.complexity.engine.workers import Workers, once

# Lengths within this share of each other are equal: they differ by rounding alone.
TIE = 1e-10


class KDTree:
    def __init__(self, space: Space, members: ClassRows, k: int, workers: Workers) -> None:
        self.space, self.members, self.k, self.workers = space, members, k, workers
        with workers.semaphore:
            self.index, self.order = space.index(
                space.points.take(members.rows, axis=0), members.keys
            )
        self.size, self.leaves = len(self.order), len(self.index.occupied)
        self.root = np.array([[0, self.leaves]])

    @once
    def friends(self) -> Lists:
        """Each slot's `k` nearest friends."""
        return self._nearest("Finding friends", self.index, self.k)

    @once
    def friend_distances(self) -> Floats:
        """The distance to the nearest friend. A lone row's is infinite."""
        if self.size == 1:
            return np.array([np.inf])
        return distances(self.index, np.arange(self.size), self.friends.slots[: self.size, 0])

    @once
    def interpolated(self) -> tuple[Index, Lists, Ints]:
        """The points on the class's segments, its nearest row to each, and each one's segment."""
        with self.workers.semaphore:
            cells = self.space.points.take(self.members.rows, axis=0)
            points = self.members.between(cells, self.space.categories)
            del cells  # this is the peak of memory on a long table
            queries, order = self.space.index(points, self.members.keys)
        return queries, self._nearest("Interpolating between rows", queries, 1), order

    def segment_lengths(self) -> Floats:
        return distances(self.index, *np.argsort(self.order)[self.members.ends])

    def farthest_distances(self) -> Floats:
        """The distance to the farthest row of the class."""
        found = np.empty(self.leaves * WIDTH)
        self.each_leaf(
            "Finding far friends",
            lambda leaves: farthest(self.index, leaves, found, new_walk().limits),
        )
        return found[: self.size]

    def ball_sizes(self, radii: Floats) -> Ints:
        """How many rows of the class are nearer to each row than its radius, itself included."""
        sizes, radii = np.zeros(self.leaves * WIDTH, np.int64), self.padded(radii * (1 - TIE))
        self.each_leaf(
            "Filling balls",
            lambda leaves: self.fill(leaves, radii, sizes, np.empty((0, 0), np.int64)),
        )
        return np.maximum(sizes[: self.size], 1)

    def fill(self, leaves: Leaves, radii: Floats, sizes: Ints, bits: Ints) -> None:
        """Write the sizes of the open balls around some leaves' rows, and their rows as bits."""
        balls.members(self.index, leaves, -1, radii, self.index.occupied, sizes, bits, new_walk())

    def held(self, radii: Floats) -> Array:
        """Whether each row's ball lies inside a larger ball of the class."""
        least = np.maximum(self.friend_distances, 2 * TIE * radii)
        return self._holders(radii, least, radii * (1 + TIE), 1) > 0

    def holder_counts(self, radii: Floats) -> Ints:
        """How many other rows' open balls hold each row."""
        nothing = np.zeros(self.size)
        counts = self._holders(nothing, nothing, radii * (1 - TIE), self.size)
        # A ball holds its own centre, unless all its cells are missing: then no ball holds it.
        return np.maximum(counts - (radii > 0), 0)

    def cover(self, radii: Floats, sizes: Ints, *, greedy: bool, any_centre: bool) -> int:
        """How many of these open balls cover the class. Among equals, the larger key goes first."""
        ranked = np.argsort(self.index.keys[: self.size])
        heap = -np.sort(-(sizes[ranked] * self.size + np.arange(self.size)))
        scratch = np.empty(self.leaves * WIDTH, np.int64), np.empty((WIDTH, self.leaves), np.int64)
        radii, uncovered = self.padded(radii * (1 - TIE)), self.index.occupied.copy()
        with self.workers.semaphore:
            return balls.cover(
                self.index, radii, ranked, heap, greedy, any_centre, uncovered, *scratch, new_walk()
            )

    def padded(self, by_row: Array) -> Floats:
        return np.append(by_row, np.zeros(self.leaves * WIDTH - self.size))

    def each_leaf(self, label: str, work: Callable[[Leaves], object]) -> None:
        self.workers.map(label, work, 0, self.leaves, self.index.points.size)

    def search(self, queries: Index, k: int) -> tuple[Callable[[Leaves], None], Lists]:
        """A search of the class for some leaves of `queries`, and the lists that it fills."""
        lists, same = empty_lists(len(queries.keys), k), queries is self.index
        unwanted = NO_LISTS, NO_COMPONENTS

        def search(leaves: Leaves) -> None:
            nearest(self.index, self.root, queries, leaves, same, lists, *unwanted, new_walk())

        return search, lists

    def _nearest(self, label: str, queries: Index, k: int) -> Lists:
        search, lists = self.search(queries, k)
        self.workers.map(label, search, 0, len(queries.occupied), self.index.points.size)
        return lists

    def _holders(self, inner: Floats, least: Floats, outer: Floats, most: int) -> Ints:
        inner, least, outer = self.padded(inner), self.padded(least), self.padded(outer)
        coarse = (outer * (1 + (self.index.points.shape[1] + 16) * 2.0**-22)).astype(np.float32)
        # Float32 may round a radius to 0.
        by_leaf = np.maximum(coarse, outer).reshape(-1, WIDTH).max(axis=1)
        widest = by_node(np.maximum, by_leaf, self.index.cuts)
        counts = np.zeros(len(inner), np.int64)

        def count(leaves: Leaves) -> None:
            scratch = np.empty(2 * WIDTH, np.float32), new_walk()
            balls.holders(
                self.index, leaves, inner, least, outer, coarse, widest, most, counts, *scratch
            )

        self.each_leaf("Nesting balls", count)
        return counts[: self.size]


def empty_lists(slots: int, k: int) -> Lists:
    return Lists(np.full((slots, k), np.inf), np.full((slots, k), EMPTY, np.int32))


def distances(index: Index, these: Array, those: Array) -> Floats:
    """The exact distance between each two slots."""
    out = np.empty(len(these))
    lengths(index.metric, index.points, these.astype(np.int64), those.astype(np.int64), out)
    return out
