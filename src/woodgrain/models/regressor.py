"""The base of the regressors, which gives each its score, exposure, bounds and intervals."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.errors import InputError, check_number
from woodgrain._base.seeds import generator
from woodgrain.data.columns import Columns
from woodgrain.data.estimator import TableRegressor, Target, Training
from woodgrain.data.graph import Node
from woodgrain.data.row_arguments import checked_exposure
from woodgrain.data.structure import Structure
from woodgrain.evaluation.objectives import Objective
from woodgrain.evaluation.scores import SCORES, choose_score, default_scoring
from woodgrain.evaluation.testing import answered, cross_validated
from woodgrain.models.intervals import Intervals
from woodgrain.models.output import Output, natural_bounds

_MOST_GROWTH = 10  # times the largest target: a far-out row's exponential must not run away


class Regressor(TableRegressor):
    """A subclass's `_fit` and `_predict` aim at `_objective`, for the given `y` and `weights`.

    Those are a rate where there is an exposure, and a logarithm for "rmsle".
    """

    scoring: str | None
    _aim = "rmse"  # the score of that objective
    _shifts = True  # whether held-out residuals correct its quantile
    _output = Output()
    _intervals: Intervals | None = None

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
        encoded, n_jobs = self._input_encoder().apply(columns), getattr(self, "n_jobs", None)
        return self._intervals.around(encoded, self.predict(columns), coverage, n_jobs)

    @property
    def _objective(self) -> Objective:
        return SCORES[self._aim].objective

    def _fitted_values(self, columns: Columns) -> Floats:
        return self._answers(columns, self._predict)

    def _exposure(self, columns: Columns) -> Floats | None:
        if self._output.exposure is None:
            return None
        exposure = columns.values[:, self._output.exposure]
        return checked_exposure(exposure, np.arange(len(exposure)), least=0)

    def _whole_graph(self) -> Node:
        return self._output.graph(self._graph())

    def _fitted_target(
        self, target: Target, structure: Structure, rows: Ints
    ) -> tuple[Array, Floats]:
        y, weights, exposure = target.y, np.ones(len(rows)), structure.exposure
        scoring = self.scoring or default_scoring(rows[:0], y, exposure is not None)
        score = choose_score(scoring, "regression")
        score.objective.check(score.name, y, rows)
        if exposure is not None:
            y, weights = y / exposure, score.objective.exposure_weights(exposure)
        self._aim, self._output = score.name, Output()
        if reduction := score.objective.reduction(y):
            self._aim, self._output = reduction.scoring, Output(log1p=reduction.log1p)
            y, weights = reduction.y, weights * reduction.weights
        return y, weights / weights.mean()

    def _learn(self, data: Training) -> Floats | None:
        objective, structure = self._objective, data.structure
        shifts = self._shifts and objective.quantile is not None
        data = data._replace(tested=not data.nested and (data.tested or data.final or shifts))
        self._intervals, held = None, self._fit(data)
        if held is None and data.tested:
            held = cross_validated(self, data, scoring=self._aim)

        low, high = bounds = natural_bounds(
            data.target.y, structure.time is not None or structure.exposure is not None
        )
        if objective.link == "log":
            low, high = max(low, objective.floor(data.y)), min(high, _MOST_GROWTH * data.y.max())
        self._output = replace(self._output, low=low, high=max(low, high))
        if held is not None:
            if shifts and (rows := answered(held)).any():
                shift = objective.constant((data.y - held)[rows], data.weights[rows])
                self._output = replace(self._output, shift=shift if math.isfinite(shift) else 0.0)
            held = self._output.rates(held) * (
                1 if structure.exposure is None else structure.exposure
            )
            self._note_held_out(data, held)
            if data.final:
                self._calibrate(data, held, bounds)
        if data.final and structure.exposure_name is not None:
            self._read_exposure(structure.exposure_name, data)
        return held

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
        )

    def _read_exposure(self, name: str, data: Training) -> None:
        """From now on the model reads one more column, from which it has learnt nothing."""
        self._output = replace(self._output, exposure=self.n_features_in_)
        self._read_also(name)
        self._summarise(data.structure.as_read(data.columns), data.structure)

    def _read_also(self, name: str) -> None:
        self._adopt(replace(self._encoder, schema=self._encoder.schema.with_number(name)))
