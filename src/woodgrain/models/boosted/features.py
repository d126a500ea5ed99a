"""The encoded columns that each fold's booster gets. None is learnt from the fold's test rows."""

from collections.abc import Iterable
from copy import copy
from itertools import combinations
from typing import Any

import numpy as np

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.progress import listening
from woodgrain.data.columns import as_columns
from woodgrain.data.encoder import Encoder
from woodgrain.data.estimator import Training
from woodgrain.data.monotonic import Constraints, keeps_order, sign_of
from woodgrain.data.steps import Ordinal, Pair, Step, Sum
from woodgrain.data.target_encoding import LevelStatistics, Targets
from woodgrain.data.text.features import scored_texts
from woodgrain.registry import make_classifier, make_regressor

# A pair of numbers and an operation, or the one or two columns of some level statistics.
Candidate = tuple[int, int, str] | tuple[int, ...]

_MOST_LEVELS_IN_SETS = 32  # with more, the best set of levels is mostly luck
_FEWEST_LEVELS_FOR_STATISTICS = 13
_MOST_LEVELS_IN_RANDOM_SETS = 4
_MOST_FILLED_LEVELS, _FILLED_ROWS = 250, 40  # for each level, on average
_FEWEST_PAIRED, _MOST_PAIRED = 3, 8
DIRECTION_DEPTH = 3
_LEAF_SHARES = {DIRECTION_DEPTH: 0.04, 4: 0.025, 5: 0.015, 6: 0.01}  # of the rows, by depth
_MOST_DIRECTION_ROWS = 100_000
_TAIL = 0.005  # directions are fitted with this share of each end of a column pulled in


class Features:
    """Makes steps, each with its column for all the rows. A step is shared by all the folds."""

    def __init__(
        self,
        data: Training,
        encoder: Encoder,
        targets: Targets,
        random_cuts: bool,
        constraints: Constraints | None = None,
    ):
        self.constraints = constraints or {}
        self.data, self.encoder, self._targets = data, encoder, targets
        self.inputs = encoder.inputs(data.columns)
        self._statistics: dict[tuple[int, ...], LevelStatistics] = {}
        self._pairs: dict[Candidate, Pair] = {}
        in_sets = _MOST_LEVELS_IN_RANDOM_SETS if random_cuts else _MOST_LEVELS_IN_SETS
        self._never_in_sets = scored_texts(encoder.steps)
        levels = [step.size if isinstance(step, Ordinal) else 0 for step in encoder.steps]
        for j, step in enumerate(encoder.steps):
            if levels[j] and step.sources[0] in self._never_in_sets:
                levels[j] = _MOST_LEVELS_IN_SETS + 1
        self._plain = {
            step: data.X[:, j] for j, step in enumerate(encoder.steps) if levels[j] <= in_sets
        }
        self._looked_up = [
            step.sources
            for step, size in zip(encoder.steps, levels, strict=True)
            if size > in_sets or size >= _FEWEST_LEVELS_FOR_STATISTICS
        ]

    def with_sets(self) -> "Features | None":
        """These features, but categories of well-filled levels are cut by sets, with no statistics.

        Cross-fitting blurs a statistic, so where there is little noise a tree cannot tell the
        levels apart by it. None if there is no such category.
        """
        filled = {
            step: self.data.X[:, j]
            for j, step in enumerate(self.encoder.steps)
            if isinstance(step, Ordinal)
            and step.sources in self._looked_up
            and step.source not in self._never_in_sets
            and step.size <= min(_MOST_FILLED_LEVELS, len(self.data.y) / _FILLED_ROWS)
        }
        if not filled:
            return None
        other, sources = copy(self), {step.sources for step in filled}
        other._plain = self._plain | filled
        other._looked_up = [own for own in self._looked_up if own not in sources]
        return other

    def with_level_pairs(self, ranked: list[int]) -> "Features | None":
        """These features, and statistics for every pair of the strongest many-level categories.

        Each pair may tell too little to be chosen by itself, and all together tell much. None if
        there are too few such categories.
        """
        many = [j for j in ranked if (j,) in self._looked_up and j not in self._never_in_sets]
        many = [j for j in many if len(self.encoder.schema.levels[j] or ()) > _MOST_LEVELS_IN_SETS]
        if len(many) < _FEWEST_PAIRED:
            return None
        other = copy(self)
        other._looked_up = [*self._looked_up, *combinations(sorted(many[:_MOST_PAIRED]), 2)]
        return other

    def columns(self, train: Ints, chosen: Iterable[Candidate] = ()) -> dict[Step, Floats]:
        """The table's own columns, its categories' statistics, and the `chosen` candidates."""
        columns = dict(self._plain)
        candidate: Any
        for candidate in (*self._looked_up, *chosen):
            if len(candidate) == 3:
                step = self._pairs.setdefault(candidate, Pair(candidate[:2], candidate[2]))
                columns[step] = self.encoded(step)
                continue
            if candidate not in self._statistics:
                self._statistics[candidate] = LevelStatistics(self.inputs, candidate, self._targets)
            columns.update(self._statistics[candidate].cross_fitted(train).items())
        return columns

    def params(self, steps: Iterable[Step]) -> dict[str, Any]:
        """LightGBM's monotone constraints, for these columns."""
        if not self.constraints:
            return {}
        assert all(keeps_order(step, self.constraints) for step in steps)
        return {"monotone_constraints": [sign_of(step, self.constraints) for step in steps]}

    def directions(
        self,
        rows: Ints,
        sources: list[int],
        seed: int,
        n_trees: int = 1,
        depth: int = DIRECTION_DEPTH,
    ) -> dict[Step, Floats]:
        """The weighted sums of these numbers on which the top of an oblique tree cuts."""
        rows = np.random.default_rng(seed).permutation(rows)[:_MOST_DIRECTION_ROWS]
        data, values = self.data, self.inputs.values[rows][:, sources]
        known = np.flatnonzero(~np.isnan(values).all(axis=0))
        if len(known) < 2:
            return {}
        values, columns = values[:, known], np.array(sources)[known]
        low, fills, high = np.nanquantile(values, [_TAIL, 0.5, 1 - _TAIL], axis=0, method="lower")
        values = np.where(np.isnan(values), fills, values).clip(low, high)
        make, rule = (make_classifier, "canonical") if data.classes else (make_regressor, "ridge")
        forest = make(
            "oblique-forest", rules=rule, max_features=None, smoothing=0, random_state=seed
        ).set_params(n_estimators=n_trees, max_depth=depth, min_samples_leaf=_LEAF_SHARES[depth])
        with listening():
            trees = forest.fit(as_columns(values), data.y[rows], data.weights[rows])._grown()
        steps = []
        for tree in (trees[number] for number in range(len(trees))):
            for node in np.flatnonzero(tree.arrays.nodes["child"]):
                _, terms, weights, _ = tree.cut(node)
                if len(terms) > 1:
                    sizes = np.abs(weights) * forest._spread[terms]
                    # The strongest term gets a weight of 1, and the rest are short enough to print.
                    short = [float(f"{w:.4g}") for w in weights / weights[sizes.argmax()]]
                    own, sizes = tuple(columns[terms].tolist()), sizes / sizes.max()
                    steps.append(Sum(own, np.array(short), fills[terms], sizes.clip(1e-9)))
        return {step: self.encoded(step) for step in steps}

    def encoded(self, step: Step) -> Floats:
        column = np.zeros((len(self.data.y), 1))
        step.encode(self.inputs, column)
        return column[:, 0]
