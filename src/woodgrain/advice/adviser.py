"""`advise`: the model to use and the error to expect, from cheap trials and known problems."""

import math
import textwrap
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from woodgrain._base.errors import check_choice
from woodgrain._base.results import Result
from woodgrain._base.seeds import Seed, one_seed
from woodgrain.advice.atlas import LINEAR, TREE, method_name, model_atlas
from woodgrain.advice.forecaster import WORTH_MIXING, forecaster
from woodgrain.advice.meta_features import ROWS, MetaFeatures, describe
from woodgrain.advice.reasons import reasons
from woodgrain.advice.similarity import similarity
from woodgrain.data.encoder import SCALES, Encoder
from woodgrain.data.problem import as_problem
from woodgrain.data.row_arguments import RowArguments
from woodgrain.evaluation.scores import SCORES
from woodgrain.evaluation.splits import lone_class_notes


@dataclass(frozen=True, eq=False, repr=False)
class Advice(Result):
    """A forecast from known problems. Errors are fractions.

    Attributes:
        method: a name for `make_classifier` or `make_regressor`: the one model that should have
            the least log loss, or RMSE.
        expected_error: its error on new rows, after learning from all the rows given.
        expected_rmse: the same for a numeric target, which has no `expected_error`.
        interval: the low and high ends of a 90% interval for either.
        baseline: the error of always answering with the largest class, or the mean's RMSE.
        balanced_error, recalls: rough estimates, from cheap classifiers.
        reasons: the grounds, in plain words.
        losses: each model's expected log loss, or RMSE, as a multiple of the method's.
        shortlist: the method, and the models that could well beat it.
        close_call: whether there is any such model.
        mixture_helps: whether `auto`'s mixture of the models should be worth its time.
        errors: the error to expect from each of the models, and from one "tree". These are rougher.
        forest_beats: whether a forest is worth it over a "tree", and over "logistic" regression.
        familiar: False if the table is unlike every known problem.
        similar: the nearest known problems, with the method's `error` there and the `best`.
        task: "classification" or "regression".
        notes: what was sampled or assumed.
    """

    method: str
    interval: tuple[float, float]
    baseline: float
    reasons: tuple[str, ...]
    losses: dict[str, float]
    shortlist: tuple[str, ...]
    close_call: bool
    mixture_helps: bool
    familiar: bool
    similar: pd.DataFrame
    task: str
    notes: tuple[str, ...]
    _meta_features: MetaFeatures
    expected_error: float = math.nan
    expected_rmse: float = math.nan
    balanced_error: float = math.nan
    recalls: dict[Any, float] = field(default_factory=dict)
    errors: dict[str, float] = field(default_factory=dict)
    forest_beats: dict[str, bool] = field(default_factory=dict)

    def _text(self, value: float) -> str:
        return SCORES["error" if self.task == "classification" else "rmse"].text(value)

    @property
    def _expected(self) -> str:
        if self.task == "classification":
            return f"{self._text(self.expected_error)} error"
        return f"an RMSE of {self._text(self.expected_rmse)}"

    def __repr__(self) -> str:
        low, high, baseline = map(self._text, (*self.interval, self.baseline))
        lines = [
            f"Use {self.method}, and expect {self._expected} (90% interval: {low} to {high}; "
            f"baseline {baseline}).",
            *(f"- {reason}" for reason in self.reasons),
            *(f"Note: {note}" for note in self.notes),
        ]
        return "\n".join(textwrap.fill(line, 88, subsequent_indent="  ") for line in lines)


def advise(
    X: Any,
    y: Any,
    *,
    groups: Any = None,
    task: str | None = None,
    scale: str = "range",
    max_rows: int | None = ROWS,
    random_state: Seed = 0,
    n_jobs: int | None = -1,
) -> Advice:
    """Say which model to use on a table, what error to expect, and why, without fitting it.

    Args:
        X: an array or frame of numbers, text, dates and missing values.
        y: a label, or a number, for each row.
        groups: a value for each row, or a column's name. Rows that share one (a patient, a site)
            are held out together, and the error is then for new groups.
        task: "classification" or "regression"; by default, chosen from `y`.
        scale: the advice is always for "range", on which the known problems were studied. Any
            other gets a note.
        max_rows: examine a sample of at most this many rows; None examines all.
        random_state: the same seed gives the same advice.
        n_jobs: threads. They do not change the result.
    """
    check_choice("scale", scale, SCALES)
    seed = one_seed(random_state)
    table = as_problem(X, y, task=task, arguments=RowArguments(groups))
    problem, task = table.without_strays().sample(max_rows, seed).with_copies(), table.task
    meta, recalls, independent = describe(problem, seed, n_jobs)
    forecast = forecaster(task).forecast(meta, independent)
    error, (low, high) = forecast.errors[forecast.method], forecast.interval
    alike = similarity(meta, model_atlas(task), forecast.method, task)
    notes = [*problem.notes, *Encoder.learn(problem.columns, "none").notes(problem.columns)]
    notes += lone_class_notes(problem)
    expected: dict[str, Any]
    if problem.values is None:
        expected = {
            "expected_error": error,
            "interval": (low, high),
            "baseline": meta["baseline"],
            "errors": forecast.errors,
            "forest_beats": {other: forecast.forest_beats(other) for other in (TREE, LINEAR)},
            "balanced_error": float(1 - recalls.mean()),
            "recalls": dict(zip(problem.classes.tolist(), recalls.tolist(), strict=True)),
        }
    else:
        unit = float(problem.values.std())
        expected = {"expected_rmse": unit * error, "interval": (unit * low, unit * high)}
        expected["baseline"] = unit
    if scale != "range":
        notes.append(
            "The advice is for columns scaled to their range, as each method's default is."
        )
    return Advice(
        method=method_name(forecast.method, task),
        reasons=reasons(meta, forecast, alike, task),
        losses={method_name(model, task): loss for model, loss in forecast.losses.items()},
        shortlist=tuple(method_name(model, task) for model in (forecast.method, *forecast.close)),
        close_call=bool(forecast.close),
        mixture_helps=forecast.mixture_gain >= WORTH_MIXING,
        familiar=not alike.oddities,
        similar=alike.similar,
        task=task,
        notes=tuple(notes),
        _meta_features=meta,
        **expected,
    )
