"""Newton boosting of the tables, for all the folds at once, with momentum and early stopping."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from scipy import sparse

from woodgrain._base import deadline
from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain.data.structure import Folds
from woodgrain.models.additive.bins import Binned
from woodgrain.models.additive.trees import PAIR_BINS, Crosses, Stumps
from woodgrain.models.boosted.losses import Loss, NumberLoss

Pairs = Sequence[tuple[Binned, Binned]]

_RATE, _MOMENTUM = 0.15, 0.85
_PENALTY_ROWS = 2  # a leaf is drawn towards 0 as by this many rows
_LONGEST_STEP = 1.0  # for any row in one round, in log-odds or logarithms
_ROUNDS_A_CHECK = 4
_LEAST_FALL = 3e-5  # of the loss, for each round
_LEAST_LOSS = 0.02  # of the first; below it, falls are measured against this
_ROUNDED = 0.5  # median residuals, within which the pinball loss is a parabola
_LARGEST_LOG = 15


class Boosting:
    """A model for each fold. Arrays have a column for each fold and output, in that order."""

    def __init__(self, columns: Sequence[Binned], signs: Floats, loss: Loss, folds: Folds) -> None:
        self.columns, self.signs, self.loss, self.folds = columns, signs, loss, folds
        self.outputs, rows = len(loss.outputs), len(loss.labels)
        self.logged = isinstance(loss, NumberLoss) and loss.name == "tweedie"
        weights = np.zeros((rows, len(folds)), np.float32)
        for k, (train, _) in enumerate(folds):
            weights[train, k] = loss.weights[train]
        self._weights = np.repeat(weights, self.outputs, axis=1)
        labels = loss.labels[:, None]
        if not isinstance(loss, NumberLoss):
            labels = labels == (np.arange(self.outputs) if self.outputs > 1 else 1)
        self._truth = np.tile(labels, len(folds)).astype(np.float32)

        self._stumps = Stumps(columns, signs)
        self._design = design([own.bins for own in columns], self._stumps.sizes)
        self._singles = self._design.shape[1]
        self.pairs: list[tuple[Binned, Binned]] = []
        self.intercepts = np.tile(loss.start, len(folds))
        self.tables = np.zeros((self._singles, len(self.intercepts)))
        self._allowed = np.ones(self.tables.shape, np.float32)
        self.rounds, self.scores = 0, self._scores()
        usual = self.derivatives()[1].mean(axis=0, dtype=float)
        self.penalty = _PENALTY_ROWS * min(1, rows / 1000) * usual + 1e-9
        self._floor = _LEAST_LOSS * self.held_out_loss(self.scores)

    @property
    def sizes(self) -> Ints:
        """Each term's cells."""
        return np.append(self._stumps.sizes, np.full(len(self.pairs), PAIR_BINS**2)).astype(int)

    def by_term(self) -> list[Floats]:
        """Each column's table and then each pair's, as cells × folds × outputs."""
        tables = self.tables.reshape(len(self.tables), len(self.folds), self.outputs)
        return np.split(tables, self.sizes.cumsum()[:-1])

    def cells(self, term: int) -> Array:
        """Each row's cell in a term's table."""
        if term < len(self.columns):
            return self.columns[term].bins
        first, second = self.pairs[term - len(self.columns)]
        return first.bins * PAIR_BINS + second.bins

    def spreads(self) -> Floats:
        """Each term's variance over the rows, for each fold."""
        mass = self._design.T @ (self.loss.weights / len(self.scores)).astype(np.float32)
        starts, weighted = self.sizes.cumsum() - self.sizes, mass[:, None] * self.tables
        means, squares = (
            np.add.reduceat(own, starts) for own in (weighted, weighted * self.tables)
        )
        return np.maximum(squares - means**2, 0).reshape(len(starts), -1, self.outputs).sum(axis=2)

    def add(self, pairs: Pairs, allowed: Array) -> None:
        """`allowed` is pairs × folds."""
        self.pairs += pairs
        self._crosses = Crosses(self.pairs)
        self._design = sparse.hstack([self._design, pair_design(pairs, PAIR_BINS)], "csr")
        more = allowed.repeat(PAIR_BINS**2, axis=0).repeat(self.outputs, axis=1)
        self._allowed = np.vstack([self._allowed, more])
        self.tables = np.vstack([self.tables, np.zeros(more.shape)])

    def keep_pairs(self, kept: Array) -> None:
        """Forget the others, and restart."""
        cells = np.append(np.ones(self._singles, bool), kept.repeat(PAIR_BINS**2))
        self.pairs, self._design = [*compress(self.pairs, kept)], self._design[:, cells]
        self._allowed, self.tables = self._allowed[cells], self.tables[cells]
        if self.pairs:
            self._crosses = Crosses(self.pairs)
        self.restart()

    def restart(self, allowed: Array | None = None) -> None:
        """From nothing, with only the terms that are `allowed` in each fold: terms × folds."""
        if allowed is not None:
            self._allowed *= allowed.repeat(self.sizes, axis=0).repeat(self.outputs, axis=1)
        self.tables, self.intercepts = 0 * self.tables, np.tile(self.loss.start, len(self.folds))
        self.rounds, self.scores = 0, self._scores()

    def run(self, most: int, power: int = 2, patience: int = 3) -> float:
        """Boost until the held-out loss stops falling. Returns that loss.

        A higher `power` is greedier. `patience` counts checks without a fall.
        """
        least = self.held_out_loss(self.scores)
        best, done = (0, self.tables, self.intercepts), 0
        velocity, motion = np.zeros(self.tables.shape), np.zeros_like(self.scores)
        while done < min(most, 1.15 * best[0] + patience * _ROUNDS_A_CHECK):
            deadline.check()
            for turn in range(min(_ROUNDS_A_CHECK, most - done)):
                # The momentum grows, so that a weak signal is not overshot.
                self._round(velocity, motion, min(_MOMENTUM, done / (done + 8)), power, turn == 0)
                done += 1
            loss = self.held_out_loss(self.scores)
            if loss + _LEAST_FALL * (done - best[0]) * max(loss, self._floor) < least:
                least, best = loss, (done, self.tables, self.intercepts)
        rounds, self.tables, self.intercepts = best
        self.rounds, self.scores = self.rounds + rounds, self._scores()
        return least

    def _round(
        self, velocity: Floats, motion: Array, momentum: float, power: int, prepare: bool
    ) -> None:
        """`velocity` is the tables' last change, and `motion` the scores'."""
        (gradients, hessians), singles = self.derivatives(), self._singles
        ones = np.ones(len(gradients), np.float32)
        shift = (ones @ gradients) / (ones @ hessians + self.penalty) / min(self.outputs, 2)
        if prepare:
            sums = self._design.T @ hessians
            self._stumps.prepare(sums[:singles].astype(float), self.penalty)
            if self.pairs:
                self._crosses.prepare(sums[singles:], self.penalty)
        sums, direction = self._design.T @ gradients, np.empty(self.tables.shape)
        direction[:singles] = self._stumps.direction(
            sums[:singles].astype(float), self.tables[:singles], power
        )
        if self.pairs:
            direction[singles:] = self._crosses.direction(sums[singles:], power)
        direction *= self._allowed
        direction /= self._by_fold(np.abs(direction).sum(axis=0)) + 1e-300
        change = self._design @ direction.astype(np.float32)

        # A share of the step that a line search would take.
        slope = self._by_fold(ones @ (gradients * change))
        curvature = self._by_fold(ones @ (hessians * change * change))
        step = _RATE * np.maximum(slope, 0) / (curvature + 1e-30)
        if self.logged or not isinstance(self.loss, NumberLoss):
            longest = np.abs(change).max() + 1e-30
            step, shift = np.minimum(step, _LONGEST_STEP / longest), shift.clip(-1, 1)
        velocity *= momentum
        velocity += step * direction
        motion *= momentum
        motion += step.astype(np.float32) * change
        if self._stumps.constrained:
            velocity[:singles] += self._stumps.correction((self.tables + velocity)[:singles])
            motion[:] = self._design @ velocity.astype(np.float32)
        self.tables, self.intercepts = self.tables + velocity, self.intercepts + shift
        self.scores += motion
        self.scores += shift.astype(np.float32)

    def _by_fold(self, values: Array) -> Floats:
        return values.reshape(-1, self.outputs).sum(axis=1, dtype=float).repeat(self.outputs)

    def _scores(self) -> Array:
        return self._design @ self.tables.astype(np.float32) + self.intercepts.astype(np.float32)

    def derivatives(self) -> tuple[Array, Array]:
        """The weighted negative gradients and Hessians, which are 0 outside a fold's own rows."""
        loss, weights, predicted = self.loss, self._weights, self.predicted(self.scores)
        misses = self._truth - predicted
        if not isinstance(loss, NumberLoss):
            return weights * misses, weights * predicted * (1 - predicted)
        if loss.name == "quantile":
            own = [loss.objective.working_weights(loss.labels, p, _ROUNDED) for p in predicted.T]
            weights = weights * np.stack(own, axis=1, dtype=np.float32)
        if not self.logged:
            return weights * misses, weights
        weights = weights * predicted ** (1 - getattr(loss.objective, "power", 1))
        return weights * misses, weights * predicted

    def predicted(self, scores: Array) -> Array:
        """The inverse of the link."""
        if isinstance(self.loss, NumberLoss):
            return np.exp(scores.clip(-_LARGEST_LOG, _LARGEST_LOG)) if self.logged else scores
        if self.outputs == 1:
            return 1 / (1 + np.exp(-scores.clip(-2 * _LARGEST_LOG, 2 * _LARGEST_LOG)))
        # SciPy's softmax is several times slower along so short an axis.
        odds = np.exp(scores.clip(-4 * _LARGEST_LOG, 4 * _LARGEST_LOG)).reshape(-1, self.outputs)
        return (odds / (odds @ np.ones((self.outputs, 1), odds.dtype))).reshape(scores.shape)

    def held_out(self, scores: Array) -> tuple[Ints, Floats]:
        """The rows that the folds test, and each one's scores in its own fold: rows × outputs."""
        by_fold = scores.reshape(len(scores), -1, self.outputs)
        own = [by_fold[test, k] for k, (_, test) in enumerate(self.folds)]
        return np.concatenate([test for _, test in self.folds]), np.concatenate(own, dtype=float)

    def answers(self, scores: Floats) -> Floats:
        """From rows × outputs, as the loss takes them."""
        return self.predicted(scores) if self.outputs > 1 else self.predicted(scores)[:, 0]

    def held_out_loss(self, scores: Array) -> float:
        rows, own = self.held_out(scores)
        return self.loss.total(rows, self.answers(own))


def design(cells: Sequence[Array], sizes: Ints) -> sparse.csr_array:
    """Rows × all the terms' cells, with a 1 in each term."""
    rows, terms = len(cells[0]), len(cells)
    kind = np.int32 if rows * terms < 2**31 else np.int64
    places = np.stack(cells, axis=1, dtype=kind) + (sizes.cumsum() - sizes).astype(kind)
    parts = (
        np.ones(places.size, np.float32),
        places.ravel(),
        np.arange(rows + 1, dtype=kind) * terms,
    )
    return sparse.csr_array(parts, (rows, sizes.sum()))


def pair_design(pairs: Pairs, side: int, rows: slice = slice(None)) -> sparse.csr_array:
    cells = [first.bins[rows] * side + second.bins[rows] for first, second in pairs]
    return design(cells, np.full(len(pairs), side**2))
