"""Fit each method on ever larger samples, and compare it with the Bayes classifier."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.errors import InputError, check_choice, check_count
from woodgrain._base.limits import check_memory
from woodgrain._base.progress import listening, tracked
from woodgrain._base.seeds import draw_seeds, generator
from woodgrain.classic.costs import TooCostly
from woodgrain.data.encoder import SCALES
from woodgrain.evaluation.estimators import Estimator, Methods, as_methods, cause_of
from woodgrain.evaluation.loop import cross_predict
from woodgrain.evaluation.splits import Split
from woodgrain.registry import described
from woodgrain.research.lab.cells import cell_statistics
from woodgrain.research.lab.curves import Consistency
from woodgrain.research.lab.distributions import Sample, Sampler
from woodgrain.research.lab.pictures import Grid, Picture

_SURVEY_ROWS = 50_000  # for what is estimated of the distribution itself
_ROUNDING = 5e-4  # a Bayes error may be stated to three decimals


@dataclass(frozen=True)
class Samples:
    """The training and test rows of each repeat at one size, which all methods share."""

    train: list[Sample]
    test: list[Sample]
    splits: list[Split]  # of the rows of `train` and then `test`, stacked

    @classmethod
    def draw(cls, sampler: Sampler, rows: int, test: list[Sample], seed: int) -> "Samples":
        streams = [generator(seed, f"repeat {i} of {rows} rows") for i in range(len(test))]
        train = [sampler.sample(rows, random) for random in streams]
        learnt = np.arange(rows * len(test)).reshape(len(test), -1)
        tested = learnt.size + np.arange(len(test[0].y) * len(test)).reshape(len(test), -1)
        parts = zip(learnt, tested, streams, strict=True)
        return cls(train, test, [Split(a, b, *draw_seeds(random, 1)) for a, b, random in parts])

    def predict(self, label: str, model: Any, grid: Grid | None, n_jobs: int | None) -> Any:
        """The predictions of each repeat, with its cells' sizes and, for the first, a picture."""

        def inspect(fitted: Any, X_train: Floats, X_test: Floats) -> Any:
            picture = None
            if grid is not None and np.array_equal(X_train, self.train[0].X):
                with suppress(TooCostly):  # the pixels outnumber the test rows
                    picture = Picture.of(fitted, self.train[0], grid)
            return cell_statistics(fitted, X_train, X_test), picture

        X, y = (np.concatenate([part[i] for part in self.train + self.test]) for i in (0, 1))
        estimator = Estimator(label, model, X, y, np.arange(y.max() + 1))
        with listening():
            return cross_predict(
                [estimator], self.splits, proba=False, inspect=inspect, n_jobs=n_jobs
            )[label]


def _refusal(failure: InputError, model: Any, rows: int) -> InputError:
    """Why a method refused this size. Any other failure stops the run."""
    cause = failure.__cause__ or failure
    if isinstance(cause, TooCostly):
        return cause
    if isinstance(cause, InputError):
        raise cause
    refusal = InputError(f"{model!r} failed on {rows:,} rows: {cause_of(cause)}")
    if not isinstance(cause, ValueError):  # which is how scikit-learn refuses a size
        raise refusal from cause
    refusal.__cause__ = cause
    return refusal


def _error(answers: Ints, test: Sample, bayes_error: float) -> float:
    """Where the posterior is known only the excess is sampled, which has far less variance."""
    shares = test.posterior
    if shares is None:
        return float(np.mean(answers != test.y))
    excess = shares.max(axis=1) - shares[np.arange(len(shares)), answers]
    return min(bayes_error + float(excess.mean()), 1.0)


def simulate(
    methods: Methods,
    sampler: Sampler,
    sizes: Iterable[int],
    *,
    repeats: int,
    test_rows: int,
    scale: str,
    seed: int,
    n_jobs: int | None,
) -> Consistency:
    check_choice("scale", scale, SCALES)
    models = {
        label: described(method, scale=scale) if isinstance(method, str) else method
        for label, method in as_methods(methods).items()
    }
    sizes, repeats = _checked_sizes(sizes), check_count("repeats", repeats)
    test_rows = check_count("test_rows", test_rows)
    width = sampler.sample(2, generator(seed, "width")).X.shape[1]
    check_memory(
        64 * (width + 2) * (repeats * (sizes[-1] + test_rows) + _SURVEY_ROWS),
        "This run",
        "Use smaller sizes, repeats or test_rows.",
    )
    survey = sampler.sample(_SURVEY_ROWS, generator(seed, "survey"))
    bayes_error, nearest, notes = _yardsticks(sampler, survey)
    grids = dict.fromkeys(
        [sizes[0], sizes[len(sizes) // 2], sizes[-1]], Grid.around(survey, sampler)
    )
    test = [sampler.sample(test_rows, generator(seed, f"test {i}")) for i in range(repeats)]

    figures = {key: np.full((repeats, 3), np.nan) for key in product(models, sizes)}
    refusals, pictures = {}, {label: list[Picture]() for label in models}
    for label, rows in tracked("Fitting", figures, len(figures)):
        samples = Samples.draw(sampler, rows, test, seed)
        try:
            fits = samples.predict(label, models[label], grids.get(rows), n_jobs)
        except InputError as failure:
            refusals[label, rows] = _refusal(failure, models[label], rows)
            continue
        for line, fit, tested in zip(figures[label, rows], fits, test, strict=True):
            line[:] = _error(fit.predicted, tested, bayes_error), *fit.inspected[0]
        pictures[label] += filter(None, [fits[0].inspected[1]])

    curves = pd.DataFrame([_summary(*key, *lines.T) for key, lines in figures.items()])
    if len(refusals) == len(figures):
        raise next(iter(refusals.values()))
    refused = {f"{label} at {rows:,} rows": str(why) for (label, rows), why in refusals.items()}
    return Consistency(
        methods=tuple(models),
        distribution=sampler.distribution.name,
        description=sampler.distribution.description,
        dimensions=width,
        noise=float(sampler.noise),
        bayes_error=bayes_error,
        nearest_neighbour_error=nearest,
        sizes=sizes,
        errors=curves["error"][: len(sizes)].tolist(),
        spreads=curves["spread"][: len(sizes)].tolist(),
        curves=curves,
        repeats=repeats,
        test_rows=test_rows,
        undefined=refused | _undefined(curves, nearest, repeats),
        notes=(*notes, *(f"No result for {what}. {why}" for what, why in refused.items())),
        _pictures=pictures,
    )


def _checked_sizes(sizes: Any) -> list[int]:
    given = sizes if isinstance(sizes, Iterable) and not isinstance(sizes, str) else [sizes]
    checked = sorted({check_count("Each size", rows, 2) for rows in given})
    if not checked:
        raise InputError("There are no sizes. Give at least one number of rows.")
    return checked


def _yardsticks(sampler: Sampler, survey: Sample) -> tuple[float, float, list[str]]:
    """The Bayes error, the nearest-neighbour rule's limit, and notes on them."""
    shares = survey.posterior
    if shares is None:
        return float(sampler.distribution.bayes_error or 0), np.nan, []
    least = 1 - shares.max(axis=1)
    estimate, doubt = float(least.mean()), float(least.std() / np.sqrt(len(least)))
    stated, notes = sampler.bayes_error(shares.shape[1]), []
    drawn = f"{estimate:.4f} ± {doubt:.4f} on {len(least):,} points"
    if stated is None:
        notes.append(f"The Bayes error is estimated from the posterior: {drawn}.")
    elif abs(stated - estimate) > 5 * doubt + _ROUNDING:
        noisy = " with the noise" if sampler.noise else ""
        raise InputError(
            f"The stated Bayes error{noisy} is {stated:.4f}, but the posterior gives {drawn}. "
            "Correct bayes_error, or leave it out to have it estimated."
        )
    nearest = float(np.mean(1 - (shares**2).sum(axis=1)))
    return float(estimate if stated is None else stated), nearest, notes


def _summary(
    label: str, rows: int, errors: Floats, diameters: Floats, cell_rows: Floats
) -> dict[str, Any]:
    return {
        "method": label,
        "rows": rows,
        "error": errors.mean(),
        "spread": (errors - errors[0]).std(ddof=1) if len(errors) > 1 else np.nan,
        "diameter": diameters.mean(),
        "cell_rows": cell_rows.mean(),
    }


def _undefined(curves: pd.DataFrame, nearest: float, repeats: int) -> dict[str, str]:
    uncut = curves["method"][curves["error"].notna() & curves["diameter"].isna()]
    reasons = {f"diameter and cell_rows of {m}": "It is not a single partition." for m in uncut}
    if repeats == 1:
        reasons["spreads"] = "There is only one repeat."
    if np.isnan(nearest):
        reasons["nearest_neighbour_error"] = "The distribution has no posterior."
    return reasons
