"""The target's course over time, which a model takes out before it fits, and carries on after.

A ridge regression first removes what the other columns and the seasons explain. The rest is
averaged in stretches of time and smoothed: for the whole table, and then for each series.
"""

from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.errors import check_choice, check_number
from woodgrain.data.columns import Columns
from woodgrain.data.dates import calendar_part
from woodgrain.data.encoder import Encoder
from woodgrain.data.estimator import Training
from woodgrain.data.graph import LARGEST_LOG, Exp, Gated, Linear, Node, Weighted
from woodgrain.data.monotonic import Constraints
from woodgrain.data.schema import Schema
from woodgrain.data.steps import Calendar, Curve
from woodgrain.data.structure import Structure
from woodgrain.data.time_order import CYCLES, seen_twice, time_column
from woodgrain.evaluation.objectives import Objective
from woodgrain.models.smoothing import smoothed

KINDS = ("auto", "additive", "multiplicative", "level", None)
_FEWEST_TIMES = 5
_STRETCHES, _COARSE_STRETCHES = 16, 8
_FEW_TIMES = 100
_ROUGH_PIECES, _BEND_PENALTY = 4, 3e-4  # of the trend that stands beside the other columns
_AHEAD = np.array([0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.5, 2, 3])  # spans; then it stays level
_DAMPING = 0.7  # spans: the time in which any slope fades by a factor of e
_SLOW = 0.05  # a column with less of its variance within stretches only restates the time
_LEAST_EXPLAINED = 0.3  # of the target's variance, by a category that names the series
_FEWEST_SERIES_ROWS, _MOST_SERIES = 5, 5000
_MOST_TERMS, _MOST_RIDGE_ROWS, _MOST_INDICATORS = 400, 20_000, 31
_MOST_TRENDING_CLASSES = 10
_LEAST_LEVEL = 0.05  # of the least positive target, for a trend that multiplies
_MONOTONE = 0.5  # a column's squared rank correlation with the time


@dataclass(frozen=True, eq=False)
class Trend:
    """A curve for each output. It is added, or its exponential multiplies."""

    encoder: Encoder  # of `Curve` steps alone
    multiplies: bool = False

    @classmethod
    def learn(cls, data: Training, schema: Schema, kind: str, objective: Objective) -> "Trend":
        """Of a numeric target, in a table that `has_trend`."""
        y, rows = data.y, _Rows(data.columns, data.structure, schema, data.y)
        level, positive, mean = kind == "level", y.min() >= 0 < y.max(), y.mean()
        shift = min(mean, y[y > 0].min()) if positive and not y.min() else 0.0
        logged = positive and kind != "additive"
        logged = logged and (kind == "multiplicative" or rows.prefers_logarithm(y + shift))
        curve = rows.curve(np.log(y + shift) if logged else y, data.weights, level)
        if not (logged or (positive and objective.link == "log")):
            return cls(Encoder.of(schema, [replace(curve, values=curve.values - mean)]))
        levels = np.exp(curve.values.clip(max=LARGEST_LOG)) - shift if logged else curve.values
        logs = np.log(np.maximum(levels, _LEAST_LEVEL * (shift or y.min())) / mean).clip(-30, 30)
        return cls(Encoder.of(schema, [replace(curve, values=logs)]), multiplies=True)

    @classmethod
    def of_classes(cls, data: Training, schema: Schema, train: Ints) -> "Trend | None":
        """How each class's log-odds go on after the `train` rows. Until then they are 0."""
        columns, structure = data.columns.take(train), data.structure.take(train)
        if data.classes > _MOST_TRENDING_CLASSES or not has_trend(columns, structure):
            return None
        rows, curves = _Rows(columns, structure, schema, None), []
        for label in range(data.classes):
            hits = 1.0 * (data.y[train] == label)
            curve = rows.curve(hits, data.weights[train])
            now, shares = curve.values[-len(_AHEAD) - 1], curve.values[-len(_AHEAD) - 1 :]
            # The slope of a share, over the share, is that of its logarithm.
            logs = (shares - now) / max(now, hits.mean(), 0.01)
            curves.append(replace(curve, knots=curve.knots[-len(logs) :], values=logs))
        return cls(Encoder.of(schema, curves))

    def scores(self, columns: Columns) -> Floats:
        return self.encoder.apply(columns)

    def removed(self, data: Training, objective: Objective) -> Training:
        own = self.scores(data.columns)[:, 0]
        if not self.multiplies:
            return data._replace(y=data.y - own)
        # As for an exposure, but squares would leave all the weight to the largest series.
        weights = data.weights * np.exp(own * min(objective.degree or 0, 1))
        return data._replace(y=data.y / np.exp(own), weights=weights / weights.mean())

    def restored(self, fitted: Floats, columns: Columns) -> Floats:
        own = self.scores(columns)[:, 0]
        return fitted * np.exp(own) if self.multiplies else fitted + own

    def graph(self, node: Node) -> Node:
        outputs = self.encoder.width
        curves = Linear(self.encoder, np.eye(outputs), np.zeros(outputs))
        if self.multiplies:
            return Gated((node,), Exp(curves))
        return Weighted((node, curves), np.ones(2), np.zeros(outputs))

    def text(self) -> str:
        return self.encoder.terms[0]


def has_trend(columns: Columns, structure: Structure) -> bool:
    """Whether the models have the time as a column, with enough values to show a trend."""
    j = time_column(columns, structure)
    return j is not None and len(np.unique(columns.values[:, j])) >= _FEWEST_TIMES


def trend_kind(
    model: Any, columns: Columns, structure: Structure, constraints: Constraints
) -> str | None:
    """That of the trend which the model is to learn from these rows.

    A curve could break a monotone constraint on the time, so the model then learns the time itself.
    So does a scorecard, which is added up by hand.
    """
    if (kind := getattr(model, "trend", None)) is None or getattr(model, "points", False):
        return None
    check_choice("trend, unless None,", kind, KINDS[:-1])
    free = time_column(columns, structure) not in constraints
    return kind if free and has_trend(columns, structure) else None


def without_slow_columns(
    encoder: Encoder, columns: Columns, structure: Structure, y: Floats
) -> Encoder:
    """For what a trend leaves: no column that merely restates the time, or the time itself."""
    slow = _Rows(columns, structure, encoder.schema, y).slow
    return encoder.without(lambda step: step.sources[0] in slow and not isinstance(step, Calendar))


def recent_first(model: Any, data: Training) -> Training:
    """With weights that halve with age, if the model has a `half_life`."""
    half_life, time = getattr(model, "half_life", None), data.structure.time
    if half_life is None:
        return data
    check_number("half_life, a share of the rows' span,", half_life, 0.01)
    if time is None:
        return data
    weights = data.weights * 0.5 ** ((time.max() - time) / np.ptp(time) / half_life)
    return data._replace(weights=weights / weights.mean())


def series_column(columns: Columns, y: Floats) -> int | None:
    """The category whose values best tell the target's level, if any tells much of it."""
    found, y = {}, y / (np.abs(y).max() or 1)
    for j, levels in enumerate(columns.levels):
        if levels and 1 < len(levels) <= _MOST_SERIES:
            codes = _codes(columns.values[:, j])
            if len(y) >= _FEWEST_SERIES_ROWS * (count := codes.max() + 1):
                found[j] = _within(y, codes).var() * len(y) / (len(y) - count)
    best = min(found, key=found.__getitem__, default=None)
    return None if best is None or found[best] >= (1 - _LEAST_EXPLAINED) * y.var() else best


class _Rows:
    """The rows by their time and series. Without a target `y`, they are all one series."""

    def __init__(self, columns: Columns, structure: Structure, schema: Schema, y: Floats | None):
        j = time_column(columns, structure)
        assert j is not None
        self.columns, self.time = columns, columns.values[:, j]
        self.sources: tuple[int, ...] = (j,)
        self.series, self.count = np.zeros(len(columns), np.int64), 0
        k = None if y is None else series_column(columns, y)
        if k is not None and k in schema.positions:
            self.sources, self.series = (j, k), schema.codes(columns)[k]
            self.count = len(schema.positions[k])
        self.age = (self.time - self.time.min()) / np.ptp(self.time)
        self.times = len(np.unique(self.time))
        coarse = self._stretches(min(_COARSE_STRETCHES, self.times // 2))
        self.cells = _codes(self.series * _COARSE_STRETCHES + coarse)
        self.slow = {j} | {k for k, own in enumerate(columns.values.T) if self._is_slow(k, own)}

    def prefers_logarithm(self, y: Floats) -> bool:
        """By the likelihood of Box and Cox, of the rows about their stretch's mean."""
        logs = np.log(y / y.max())
        plain, logged = (_within(own, self.cells).var() for own in (y / y.max(), logs))
        return bool(logged * np.exp(2 * logs.mean()) < plain)

    def curve(self, y: Floats, weights: Floats, level: bool = False) -> Curve:
        """A `level` curve stays where the rows end."""
        unit = np.abs(y).max() or 1.0  # so that no square overflows
        y = self._adjusted(y / unit, weights)
        # A short stretch would take a passing spell for the last level. But where a series has few
        # times, each is needed to tell where it ends.
        stretch = self._stretches(_STRETCHES * (2 if self.times <= _FEW_TIMES else 1))
        ages = np.bincount(stretch, self.age) / np.bincount(stretch)
        knots = np.unique(np.concatenate([[0, 1], ages.round(6).clip(0, 1)]))
        damped = _DAMPING * (1 - np.exp(-_AHEAD / _DAMPING))
        at, knots = np.append(knots, 1 + damped * (not level)), np.append(knots, 1 + _AHEAD)

        def smooth(values: Floats, series: Ints) -> Floats:
            cells, shape = series * len(ages) + stretch, (series.max() + 1, len(ages))
            mass = np.bincount(cells, weights, np.prod(shape)).reshape(shape)
            sums = np.bincount(cells, weights * values, mass.size).reshape(shape)
            return smoothed(ages, sums / np.where(mass > 0, mass, 1), mass, at)

        common = y
        if self.count:  # series that come or go must not move the common curve
            for _ in range(3):
                common = y - _means(y - _means(common, stretch, weights), self.series, weights)
        table = np.tile(smooth(common, 0 * stretch), (self.count + 1, 1))
        if self.count:
            present, series = np.unique(self.series, return_inverse=True)
            own = smooth(y - np.interp(self.age, knots, table[0]), series)
            table[present[present < self.count]] += own[present < self.count]
        times = self.time.min() + knots * np.ptp(self.time)
        rising = np.append(True, np.diff(times) > 0)
        return Curve(self.sources, times[rising], unit * table[:, rising].ravel(), self.time.max())

    def _stretches(self, count: int) -> Ints:
        ranks = _codes(self.time)
        return ranks * min(count, self.times) // self.times

    def _is_slow(self, j: int, cells: Floats) -> bool:
        known = ~np.isnan(cells)
        if self.columns.levels[j] is not None or not known.any():
            return False
        cells = cells[known] / (np.abs(cells[known]).max() or 1)
        series = _codes(self.series[known])
        orders = (_codes(own).astype(float) for own in (cells, self.time[known]))
        ranks = np.stack([_within(own, series) for own in orders])
        # One that rises and falls, such as a price, has an effect that the trend cannot stand for.
        if (ranks[0] @ ranks[1]) ** 2 < _MONOTONE * np.prod((ranks**2).sum(axis=1)):
            return False
        stretches = _codes(self.cells[known])
        freedom = 1 - (stretches.max() + 1) / len(cells)
        return bool(_within(cells, stretches).var() < _SLOW * freedom * cells.var())

    def _adjusted(self, y: Floats, weights: Floats) -> Floats:
        """Less what the other columns explain, beside a rough trend and each series' level."""
        if not (terms := self._terms()[:_MOST_TERMS]):
            return y
        rows = np.random.default_rng(0).permutation(len(y))[:_MOST_RIDGE_ROWS]
        series, sizes = self.series[rows], np.bincount(self.series)[self.series[rows]]

        def sampled(own: Array) -> Floats:
            """`_within` the series, of only the sample: a matrix of all the rows would be large."""
            return own[rows] - np.bincount(self.series, own)[series] / sizes

        units = np.array([own.std() or 1 for own in terms])
        pieces = min(_ROUGH_PIECES, self.times // 3)
        rough = (np.maximum(self.age - k / pieces, 0) for k in range(pieces))
        every = np.array([*map(sampled, chain(terms, rough, [y]))])
        every[: len(terms)] /= units[:, None]
        every *= np.sqrt(weights[rows] / weights[rows].mean())
        products = every @ every.T
        # Over two years, free bends could zigzag with the seasons and be taken for the trend.
        bends = [_BEND_PENALTY * len(rows)] * (pieces - 1)
        penalty = np.diag([*[1 + 0.1 * len(terms)] * len(terms), 1e-4, *bends])
        slopes = np.linalg.solve(products[:-1, :-1] + penalty, products[:-1, -1])[: len(terms)]
        return y - sum(k * (own - own.mean()) for k, own in zip(slopes / units, terms, strict=True))

    def _terms(self) -> list[Array]:
        """The seasons, each category's indicators, and each number with a bend at its terciles."""
        columns, terms, j = self.columns, [], self.sources[0]
        for part in ("month", "weekday", "hour") if columns.kinds[j].dated else ():
            if seen_twice(self.time, CYCLES[part]):
                terms += _indicators(np.floor(calendar_part(self.time, part, columns.zones.get(j))))
        for k, cells in enumerate(columns.values.T):
            known = ~np.isnan(cells)
            if k in self.slow or k in self.sources or not known.any() or len(terms) > _MOST_TERMS:
                continue
            if columns.levels[k] is not None:
                terms += _indicators(cells)
                continue
            low, *bends, high = np.quantile(cells[known], [0.002, 1 / 3, 2 / 3, 0.998])
            cells = np.where(known, cells, bends[0]).clip(low, high) / (max(-low, high) or 1)
            terms += [np.maximum(cells, at / (max(-low, high) or 1)) for at in (low, *bends)]
        return terms


def _codes(values: Any) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _indicators(values: Floats) -> list[Array]:
    codes = _codes(values)
    commonest = np.argsort(-np.bincount(codes), kind="stable")[:_MOST_INDICATORS]
    return [codes == code for code in commonest] if codes.any() else []


def _means(values: Floats, cells: Ints, weights: Floats | None = None) -> Floats:
    """For each row, the mean of its cell."""
    sums = np.bincount(cells, values if weights is None else weights * values)
    return sums[cells] / np.bincount(cells, weights)[cells]


def _within(values: Floats, cells: Ints) -> Floats:
    return values - _means(values, cells)
