"""Fitted trees as a few flat arrays, which pickle, print and predict, whatever grew them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.threads import in_threads, spans, thread_count
from woodgrain._kernels.trees import predictor
from woodgrain._kernels.trees.bit_walk import BinnedTrees
from woodgrain._kernels.trees.node_values import add_sparse_votes, node_values
from woodgrain._kernels.trees.row_sets import ROWS
from woodgrain._kernels.trees.structures import ALL_ROWS, Forest
from woodgrain.tree.binned import binned_trees, set_votes

MOST_DENSE_CLASSES = 32  # with more, a node stores only the classes that it holds

# Rows go down the trees in blocks: large enough to share each cut, small enough for the cache.
_BLOCK_CELLS = 1 << 18
_LEAST_BLOCK = 256
_FEW_ROWS = 24  # fewer than these share too few cuts, and walk one by one
_LANES = 32
# Binning repays laying the trees out, and compiling its kernels, only over many rows.
_LEAST_BINNED_ROWS, _LEAST_BINNED_WALKS = 64, 1_000_000  # a walk is one row down one tree
_NO_VOTES = np.zeros((0, 1))


class Bagging(NamedTuple):
    """Which rows each tree was grown from, so that it can skip them."""

    seeds: Array = np.zeros(0, np.uint64)
    sampling: int = ALL_ROWS
    size: int = 0
    groups: Ints = np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class Trees:
    """One tree or many. Nodes are numbered within their tree, and children follow their parent.

    A node holds one of three things:

    - The weight of each class, in `arrays.counts`, or with many classes in `sparse_counts`.
    - The mean of a numeric target, in `means`.
    - A booster's value, also in `means`. Tree t then adds to outputs[t], and nothing is averaged.

    Where `arrays.counts` is not by class, its one column is the nodes' weights.
    """

    arrays: Forest
    smoothing: float = 0.0
    means: Floats | None = None
    sparse_counts: Any = None  # a CSR array, nodes × classes
    outputs: Ints | None = None
    n_summed: int = 0  # how many outputs a booster has

    @classmethod
    def joined(cls, parts: Sequence["Trees"]) -> "Trees":
        if len(parts) == 1:
            return parts[0]

        if any(part.sparse_counts is not None for part in parts):
            parts = [part.compacted() for part in parts]  # some may come from an older model file

        def stacked(name: str, stack: Any = np.concatenate) -> Any:
            same = [getattr(part, name) for part in parts]
            return None if same[0] is None else stack(same)

        sizes = [np.diff(part.arrays.starts, axis=0) for part in parts]
        starts = np.cumsum(np.concatenate([np.zeros((1, 3), np.int64), *sizes]), axis=0)
        rest = map(_concatenated, zip(*(part.arrays[1:] for part in parts), strict=True))
        return replace(
            parts[0],
            arrays=Forest(starts, *rest),
            means=stacked("means"),
            sparse_counts=stacked("sparse_counts", sparse.vstack),
            outputs=stacked("outputs"),
        )

    def __len__(self) -> int:
        return len(self.arrays.starts) - 1

    def __getitem__(self, which: int | slice) -> "Trees":
        """One tree, or a run of them, sharing these arrays."""
        starts, nodes, counts, columns, params = self.arrays
        chosen = range(len(self))[which]
        first, stop = (
            (chosen, chosen + 1) if isinstance(chosen, int) else (chosen.start, chosen.stop)
        )
        own = [slice(*ends) for ends in starts[[first, stop]].T]
        arrays = Forest(
            starts[first : stop + 1] - starts[first],
            nodes[own[0]],
            counts[own[0]],
            columns[own[1]],
            params[own[2]],
        )
        return self._part(arrays, own[0], slice(first, stop))

    def take(self, which: Ints) -> "Trees":
        """Copies of these trees, in this order."""
        starts, *rest = self.arrays
        firsts, stops = starts[which], starts[which + 1]
        ends = zip(firsts.T.tolist(), stops.T.tolist(), strict=True)
        runs = [list(map(slice, *pair)) for pair in ends]
        copies = (
            _concatenated([array[run] for run in runs[kind]])
            for array, kind in zip(rest, (0, 0, 1, 2), strict=True)
        )
        arrays = Forest(np.vstack([starts[0], np.cumsum(stops - firsts, axis=0)]), *copies)
        by_class = self.means is None and self.sparse_counts is None
        return self._part(arrays, None if by_class else np.r_[tuple(runs[0])], which)

    def adding(self, values: Floats, output: int, n_outputs: int) -> "Trees":
        """The same cuts, as a booster's trees that add `values` to one output."""
        arrays = self.arrays._replace(counts=self.weights[:, None])
        return Trees(arrays, means=values, outputs=np.full(len(self), output), n_summed=n_outputs)

    def compacted(self) -> "Trees":
        """These trees, with only the classes that each node holds if the classes are many."""
        if self.arrays.counts.shape[1] <= MOST_DENSE_CLASSES:
            return self
        arrays = self.arrays._replace(counts=self.weights[:, None].copy())
        return replace(self, arrays=arrays, sparse_counts=sparse.csr_array(self.arrays.counts))

    def _part(self, arrays: Forest, nodes: Any, trees: Any) -> "Trees":
        means, counts, outputs = (
            None if whole is None else whole[which]
            for whole, which in (
                (self.means, nodes),
                (self.sparse_counts, nodes),
                (self.outputs, trees),
            )
        )
        return Trees(arrays, self.smoothing, means, counts, outputs, self.n_summed)

    def __reduce__(self) -> tuple[Any, ...]:
        return Trees, tuple(getattr(self, f.name) for f in fields(self))  # without what is cached

    @property
    def n_outputs(self) -> int:
        """The columns of `predict`."""
        by_class = self.arrays.counts if self.sparse_counts is None else self.sparse_counts
        return self.n_summed or by_class.shape[1]

    @property
    def output_of_tree(self) -> Ints:
        """The output that each tree adds to. All are 0 unless the trees are a booster's."""
        return np.zeros(len(self), np.int64) if self.outputs is None else self.outputs

    @cached_property
    def weights(self) -> Floats:
        """The training weight that reached each node."""
        return self.arrays.counts.sum(axis=1)

    @property
    def counts(self) -> Floats:
        """Nodes × classes. With many classes this is large, so ask it of few trees at a time."""
        return self.arrays.counts if self.sparse_counts is None else self.sparse_counts.toarray()

    @cached_property
    def values(self) -> Floats:
        """A row for each node: its class probabilities, or one number. As large as `counts`."""
        if self.means is not None and self.smoothing == 0:
            return np.require(self.means[:, None], float, ["C", "W"])
        counts = self.counts
        sums = counts if self.means is None else counts * self.means[:, None]
        values = np.empty(sums.shape)
        node_values(*self.arrays[:2], counts, sums, float(self.smoothing), values)
        if self.means is None:
            np.maximum(values, 0, out=values)  # a smoothed zero may round below
        return values

    @property
    def tree_of_node(self) -> Ints:
        return np.repeat(np.arange(len(self)), np.diff(self.arrays.starts[:, 0]))

    @cached_property
    def parents(self) -> Ints:
        """Each node's parent, counted through all the trees. A root is its own parent."""
        parents = np.arange(len(self.arrays.nodes))
        inner = np.flatnonzero(self.arrays.nodes["child"])
        left = self.arrays.starts[self.tree_of_node[inner], 0] + self.arrays.nodes["child"][inner]
        parents[left] = parents[left + 1] = inner
        return parents

    @property
    def root_counts(self) -> Floats:
        """Trees × classes: the training weight that each tree was grown from."""
        roots = self.arrays.starts[:-1, 0]
        if self.sparse_counts is None:
            return self.arrays.counts[roots]
        return self.sparse_counts[roots].toarray()

    @property
    def baseline(self) -> float:
        """The share of the trees' training weight that lies outside the largest class."""
        weights = self.root_counts.sum(axis=0)
        return float(1 - weights.max() / weights.sum())

    @property
    def n_leaves(self) -> Ints:
        return (np.diff(self.arrays.starts[:, 0]) + 1) // 2

    def cut(self, node: int) -> tuple[int, Array, Floats, float]:
        """The kind, columns, params and threshold of a node of the first tree."""
        threshold, _, kind, column, n_columns, param, n_params = self.arrays.nodes[node].item()
        columns = self.arrays.columns[column : column + n_columns]
        return kind, columns, self.arrays.params[param : param + n_params], threshold

    def predict(self, X: Floats, n_jobs: int | None = None) -> Floats:
        """Rows × outputs: the mean of each row's leaves, or a booster's sums of them."""
        votes = np.zeros((len(X), self.n_outputs))
        binned = self._binned_for(X)

        def vote(rows: slice) -> None:
            if binned is not None:
                set_votes(binned, X[rows], votes[rows])
            elif self.sparse_counts is None:
                self.add_votes(X[rows], self.values, votes[rows])
            else:
                self.add_sparse_votes(self.find_leaves(X[rows]), self.smoothing, votes[rows])

        blocks = _blocks(X, n_jobs) if binned is None else _shares(X, n_jobs)
        list(in_threads(vote, blocks, n_jobs))
        return votes if self.n_summed else np.divide(votes, len(self), out=votes)

    def likeliest(self, X: Floats, n_jobs: int | None = None) -> Ints:
        """The largest of each row's `predict`. A row whose vote is settled skips the last trees."""
        early = len(self) * 11 // 20
        if early < 10 or self.sparse_counts is not None or self._binned_for(X) is not None:
            return self.predict(X, n_jobs).argmax(axis=1)

        def vote(rows: slice) -> Ints:
            part = X[rows]
            votes = np.zeros((len(part), self.n_outputs))
            self._walk(part, self.values, votes, starts=slice(early + 1))
            # A class with over half of all the votes that will be cast cannot be caught.
            open_rows = np.flatnonzero(votes.max(axis=1) <= len(self) * (0.5 + 1e-9))
            still = votes[open_rows]
            self._walk(part[open_rows], self.values, still, starts=slice(early, None))
            votes[open_rows] = still
            return (votes / len(self)).argmax(axis=1)

        return np.concatenate(list(in_threads(vote, _blocks(X, n_jobs), n_jobs)))

    def leaves(self, X: Floats, n_jobs: int | None = None) -> Ints:
        """Each row's leaf in each tree: rows × trees."""
        parts = in_threads(lambda rows: self.find_leaves(X[rows]).T, _blocks(X, n_jobs), n_jobs)
        return np.concatenate(list(parts), dtype=np.int64)

    def paths(self, leaves: Ints) -> Any:
        """A sparse matrix of rows × all nodes, with a 1 for each node on the way to `leaves`."""
        firsts, passed = self.arrays.starts[:, 0], []
        nodes, rows = (leaves + firsts[:-1]).ravel(), np.repeat(np.arange(len(leaves)), len(self))
        while len(nodes):
            passed.append((rows, nodes))
            below_root = self.parents[nodes] != nodes
            rows, nodes = rows[below_root], self.parents[nodes[below_root]]
        places = tuple(map(np.concatenate, zip(*passed, strict=True)))
        ones = np.ones(len(places[0]), np.int64)
        return sparse.csr_matrix((ones, places), (len(leaves), firsts[-1]))

    # The steps of the methods above, which out-of-bag results also take. Each uses one thread.

    def find_leaves(self, X: Floats, bagging: Bagging | None = None) -> Array:
        """Trees × rows. A row that a tree skips has `NO_LEAF`."""
        return self._walk(X, _NO_VOTES, _NO_VOTES, bagging)

    def add_votes(
        self, X: Floats, values: Floats, votes: Floats, bagging: Bagging | None = None
    ) -> None:
        """Add the row of `values` for each of a row's leaves to its `votes`."""
        self._walk(X, values, votes, bagging)

    def add_sparse_votes(self, leaves: Array, smoothing: float, votes: Floats) -> None:
        roots, counts = self.arrays.starts[:-1, 0].copy(), self._sparse_arrays
        room = np.empty((2, self._levels), np.int64), np.zeros((self._levels, votes.shape[1]))
        rows = leaves, leaves.argsort(axis=1)
        add_sparse_votes(
            roots, self.parents, self.weights, *counts, float(smoothing), *rows, *room, votes
        )

    def _binned_for(self, X: Floats) -> BinnedTrees | None:
        if len(X) < _LEAST_BINNED_ROWS or self.sparse_counts is not None:
            return None
        vars(self)["_walks"] = walks = vars(self).get("_walks", 0) + len(X) * len(self)
        return self._binned if walks >= _LEAST_BINNED_WALKS else None

    @cached_property
    def _binned(self) -> BinnedTrees | None:
        return binned_trees(self.arrays, self.values, self.output_of_tree)

    @cached_property
    def _levels(self) -> int:
        """The nodes on the longest path. Each pass doubles how far up every node has counted."""
        above = self.parents
        depths = 1 * (above != np.arange(len(above)))
        while (more := depths[above]).any():
            depths, above = depths + more, above[above]
        return int(depths.max()) + 1

    @cached_property
    def _sparse_arrays(self) -> tuple[Array, Array, Floats]:
        """In one set of types, whichever SciPy chose, so that the kernel compiles once."""
        counts = self.sparse_counts
        labels = counts.indices.astype(np.int32, copy=False).view(np.uint32)
        return counts.indptr.astype(np.int64), labels, counts.data

    def _walk(
        self,
        X: Floats,
        values: Floats,
        votes: Floats,
        bagging: Bagging | None = None,
        starts: slice | None = None,
    ) -> Array:
        forest = self.arrays
        if starts is not None:
            forest = forest._replace(starts=forest.starts[starts])
        outputs = self.output_of_tree
        shape = (len(self) if votes is _NO_VOTES else 1, len(X))
        leaves = np.full(shape, predictor.NO_LEAF, np.uint32)
        if bagging is None and len(X) < _FEW_ROWS:
            lanes = np.empty((2, _LANES), np.uint64)
            predictor.walk_rows(forest, values, outputs, X, lanes, leaves, votes)
        else:
            seeds, kind, size, groups = bagging or Bagging()
            scratch = np.empty((5, len(X) + 1), np.uint32), np.empty(len(X))
            predictor.walk_nodes(
                forest,
                values,
                outputs,
                X,
                seeds.copy(),
                kind,
                size,
                groups,
                *scratch,
                leaves,
                votes,
            )
        return leaves


def levels_in(params: Floats) -> Ints:
    """The codes that a LEVELS cut sends left."""
    return np.flatnonzero(np.unpackbits(params.astype("<u4").view(np.uint8), bitorder="little"))


def _concatenated(arrays: Sequence[Array]) -> Array:
    """NumPy copies records a field at a time, so those are copied as bytes."""
    if arrays[0].dtype.names is None:
        return np.concatenate(arrays)
    return np.concatenate([array.view(np.uint8) for array in arrays]).view(arrays[0].dtype)


def _blocks(X: Floats, n_jobs: int | None) -> list[slice]:
    if len(X) <= _LEAST_BLOCK:
        return [slice(len(X))]
    size = max(_LEAST_BLOCK, min(_BLOCK_CELLS // X.shape[1], -(-len(X) // thread_count(n_jobs))))
    return spans(len(X), size)


def _shares(X: Floats, n_jobs: int | None) -> list[slice]:
    """Whole blocks of binned rows: few enough at a time that Ctrl-C is soon heard."""
    blocks = -(-len(X) // (ROWS * thread_count(n_jobs)))
    return spans(len(X), ROWS * min(blocks, 64))
