"""Forests that differ in where their randomness comes from. All average the leaves' shares."""

import math

from woodgrain._base.errors import InputError, check_count, check_limit
from woodgrain._base.seeds import Seed
from woodgrain._kernels.classic.blind_rule import PERT, QUERIES, RANDOM_CELL, blind_rule
from woodgrain._kernels.classic.shortlist_rule import shortlist_rule
from woodgrain._kernels.trees.structures import SUBSAMPLE
from woodgrain.classic.blind import KD_RULE
from woodgrain.classic.costs import check_cost
from woodgrain.data.estimator import Training
from woodgrain.models.parameters import Size, parameters, size
from woodgrain.tree.base import TreeClassifier
from woodgrain.tree.growing import Dataset, Recipe, Rule, Sampling, grow, tree_seeds


@parameters
class RandomisedForest(TreeClassifier):
    """A subclass gives the recipe that each tree follows with its own seed."""

    n_estimators: int = 100
    scale: str = "range"
    n_jobs: int | None = None
    random_state: Seed = None

    def _recipe(self, dataset: Dataset) -> Recipe:
        raise NotImplementedError

    def _count(self, rows: int) -> int:
        return check_count("n_estimators", self.n_estimators)

    def _fit(self, data: Training) -> None:
        dataset, seeds = (
            self._dataset(data),
            tree_seeds(self.random_state, self._count(len(data.y))),
        )
        self._trees = grow(dataset, self._recipe(dataset), seeds, n_jobs=self.n_jobs)


@parameters
class PurelyRandomForestClassifier(RandomisedForest):
    """Breiman's purely random forest (``purely-random-forest``), whose cuts ignore the rows.

    Starting from the rows' bounding box, a random leaf is cut at a uniform place on a random side.
    An empty leaf answers as the smallest cell around it that has rows.

    Parameters
    ----------
    n_leaves : int or "auto", default="auto"
        "auto" is twice the rows to the power 2/3. A tree costs n_leaves² beside its rows.
    n_estimators : int, default=100
    scale : {"range", "standard", "none"}, default="range"
        It does not change the trees.
    n_jobs : int or None, default=None
    random_state : int, generator or None, default=None
    """

    n_leaves: Size = "auto"

    def _recipe(self, dataset: Dataset) -> Recipe:
        leaves = size("n_leaves", self.n_leaves, 2 * len(dataset.y) ** (2 / 3))
        steps = self.n_estimators * leaves**2
        check_cost(f"Trees of {leaves:,} random leaves", steps, 2e11, "Use a smaller n_leaves.")
        box = (*dataset.X.min(axis=0), *dataset.X.max(axis=0))
        rule = Rule(blind_rule, (RANDOM_CELL, *box))
        return Recipe((rule,), max_leaves=leaves, min_split=0, min_leaf=0, split_pure=True)


@parameters
class PertClassifier(RandomisedForest):
    """Cutler and Zhao's perfect random trees (``pert``), grown until their leaves are pure.

    Each cut falls at a uniform place between two random rows of different classes, on a random
    column in which they differ.

    Parameters
    ----------
    n_estimators, scale, n_jobs, random_state
        As for ``purely-random-forest``.
    """

    def _recipe(self, dataset: Dataset) -> Recipe:
        return Recipe((Rule(blind_rule, (PERT,)),), fallbacks=(KD_RULE,))


@parameters
class AmitGemanForestClassifier(RandomisedForest):
    """Amit and Geman's trees (``amit-geman-forest``): the best of a few random questions.

    A question is a random column and a threshold at a random row. The one that lowers the entropy
    most is asked. Every tree sees all rows.

    Parameters
    ----------
    n_queries : int or "auto", default="auto"
        Questions drawn at a node. "auto" is three times the square root of the columns.
    max_depth : int or None, default=None
    n_estimators, scale, n_jobs, random_state
        As for ``purely-random-forest``.
    """

    n_queries: Size = "auto"
    max_depth: int | None = None

    def _recipe(self, dataset: Dataset) -> Recipe:
        queries = size("n_queries", self.n_queries, 3 * math.sqrt(dataset.X.shape[1]))
        rule = Rule(blind_rule, (QUERIES, queries))
        return Recipe((rule,), max_depth=check_limit("max_depth", self.max_depth))


@parameters
class DietterichForestClassifier(RandomisedForest):
    """Dietterich's randomised trees (``dietterich-forest``): a random one of the best cuts.

    Cuts on all columns are ranked by information gain. Every tree sees all rows.

    Parameters
    ----------
    n_best : int, default=20
    max_depth : int or None, default=None
    n_estimators, scale, n_jobs, random_state
        As for ``purely-random-forest``.
    """

    n_best: int = 20
    max_depth: int | None = None

    def _recipe(self, dataset: Dataset) -> Recipe:
        best = min(check_count("n_best", self.n_best), dataset.X.size)
        rule = Rule(shortlist_rule, (best,), floats=3 * best, ints=best)
        return Recipe((rule,), max_depth=check_limit("max_depth", self.max_depth))


@parameters
class SubsampledForestClassifier(RandomisedForest):
    """Random k-d trees on small samples, with one row in each leaf (``subsampled-forest``).

    One tree answers with one nearby row's label, as the nearest-neighbour rule does. The vote of
    many averages the noise away.

    Parameters
    ----------
    n_estimators : int or "auto", default="auto"
        "auto" is the square root of the rows, and at least 100.
    max_samples : int or "auto", default="auto"
        Rows of each tree, drawn without replacement. "auto" is all rows to the power 2/3.
    scale, n_jobs, random_state
        As for ``purely-random-forest``.
    """

    n_estimators: Size = "auto"  # type: ignore[assignment]
    max_samples: Size = "auto"

    def _count(self, rows: int) -> int:
        return size("n_estimators", self.n_estimators, max(100, math.sqrt(rows)))

    def _recipe(self, dataset: Dataset) -> Recipe:
        rows = len(dataset.y)
        sample = size("max_samples", self.max_samples, rows ** (2 / 3))
        if sample > rows:
            raise InputError(f"max_samples is {sample:,}, of only {rows:,} rows.")
        return Recipe((KD_RULE,), split_pure=True, sampling=Sampling(SUBSAMPLE, sample))
