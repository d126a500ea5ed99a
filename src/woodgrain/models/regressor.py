"""The base of the regressors, which gives each its score, exposure, bounds and intervals."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.errors import InputError, check_number
from woodgrain._base.seeds import generator
from woodgrain.data.columns import Columns
from woodgrain.data.encoder import Encoder
from woodgrain.data.estimator import TableRegressor, Target, Training
from woodgrain.data.graph import Node
from woodgrain.data.row_arguments import checked_exposure
from woodgrain.data.structure import Structure
from woodgrain.evaluation.objectives import Objective
from woodgrain.evaluation.scores import SCORES, choose_score, default_scoring
from woodgrain.evaluation.testing import answered, cross_validated
from woodgrain.models.intervals import Intervals
from woodgrain.models.output import Output, natural_bounds
from woodgrain.models.trend import Trend, recent_first, trend_kind, without_slow_columns

_MOST_GROWTH = 10  # times the largest target: a far-out row's exponential must not run away
_MOST_GROWTH_IN_TIME = 100


class Regressor(TableRegressor):
    """A subclass's `_fit` and `_predict` aim at `_objective`, for the given `y` and `weights`.

    Those are a rate where there is an exposure, and a logarithm for "rmsle".
    """

    scoring: str | None
    _fitted_scoring = "rmse"  # the score of that objective
    _shifts = True  # whether held-out residuals correct its quantile
    _output = Output()
    _intervals: Intervals | None = None
    _trend: Trend | None = None  # of a model that has the parameter `trend`

    def predict(self, X: Any) -> Floats:
        """Each row's best answer for the model's score: by default, its expected target."""
        columns = self._columns(X)
        rates, exposure = self._output.rates(self._fitted_values(columns)), self._exposure(columns)
        return rates if exposure is None else rates * exposure

    def predict_interval(self, X: Any, coverage: float = 0.9) -> Floats:
        """A range for each row's target: an array of rows × (low, high).

        Of new rows like the training rows, a share of about `coverage` falls inside its range, and
        as many below as above. Ranges are wider where the model errs more, and always hold the
        prediction.
        """
        if check_number("coverage (--interval)", coverage, 0, 1) in (0, 1):
            raise InputError(f"coverage (--interval) must lie between 0 and 1, not {coverage!r}.")
        columns = self._columns(X)
        if self._intervals is None:
            raise InputError(
                "This model has no intervals: it had no held-out rows to calibrate them on, or is "
                "a member of auto. Fit it to more rows, and let a forest's trees leave some out."
            )
        n_jobs, exposure = getattr(self, "n_jobs", None), self._exposure(columns)
        ahead = None if self._horizon is None else self._horizon.ahead(columns)
        return self._intervals.around(
            self._blocks(columns), self.predict(columns), coverage, n_jobs, ahead, exposure
        )

    @property
    def _objective(self) -> Objective:
        return SCORES[self._fitted_scoring].objective

    def _fitted_values(self, columns: Columns) -> Floats:
        fitted = self._answers(columns, self._predict)
        return fitted if self._trend is None else self._trend.restored(fitted, columns)

    def _exposure(self, columns: Columns) -> Floats | None:
        if self._output.exposure is None:
            return None
        exposure = columns.values[:, self._output.exposure]
        return checked_exposure(exposure, np.arange(len(exposure)), least=0)

    def _whole_graph(self) -> Node:
        node = self._graph()
        return self._output.graph(node if self._trend is None else self._trend.graph(node))

    def _for_later_rows(
        self, encoder: Encoder, columns: Columns, structure: Structure, y: Array
    ) -> Encoder:
        encoder = super()._for_later_rows(encoder, columns, structure, y)
        if trend_kind(self, columns, structure, self._constraints_on(encoder, None)) is None:
            return encoder
        return without_slow_columns(encoder, columns, structure, y)

    def _fit_beside_trend(self, data: Training) -> Floats | None:
        """The trend has seen every row, so the fit's own held-out predictions are then no test."""
        self._trend = None
        if (kind := trend_kind(self, data.columns, data.structure, self._constraints)) is None:
            return self._fit(recent_first(self, data))
        self._trend = Trend.learn(data, self._encoder.schema, kind, self._objective)
        self._fit(recent_first(self, self._trend.removed(data, self._objective)))
        return None

    def _fitted_target(
        self, target: Target, structure: Structure, rows: Ints
    ) -> tuple[Array, Floats]:
        y, weights, exposure = target.y, np.ones(len(rows)), structure.exposure
        scoring = self.scoring or default_scoring(rows[:0], y, exposure is not None)
        score = choose_score(scoring, "regression")
        score.objective.check(score.name, y, rows)
        if exposure is not None:
            y, weights = y / exposure, score.objective.exposure_weights(exposure)
        mean = None if exposure is None else float(exposure.mean())
        self._fitted_scoring, self._output = score.name, Output(mean_exposure=mean)
        if reduction := score.objective.reduction(y):
            self._fitted_scoring = reduction.scoring
            self._output = replace(self._output, log1p=reduction.log1p)
            y, weights = reduction.y, weights * reduction.weights
        return y, weights / weights.mean()

    def _learn(self, data: Training) -> Floats | None:
        objective, structure = self._objective, data.structure
        shifts = self._shifts and objective.quantile is not None
        data = data._replace(tested=not data.nested and (data.tested or data.final or shifts))
        self._intervals, held = None, self._fit_beside_trend(data)
        if held is None and data.tested:
            held = cross_validated(self, data, scoring=self._fitted_scoring)

        # A target may grow past any limit with time, or with its exposure.
        steady = structure.time is None and structure.exposure is None
        low, high = bounds = natural_bounds(
            data.target.y, self._output.rates(held) if steady and held is not None else None
        )
        if objective.link == "log":
            growth = _MOST_GROWTH if structure.time is None else _MOST_GROWTH_IN_TIME
            low, high = max(low, objective.floor(data.y)), min(high, growth * data.y.max())
        self._output = replace(self._output, low=low, high=max(low, high))
        if held is not None:
            if shifts and (rows := answered(held)).any():
                shift = objective.constant((data.y - held)[rows], data.weights[rows])
                self._output = replace(self._output, shift=shift if math.isfinite(shift) else 0.0)
                if structure.time is not None:
                    held = self._shifted_by_the_past(data, held) - self._output.shift
            held = self._output.rates(held) * (
                1 if structure.exposure is None else structure.exposure
            )
            self._note_held_out(data, held)
            if data.final:
                self._calibrate(data, held, bounds)
        if data.final and structure.exposure_name is not None:
            self._read_exposure(structure.exposure_name, data)
        return held

    def _shifted_by_the_past(self, data: Training, held: Floats) -> Floats:
        """Each fold's shift is learnt from the earlier folds, or it would know its own drift."""
        shifted, tested = held.copy(), answered(held)
        for train, test in data.folds(0):
            if len(known := train[tested[train]]):
                shifted[test] += self._objective.constant(
                    (data.y - held)[known], data.weights[known]
                )
        return shifted

    def _note_held_out(self, data: Training, predicted: Floats) -> None:
        """For a model that shows its held-out predictions to the user."""

    def _size_inputs(self, data: Training) -> Floats:
        """The training rows as `_input_encoder` gives them, but with no trace of their targets."""
        return data.X

    def _calibrate(self, data: Training, held: Floats, bounds: tuple[float, float]) -> None:
        random = generator(getattr(self, "random_state", 0), "intervals")
        self._intervals = Intervals.learn(
            data._replace(X=self._size_inputs(data)),
            held,
            bounds,
            self._encoder,
            random,
            getattr(self, "n_jobs", None),
            self._horizon,
            self._objective.quantile,
        )

    def _read_exposure(self, name: str, data: Training) -> None:
        """From now on the model reads one more column, from which it has learnt nothing."""
        self._output = replace(self._output, exposure=self.n_features_in_)
        self._read_also(name)
        self._summarise(data.structure.as_read(data.columns), data.structure)

    def _read_also(self, name: str) -> None:
        horizon, schema = self._horizon, self._encoder.schema.with_number(name)
        self._adopt(replace(self._encoder, schema=schema))
        self._horizon = horizon
        if self._trend is not None:
            self._trend = replace(self._trend, encoder=replace(self._trend.encoder, schema=schema))
