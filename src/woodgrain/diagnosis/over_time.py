"""What the forward folds show: naive forecasts, the error by distance, and what has changed."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.results import Result
from woodgrain._base.seeds import generator
from woodgrain.data.dates import DAY, YEAR, as_times
from woodgrain.data.time_order import distances, seen_twice
from woodgrain.diagnosis.experiment import Experiment
from woodgrain.evaluation.estimators import bind_light
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.loop import cross_predict
from woodgrain.evaluation.splits import seeded
from woodgrain.models.auto.members import BOOSTER
from woodgrain.models.trend import series_column

Change = Literal["rising level", "falling level", "wandering level", "relation", "season"]

LAST_LEVEL, LAST_SEASON = "the last period's level", "the same time last season"
_PERIODS, _POINTS, _DISTANCES = 32, 120, 4
_SEASONS = (364 * DAY, 7 * DAY, DAY)  # a year of whole weeks keeps the weekday
_COSTLY, _LEAST_Z = 1.25, 3  # times the squared error on shuffled rows, and that excess's z
_WORSE = 1.1  # times the loss just after a fit: it is then time to fit again
_STEADY, _SEASONAL = 0.6, 0.4  # a level's correlation with time; a yearly wave's share of the rest


@dataclass(frozen=True, eq=False, repr=False)
class OverTime(Result):
    """Distances are in seconds if the time is `dated`, and otherwise in its own units.

    Attributes:
        horizon: the greatest distance from the last training row at which a row was tested.
        naive: the score of each forecast that needs no model, on the leaderboard's rows.
        course: ``time, observed, predicted``: the means in stretches of time. For classes they are
            the share of the positive class, or else of the commonest.
        by_distance: ``distance, score`` of the rows tested up to each distance, after the last.
        refit_after: the distance beyond which the loss was a tenth above that of the nearest rows,
            or None if it stayed below that.
        change: what makes later rows clearly harder than shuffled ones, or None if they are not.
        shuffled: a light model's score on the same rows, if it may learn from later ones too.
    """

    dated: bool
    horizon: float
    naive: dict[str, float]
    course: pd.DataFrame
    by_distance: pd.DataFrame
    refit_after: float | None
    change: Change | None
    shuffled: float


def over_time(experiment: Experiment, best: HeldOut) -> OverTime | None:
    """None unless the rows have a time."""
    if experiment.problem.structure.time is None:
        return None
    rows, score = _Timed(experiment), experiment.score
    ahead = distances(rows.time, [fold[:2] for fold in experiment.folds])[best.rows]
    ends = np.unique(np.quantile(ahead, np.arange(1, _DISTANCES + 1) / _DISTANCES, method="higher"))
    scores = np.array([score(best.take(ends.searchsorted(ahead) == k)) for k in range(len(ends))])
    # A loss that comes down again was only high by chance.
    worse = np.fmin.accumulate(score.loss(scores)[::-1])[::-1] > _WORSE * score.loss(scores[0])
    shuffled = _shuffled(experiment, best.rows)
    naive = {name: experiment.held_out(best.rows, own[best.rows]) for name, own in rows.naive()}
    return OverTime(
        dated=rows.dated,
        horizon=float(ends[-1]),
        naive={name: score(held) for name, held in naive.items()},
        course=rows.course(best),
        by_distance=pd.DataFrame({"distance": ends, "score": scores}),
        refit_after=float(ends[worse.argmax() - 1]) if worse.any() else None,
        change=rows.change(best, shuffled),
        shuffled=score(shuffled),
    )


def _shuffled(experiment: Experiment, rows: Ints) -> HeldOut:
    problem = experiment.problem
    problem = replace(problem, structure=replace(problem.structure, time=None))
    random, light = generator(experiment.seed, "shuffled"), experiment.score.name
    fits = cross_predict(
        [bind_light(BOOSTER, problem, light)],
        seeded(problem.folds(random), random),
        n_jobs=experiment.n_jobs,
        label="Testing on shuffled rows",
    )[BOOSTER]
    return experiment.held_out(rows, experiment.output(fits)[rows])


class _Timed:
    """The target as rows × outputs, of rates or of 0/1 for each class, by time and series."""

    def __init__(self, experiment: Experiment) -> None:
        problem = experiment.problem
        structure, columns, ones = problem.weighted, problem.columns, np.ones(len(problem))
        assert structure.time is not None
        self.experiment, self.time = experiment, structure.time
        self.dated = structure.dated
        self.exposure = ones if structure.exposure is None else structure.exposure
        self.weights = self.exposure * (ones if structure.weights is None else structure.weights)
        self.series, self.shown = np.zeros(len(problem), np.int64), 0
        if problem.values is None:
            self.y = np.eye(len(problem.classes))[problem.labels]
            two = len(problem.classes) == 2
            self.shown = experiment.positive if two else int(problem.counts.argmax())
        else:
            self.y = (problem.values / self.exposure)[:, None]
            if (k := series_column(columns, self.y[:, 0])) is not None:
                self.series = np.unique(columns.values[:, k], return_inverse=True)[1]

    def naive(self) -> list[tuple[str, Floats]]:
        folds, problem = self.experiment.folds, self.experiment.problem
        seasons: dict[str, float | None] = {LAST_LEVEL: None}
        if self.dated and problem.values is not None:
            step, seen = np.median(np.diff(np.unique(self.time))), np.ptp(self.time[folds[0].train])
            fitting = [season for season in _SEASONS if 2 * step < season <= seen + step]
            seasons |= {LAST_SEASON: fitting[0]} if fitting else {}
        found = []
        for name, season in seasons.items():
            output = np.full(self.y.shape, np.nan)
            for train, test, _ in folds:
                output[test] = self._repeated(train, test, season)
            if problem.values is None:  # a class that the last period lacks is still possible
                found.append((name, 0.99 * output + 0.01 / len(problem.classes)))
            else:
                floor = self.experiment.score.objective.floor(self.y[:, 0])
                found.append((name, np.maximum(output[:, 0], floor) * self.exposure))
        return found

    def _repeated(self, train: Ints, test: Ints, season: float | None) -> Floats:
        """The mean of each row's series in its last period, or whole seasons before the row."""
        time, end = self.time[train], self.time[train].max()
        periods, wanted = self._stretches(time, _PERIODS), np.full(len(test), end)
        if season is not None:
            periods = np.round((time - end) / (season / 364)).astype(np.int64)
            wanted = self.time[test] - season * np.ceil((self.time[test] - end) / season)
        known = self._means(
            train, np.column_stack([time, self.y[train]]), self.series[train], periods
        )
        known = known.rename(columns={0: "time"}).assign(series=known.index.get_level_values(0))
        asked = pd.DataFrame({"time": wanted, "series": self.series[test]}).sort_values("time")
        found = pd.merge_asof(
            asked, known.sort_values("time"), on="time", by="series", direction="nearest"
        )
        answers = found.set_axis(asked.index).sort_index().iloc[:, 2:].to_numpy()
        overall = np.average(self.y[train], axis=0, weights=self.weights[train])
        return np.where(np.isnan(answers), overall, answers)

    def course(self, best: HeldOut) -> pd.DataFrame:
        every, stretches = np.arange(len(self.time)), self._stretches(self.time, _POINTS)
        found = self._means(every, np.column_stack([self.time, self.y[:, self.shown]]), stretches)
        predicted = self._means(best.rows, self._output(best), stretches[best.rows])[self.shown]
        time = as_times(found[0].to_numpy().round(), "datetime64") if self.dated else found[0]
        return pd.DataFrame({"observed": found[1], "predicted": predicted}).assign(time=time)[
            ["time", "observed", "predicted"]
        ]

    def change(self, best: HeldOut, shuffled: HeldOut) -> Change | None:
        """The level is to blame if the right one in each block would remove half of the excess."""
        rows, unit = best.rows, np.abs(self.y).max()
        weights = self.weights[rows] / self.weights[rows].mean()
        misses, least = ((self.y[rows] - self._output(own)) / unit for own in (best, shuffled))
        later, mixed = ((own**2).sum(axis=1) * weights for own in (misses, least))
        excess = later - mixed
        clear = excess.mean() * np.sqrt(len(rows)) > _LEAST_Z * excess.std()
        if not (clear and later.mean() > _COSTLY * mixed.mean()):
            return None
        cells = [self.series[rows], self._stretches(self.time[rows], _PERIODS // 2)]
        levelled = pd.DataFrame(misses).groupby(cells).transform("mean").to_numpy()
        if (levelled**2).sum(axis=1) @ weights < excess.sum() / 2:
            return "relation"
        every, y = np.arange(len(self.time)), self.y[:, self.shown] / unit
        y = y - pd.Series(y).groupby(self.series).transform("mean").to_numpy()
        stretches = self._stretches(self.time, _PERIODS)
        time, level = self._means(every, np.column_stack([self.time, y]), stretches).to_numpy().T
        if self._has_unseen_season(time, level):
            return "season"
        steady = np.corrcoef(time, level)[0, 1] if np.ptp(level) else 0
        if abs(steady) < _STEADY:
            return "wandering level"
        return "rising level" if steady > 0 else "falling level"

    def _has_unseen_season(self, time: Floats, level: Floats) -> bool:
        first = self.time[self.experiment.folds[0].train]
        if not self.dated or np.ptp(time) < 1.25 * YEAR or seen_twice(first, YEAR):
            return False
        years = (time - time[0]) / YEAR
        terms = np.column_stack(
            [years**0, years, np.sin(2 * np.pi * years), np.cos(2 * np.pi * years)]
        )
        line, wave = (
            np.var(level - own @ np.linalg.lstsq(own, level)[0]) for own in (terms[:, :2], terms)
        )
        return bool(wave < (1 - _SEASONAL) * line)

    def _output(self, held: HeldOut) -> Floats:
        if held.classes:
            return held.probabilities
        return (held.predicted / self.exposure[held.rows])[:, None]

    def _means(self, rows: Ints, values: Floats, *keys: Ints) -> pd.DataFrame:
        weights = pd.Series(self.weights[rows])
        sums = pd.DataFrame(values).mul(weights, axis=0).groupby([*keys]).sum()
        return sums.div(weights.groupby([*keys]).sum(), axis=0)

    @staticmethod
    def _stretches(time: Floats, count: int) -> Ints:
        times, ranks = np.unique(time, return_inverse=True)
        return ranks * min(count, len(times)) // len(times)
