"""The tree of a given size with the fewest training errors, by branch and bound."""

from typing import NamedTuple

import numpy as np

from woodgrain._base.arrays import Array
from woodgrain._base.errors import check_count
from woodgrain._kernels.classic.stumps import best_stump, divide
from woodgrain.classic.cart import column_tree
from woodgrain.classic.costs import TooCostly, check_cost
from woodgrain.classic.single import SingleTree
from woodgrain.models.parameters import parameters
from woodgrain.tree.growing import Dataset
from woodgrain.tree.trees import Trees

MOST_STEPS = 5e8
_CALL_STEPS = 1000  # what it costs to look at a set of rows, however small
_OVERRUN = 10  # a search this many times longer than the limit is given up
_REMEDY = "Use fewer rows or columns, or a smaller max_leaf_nodes."


@parameters
class OptimalTreeClassifier(SingleTree):
    """The tree of single-column cuts with the fewest training errors (``optimal-tree``).

    It is exact, and among equals has the fewest leaves. For L leaves the search takes about
    (rows × columns + 1000) × S^(L − 2) steps, where S sums over the columns the square root of
    their number of cuts. Above 5 × 10⁸ it is refused at once.

    Parameters
    ----------
    max_leaf_nodes : int, default=4
    scale : {"range", "standard", "none"}, default="range"
        It does not change the tree.
    """

    max_leaf_nodes: int = 4

    def _tree(self, dataset: Dataset, seed: Array) -> Trees:
        rows, search = len(dataset.y), _Search(dataset)
        leaves = min(check_count("max_leaf_nodes", self.max_leaf_nodes, 2), max(rows, 2))
        order = np.argsort(search.values, axis=1, kind="stable")
        branching = sum(len(search.cuts(order, j)) ** 0.5 for j in range(len(order)))
        with np.errstate(over="ignore"):
            steps = (dataset.X.size + _CALL_STEPS) * np.float64(branching) ** (leaves - 2)
        task = f"Finding the best tree of {leaves:,} leaves for {rows:,} rows"
        check_cost(task, steps, MOST_STEPS, _REMEDY)
        return search.tree(order, search.best(order, leaves)[-1])


class _Tree(NamedTuple):
    """A tree. Its root sends the first `size` rows of `column` left; in a leaf, `size` is 0."""

    errors: float
    column: int = 0
    size: int = 0
    left: "_Tree | None" = None
    right: "_Tree | None" = None


BySize = list[_Tree]  # the best with at most 1, 2, 3... leaves


class _Search:
    """Sets of rows are as in `stumps`."""

    def __init__(self, dataset: Dataset) -> None:
        self.dataset, self.values = dataset, np.ascontiguousarray(dataset.X.T)
        self.tie = 1e-11 * dataset.weights.sum()
        self.sides = np.empty((2, dataset.classes))
        self.steps = 0

    def cuts(self, order: Array, column: int) -> list[int]:
        """How many rows each possible cut sends left."""
        line = self.values[column, order[column]]
        return (np.flatnonzero(line[1:] > line[:-1]) + 1).tolist()

    def best(self, order: Array, leaves: int) -> BySize:
        self.steps += order.size + _CALL_STEPS
        if self.steps > _OVERRUN * MOST_STEPS:
            raise TooCostly(f"The best tree was not found in {self.steps:.2g} steps. {_REMEDY}")
        dataset = self.dataset
        stump = best_stump(self.values, dataset.y, dataset.weights, order, self.sides)
        trees = [_Tree(stump[0])] + [_Tree(*stump[1:])] * (leaves - 1)
        for column in range(len(order) if leaves > 2 else 0):
            self._improve(trees, order, column)
        for more in range(1, leaves):
            if trees[more].errors > trees[more - 1].errors - self.tie:
                trees[more] = trees[more - 1]
        return trees

    def _improve(self, trees: BySize, order: Array, column: int) -> None:
        """Try the cuts of one column, by bisection.

        More rows never mean fewer errors. So no cut between two others can beat the left side of
        the first together with the right side of the second.
        """
        cuts, nothing = self.cuts(order, column), [_Tree(0.0)] * (len(trees) - 1)
        waiting = [(0, len(cuts), nothing, nothing)]
        while waiting:
            start, stop, least_left, least_right = waiting.pop()
            if start == stop or not self._better(trees, least_left, least_right):
                continue
            middle = (start + stop) // 2
            sides = divide(self.values, order, column, cuts[middle])
            lefts, rights = (self.best(side, len(trees) - 1) for side in sides)
            for place, left, right in self._better(trees, lefts, rights):
                if left.errors + right.errors < trees[place].errors:
                    trees[place] = _Tree(
                        left.errors + right.errors, column, cuts[middle], left, right
                    )
            waiting += [(start, middle, least_left, rights), (middle + 1, stop, lefts, least_right)]

    def _better(
        self, trees: BySize, lefts: BySize, rights: BySize
    ) -> list[tuple[int, _Tree, _Tree]]:
        """Each way to join a left and a right side that beats the tree of its size."""
        return [
            (place, lefts[i], rights[place - 1 - i])
            for place in range(2, len(trees))
            for i in range(place)
            if lefts[i].errors + rights[place - 1 - i].errors < trees[place].errors - self.tie
        ]

    def tree(self, order: Array, root: _Tree) -> Trees:
        dataset, nodes = self.dataset, [(order, root)]
        columns, thresholds = [], []
        for rows, tree in nodes:  # the list grows as it is read
            if tree.size:
                line = self.values[tree.column, rows[tree.column]]
                low, high = line[tree.size - 1 : tree.size + 1]
                columns.append(tree.column)
                thresholds.append(low / 2 + high / 2 if low / 2 + high / 2 < high else low)
                left, right = divide(self.values, rows, tree.column, tree.size)
                nodes += [(left, tree.left or _Tree(0.0)), (right, tree.right or _Tree(0.0))]
        counts = [
            np.bincount(dataset.y[r[0]], dataset.weights[r[0]], dataset.classes) for r, _ in nodes
        ]
        inner = np.flatnonzero([tree.size for _, tree in nodes])
        return column_tree(inner, np.array(columns), np.array(thresholds), np.array(counts))
