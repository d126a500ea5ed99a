"""Growing trees: a recipe says how to cut and when to stop, and `grow` follows it."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, safely_cast_index_arrays
from scipy.special import xlogy

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.errors import check_choice
from woodgrain._base.progress import task
from woodgrain._base.seeds import Seed, seed_sequence
from woodgrain._base.threads import in_threads, spans, thread_count
from woodgrain._kernels.trees import structures
from woodgrain._kernels.trees.dispatch import RuleKernel, pointers, search_pointer
from woodgrain._kernels.trees.grower import grow_trees
from woodgrain._kernels.trees.sampling import times_drawn
from woodgrain._kernels.trees.splitting import search
from woodgrain._kernels.trees.structures import Data, Forest, Limits, Work
from woodgrain.data.encoder import Encoder
from woodgrain.tree.trees import MOST_DENSE_CLASSES, Trees

CRITERIA = {"entropy": structures.ENTROPY, "gini": structures.GINI, "errors": structures.ERRORS}
_UNLIMITED = 2**60
_CELLS_A_BATCH = 4_000_000  # some tens of milliseconds, so that progress and Ctrl-C keep up


class Rule(NamedTuple):
    """A split rule's kernel, its settings, and the room that it needs."""

    kernel: RuleKernel
    settings: tuple[float, ...] = ()
    floats: int = 0
    ints: int = 0
    params: int = 0  # in its largest cut, where that is more than one a column


class Sampling(NamedTuple):
    """Which rows each tree gets."""

    kind: int = structures.ALL_ROWS
    size: int = 0
    groups: Ints = np.zeros(0, np.int64)  # if any, `size` of them are drawn whole

    def by_groups(self, groups: Ints | None) -> "Sampling":
        """The same share of `Structure.bags`, if there are any. A subsample leaves one out."""
        if groups is None or self.kind == structures.ALL_ROWS:
            return self
        count = int(groups.max()) + 1
        size = max(round(self.size * count / len(groups)), 1)
        size = min(size, count - 1) if self.kind == structures.SUBSAMPLE else size
        return Sampling(self.kind, size, groups.astype(np.int64))

    def times(self, seed: int, rows: int) -> Floats:
        """How often each row is in the sample of the tree with this seed."""
        times = np.empty(rows)
        times_drawn(np.array([seed], np.uint64), *self, times)
        return times


@dataclass(frozen=True)
class Recipe:
    """How a tree is grown. Sizes count rows, whatever their weights."""

    rules: tuple[Rule, ...]  # all are tried at each node, and the cut of most gain wins
    fallbacks: tuple[Rule, ...] = ()  # tried in turn while no cut has been found
    criterion: str = "entropy"  # for classes; a numeric target is always cut by its variance
    max_depth: int | None = None
    max_leaves: int | None = None  # with a limit, the leaf with the best cut is split first
    min_split: int = 2
    min_leaf: int = 1  # 0 allows empty cells, which answer as their parent does
    min_share: float = 0.0  # of the tree's weight in a leaf, for rules that use the criterion
    min_gain: float = -np.inf  # a cut must exceed this
    split_pure: bool = False  # for trees that ignore the labels
    sampling: Sampling = Sampling()  # noqa: RUF009 (a named tuple is immutable)
    least_competing: int = 0  # a node of fewer rows tries only the fallbacks
    search_rows: int | None = None  # a node of over twice as many is searched on about these

    def limits(self, dataset: "Dataset") -> Limits:
        if dataset.classes:
            check_choice("criterion", self.criterion, CRITERIA)
        unit = _target_unit(dataset)
        return Limits(
            CRITERIA[self.criterion] if dataset.classes else structures.VARIANCE,
            _UNLIMITED if self.max_depth is None else int(self.max_depth),
            int(self.max_leaves or 0),
            int(max(self.min_split, 2 * self.min_leaf)),
            int(self.min_leaf),
            float(self.min_share),
            float(self.min_gain) / unit / unit,
            bool(self.split_pure),
            self.sampling.kind,
            int(self.sampling.size),
            int(self.search_rows or _UNLIMITED),
            self.least_competing,
            len(self.rules),
        )


class Dataset(NamedTuple):
    """The rows that trees grow from, in the user's units."""

    X: Floats
    y: Array  # places among the classes, or numbers
    weights: Floats  # positive
    classes: int  # 0 for a numeric target
    unit: Floats  # what counts as a step of 1 in each column
    first: Array  # see `structures.Data`
    levels: Array

    @classmethod
    def of(cls, X: Floats, y: Array, weights: Floats, classes: int, encoder: Encoder) -> "Dataset":
        """Columns of `X` beyond the encoder's are taken as numbers that are already scaled."""
        width = X.shape[1]
        unit, first = np.ones(width), np.arange(width, dtype=np.uint32)
        levels = np.zeros(width, np.uint32)
        unit[: encoder.width] = encoder.coded_unit
        first[: encoder.width], levels[: encoder.width] = encoder.one_hot_blocks
        return cls(X, y, weights, classes, unit, first, levels)


def tree_seeds(random_state: Seed, count: int) -> Array:
    """A seed for each tree. A longer list starts with the shorter one."""
    return seed_sequence(random_state).generate_state(count, np.uint64)


def grow(
    dataset: Dataset,
    recipe: Recipe,
    seeds: Array,
    subspaces: Array | None = None,
    n_jobs: int | None = None,
) -> Trees:
    """Grow a tree for each seed, on its own row of `subspaces` (column numbers) if given."""
    data, limits = _data(dataset, recipe), recipe.limits(dataset)
    everything = np.arange(dataset.X.shape[1], dtype=np.uint32)[None]

    def grow_batch(batch: slice) -> Trees:
        own = everything if subspaces is None else subspaces[batch].astype(np.uint32, order="C")
        own_seeds = np.array(seeds[batch], np.uint64)
        trees = _grow_batch(data, dataset.classes, recipe, limits, own_seeds, own)
        if not dataset.classes:
            trees = _with_means(trees, _target_unit(dataset))
        elif dataset.classes > MOST_DENSE_CLASSES:
            trees = _with_sparse_counts(trees, data, dataset.classes, recipe.sampling, own_seeds)
        advance(len(trees))
        return trees

    threads = thread_count(n_jobs)
    size = _CELLS_A_BATCH // dataset.X.size
    if threads > 1:
        size = min(size, len(seeds) // (8 * threads))
    with task("Growing trees", len(seeds)) as advance:
        return Trees.joined(list(in_threads(grow_batch, spans(len(seeds), max(size, 1)), n_jobs)))


def _target_unit(dataset: Dataset) -> float:
    """A power of two that divides a numeric target exactly, so that no square overflows."""
    return 1.0 if dataset.classes else 2.0 ** min(math.frexp(np.abs(dataset.y).max())[1], 1023)


def _data(dataset: Dataset, recipe: Recipe) -> Data:
    weights = np.array(dataset.weights, np.float64)
    kind, size, groups = recipe.sampling
    most = len(weights) if kind == structures.ALL_ROWS else size
    if len(groups):
        most = len(weights) if kind == structures.SUBSAMPLE else -1  # a bootstrap has no such bound
    if recipe.search_rows:  # a class's weight in a node's sample can be rounded up to twice its own
        most *= 2
    whole = np.arange(most + 1.0 if dataset.classes and (weights == 1).all() else 0.0)
    X = np.require(dataset.X, np.float64, ["C", "W"])
    y, targets = np.zeros(0, np.uint32), np.zeros(0)
    if dataset.classes:
        y = dataset.y.astype(np.uint32)
    else:
        targets = dataset.y.astype(np.float64) / _target_unit(dataset)
    columns = dataset.unit, dataset.first, dataset.levels
    return Data(X, y, targets, weights, *columns, xlogy(whole, whole), groups)


def _with_means(trees: Trees, unit: float) -> Trees:
    weights, means = trees.arrays.counts.T
    return Trees(trees.arrays._replace(counts=weights[:, None].copy()), means=means * unit)


def _with_sparse_counts(
    trees: Trees, data: Data, classes: int, sampling: Sampling, seeds: Array
) -> Trees:
    """Count each node's classes by sending the training rows down again."""
    parts = []
    for tree, seed in zip(map(trees.__getitem__, range(len(trees))), seeds, strict=True):
        weights = sampling.times(seed, len(data.y)) * data.weights
        rows = np.flatnonzero(weights)
        by_class = csr_array(
            (weights[rows], (np.arange(len(rows)), data.y[rows])), (len(rows), classes)
        )
        counts = csr_array(tree.paths(tree.leaves(data.X)[rows]).T @ by_class)
        counts.indices, counts.indptr = safely_cast_index_arrays(counts)
        arrays = tree.arrays._replace(counts=counts.sum(axis=1)[:, None])
        parts.append(replace(tree, arrays=arrays, sparse_counts=counts))
    return Trees.joined(parts)


def _grow_batch(
    data: Data, classes: int, recipe: Recipe, limits: Limits, seeds: Array, subspaces: Array
) -> Trees:
    rows, width = data.X.shape
    rules = (*recipe.rules, *recipe.fallbacks)
    kernels = pointers([rule.kernel for rule in rules])
    settings = np.zeros((len(rules), max((len(rule.settings) for rule in rules), default=0)))
    for own, rule in zip(settings, rules, strict=True):
        own[: len(rule.settings)] = rule.settings

    # Room is a guess. Pages that are never touched cost nothing, and a tree that does not fit is
    # grown again in more.
    n_nodes = 2 * rows + min(len(seeds) * rows, 1 << 16)
    n_terms = min(n_nodes * width // 2, 8 * n_nodes) + 16 * width
    parts = []
    while len(seeds):
        out = Forest(
            np.zeros((len(seeds) + 1, 3), np.int64),
            np.empty(n_nodes, structures.NODE),
            np.empty((n_nodes, classes if 0 < classes <= MOST_DENSE_CLASSES else 2)),
            np.empty(n_terms, np.uint32),
            np.empty(n_terms),
        )
        done = grow_trees(
            kernels,
            settings,
            data,
            limits,
            seeds,
            subspaces,
            _work(rules, max(rows, width) + 1, width, classes, n_nodes, n_terms),
            np.empty((4, max(rows, width, classes)), np.uint32),
            np.empty((3, rows)),
            np.empty((2, n_nodes), np.int64),
            out,
        )
        if done:
            n, n_columns, n_params = out.starts[done]
            used = (done + 1, n, n, n_columns, n_params)
            # Copied as bytes: NumPy copies records a field at a time.
            kept = (
                a[:k].view(np.uint8).copy().view(a.dtype) for a, k in zip(out, used, strict=True)
            )
            parts.append(Trees(Forest(*kept)))
            seeds = seeds[done:]
            subspaces = subspaces[done:] if len(subspaces) > 1 else subspaces
        n_nodes, n_terms = 2 * n_nodes, 4 * n_terms
    return Trees.joined(parts)


def _work(
    rules: tuple[Rule, ...], rows: int, width: int, classes: int, n_nodes: int, n_terms: int
) -> Work:
    params = max([width, *(rule.params for rule in rules)])
    return Work(
        # Padded to a cache line: another thread's state could otherwise share it.
        random=np.zeros(16, np.uint64),
        columns=np.empty(width, np.uint32),
        params=np.empty(params),
        scores=np.empty(rows),
        best=np.zeros(4, structures.SPLIT_RECORD),
        best_columns=np.empty(width, np.uint32),
        best_params=np.empty(params),
        best_scores=np.empty(rows),
        keys=np.empty((2, rows)),
        order=np.empty((4, rows), np.uint32),
        sides=np.empty((4, max(classes, 1))),
        floats=np.empty(max((rule.floats for rule in rules), default=0)),
        ints=np.empty(max((rule.ints for rule in rules), default=0), np.int64),
        records=np.empty(n_nodes, structures.NODE_RECORD),
        nodes=np.empty(n_nodes, structures.NODE),
        tree_columns=np.empty(n_terms, np.uint32),
        search=search_pointer(search) if rules else 0,
    )
