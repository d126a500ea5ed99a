"""The forecaster: ridge regressions on the model atlas, from meta-features to losses and errors.

A model's relative loss is the logarithm of its log loss, or RMSE, over the oblique forest's.
Errors are handled as angles, arcsin √error, the variance-stabilising transform of a share.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Floats
from woodgrain.advice.atlas import BOOSTER, FOREST, LINEAR, MIXTURE, MODELS, TREE, model_atlas
from woodgrain.evaluation.intervals import NORMAL_MARGIN

Meta = Mapping[str, Any]

WORTH_MIXING = 0.01  # a smaller share of the loss does not pay for three times the time
EDGE = 0.01  # a smaller difference of two angles is not worth having: 0.6 points at 10% error
MOST_DOUBLINGS = 3  # of the probes' rows, over which their learning curve is extended

_FLOOR = 0.02  # added to a log loss and to a landmark, so that ratios next to zero mean little
_WIDEST = 0.5  # relative loss; beyond it, one table would steer the regression
_RIDGE, _ERROR_RIDGE = 0.5, 0.05
_TRUSTED = 0.5  # the share of a landmark's relative loss that is expected before any atlas is seen
_CLOSE = 0.1  # the relative loss over which a mixture's gain fades
_FADING = 0.7  # each doubling of the rows gains this share of what the last one did
_LANDMARKS_TEST = 1000  # rows, at most
_LEAST_MISFIT = 0.02
_LEAST_LEAD = 0.002  # of one error over another


@dataclass(frozen=True)
class Forecast:
    """For one table. Errors are shares of wrong labels, or else RMSEs as shares of the mean's."""

    losses: dict[str, float]  # of the models that were tried, as multiples of the first and best
    close: list[str]  # the others that trail it by less than such a forecast usually misses
    mixture_gain: float  # the share of its loss that mixing should remove
    errors: dict[str, float]
    interval: tuple[float, float]  # for the best model's error

    @property
    def method(self) -> str:
        return next(iter(self.losses))

    def forest_beats(self, other: str) -> bool:
        """Whether the method, or the oblique forest if that is no forest, beats `other`."""
        forest = FOREST if self.method == LINEAR else self.method
        own, rival = self.errors[forest], self.errors[other]
        return bool(rival - own > _LEAST_LEAD and as_angle(rival) - as_angle(own) > EDGE)


@dataclass(frozen=True, eq=False)
class Forecaster:
    """What the atlas's problems of one task teach."""

    choice: Floats  # `_choice_terms` × `MODELS`, for the relative losses
    doubt: float  # the usual miss of a relative loss
    mixing: Floats  # on `_mixing_terms`
    error: Floats  # `_error_terms` × `MODELS`, for the angles or the logarithms of the RMSEs
    misfit: float  # the standard deviation of those misses that the rows' own luck does not explain

    @classmethod
    def learn(cls, atlas: pd.DataFrame) -> "Forecaster":
        """Each family counts once, however many tables and splits it has."""
        weights, problems = family_weights(atlas), atlas.to_dict("records")
        terms, logs = np.array([_choice_terms(meta) for meta in problems]), log_losses(atlas)
        losses = logs[list(MODELS)].to_numpy()
        relative = (losses - losses[:, :1]).clip(-_WIDEST, _WIDEST)
        prior = np.zeros((terms.shape[1], len(MODELS)))
        prior[2, 1] = prior[3:5, 2] = _TRUSTED
        choice = prior + _ridge(terms, relative - terms @ prior, weights, _RIDGE)
        expected = terms @ choice
        chosen = np.arange(len(atlas)), expected.argmin(axis=1)
        doubt = float(np.average(np.abs(relative - expected)[:, 1], weights=weights))

        terms = np.array([_mixing_terms(*row) for row in zip(problems, expected, strict=True)])
        gains = (losses[chosen] - logs[MIXTURE].to_numpy()).clip(-_CLOSE, _CLOSE)
        mixing = _ridge(terms, gains, weights, _RIDGE)

        starts, terms = map(np.array, zip(*map(_error_terms, problems), strict=True))
        errors = as_angle(atlas[[f"error_{model}" for model in MODELS]].to_numpy())
        # For numbers, only the chosen model's RMSE is forecast.
        targets = np.where(np.isnan(errors), losses[chosen][:, None], errors) - starts
        error = _ridge(terms, targets, weights, _ERROR_RIDGE)
        # Both the adviser's rows and the half as many that tested the models had luck of their own.
        luck = [_luck(m, m["examined"]) ** 2 + _luck(m, m["rows"] / 2) ** 2 for m in problems]
        excess = np.average((targets - terms @ error)[chosen] ** 2 - luck, weights=weights)
        return cls(choice, doubt, mixing, error, math.sqrt(max(excess, _LEAST_MISFIT**2)))

    def forecast(self, meta: Meta, independent: float) -> Forecast:
        """`independent` is how many the rows examined count as, which is fewer in groups."""
        untried = np.isnan([meta[f"landmark_{model}"] for model in MODELS])
        relative = np.where(untried, np.nan, _choice_terms(meta) @ self.choice)
        ranked = np.argsort(relative, kind="stable")[: np.count_nonzero(~untried)]
        behind = {MODELS[k]: relative[k] - relative[ranked[0]] for k in ranked}

        start, terms = _error_terms(meta)
        levels = start + terms @ self.error
        best, errors = levels[ranked[0]], {MODELS[k]: levels[k] for k in ranked}
        below = above = NORMAL_MARGIN * math.hypot(self.misfit, _luck(meta, independent))
        if meta["classes"]:
            errors[TREE] = as_angle(meta["probe_oblique_tree"]) - _growth(meta)
            # Further rows may fail to help, and what the probes barely found may not be there.
            above += _growth(meta) / 2 - min(best, 0)
            above += (1 - signal(meta)) * max(0.0, as_angle(meta["baseline"]) - best)
        back = _as_error if meta["classes"] else math.exp
        return Forecast(
            losses={model: math.exp(excess) for model, excess in behind.items()},
            close=[model for model, excess in behind.items() if excess < self.doubt][1:],
            mixture_gain=1 - math.exp(-_mixing_terms(meta, relative) @ self.mixing),
            errors={model: back(level) for model, level in errors.items()},
            interval=(back(best - below), back(best + above)),
        )


@cache
def forecaster(task: str) -> Forecaster:
    return Forecaster.learn(model_atlas(task))


def log_losses(atlas: pd.DataFrame) -> pd.DataFrame:
    """The logarithm of each model's loss, in a column under its name."""
    floor = np.where(atlas["classes"] > 0, _FLOOR, 0)
    return pd.DataFrame({m: np.log(atlas[f"loss_{m}"] + floor) for m in (*MODELS, MIXTURE)})


def family_weights(atlas: pd.DataFrame) -> Floats:
    """They sum to 1 in each family, and are equal for its data sets."""
    sets = atlas.groupby("family")["dataset"].transform("nunique")
    return (1 / sets / atlas.groupby("dataset")["dataset"].transform("size")).to_numpy()


def relative_landmark(meta: Meta, model: str) -> Any:
    own, forest = (meta[f"landmark_{name}"] + _FLOOR for name in (model, FOREST))
    return np.clip(np.nan_to_num(np.log(own / forest)), -1, 1)


def signal(meta: Meta) -> float:
    """From 0, where the probes do no better than the baseline, to 1, where they clearly do."""
    lead = as_angle(meta["baseline"]) - as_angle(meta["probe_blend"])
    return float(np.clip(lead / (4 * _luck(meta, meta["examined"])), 0, 1))


def doublings(meta: Meta) -> float:
    """From the four fifths of the sample that the probes learnt from, to all of the table."""
    return math.log2(meta["rows"] / (0.8 * meta["examined"]))


def as_angle(error: Any) -> Any:
    return np.arcsin(np.sqrt(np.clip(error, 0, 1)))


def _as_error(angle: float) -> float:
    return math.sin(min(max(angle, 0), math.pi / 2)) ** 2


def _choice_terms(meta: Meta) -> Floats:
    booster, linear = relative_landmark(meta, BOOSTER), relative_landmark(meta, LINEAR)
    terms = [1, _size(meta), booster, min(linear, 0), max(linear, 0)]
    if meta["classes"]:
        tree, oblique = (as_angle(meta[f"probe_{kind}_tree"]) for kind in ("column", "oblique"))
        terms += [_size(meta) * booster, meta["categories"] / 2]
        terms += [math.log(min(meta["classes"], 30)) / 5]
        terms += [meta["N1"], meta["F1"] / 2, 2 * (tree - oblique)]
    return np.array(terms)


def _mixing_terms(meta: Meta, relative: Floats) -> Floats:
    """Mixing gains most where the runner-up is close, and least over the calibrated booster."""
    first, second = np.sort(relative)[:2]
    boosts = MODELS[int(np.nanargmin(relative))] == BOOSTER
    return np.array([not boosts, boosts * math.exp((first - second) / _CLOSE), _size(meta)])


def _error_terms(meta: Meta) -> tuple[Floats, Floats]:
    """A first guess for each model from the cheap trials, and the terms that correct it."""
    if not meta["classes"]:
        landmarks = np.array([meta[f"landmark_{model}"] for model in MODELS])
        beyond = math.log2(np.clip(meta["rows"] / 3000, 1, 2))  # the landmarks' rows
        return np.full(len(MODELS), np.log(landmarks.min() + 1e-12) / 2), np.array([1 + beyond])
    blend, tree = as_angle(meta["probe_blend"]), as_angle(meta["probe_oblique_tree"])
    grown = blend - _growth(meta)
    starts = np.array([grown, grown, as_angle(meta["probe_linear"])])
    return starts, np.array([1, tree - blend, relative_landmark(meta, BOOSTER) / 5])


def _growth(meta: Meta) -> float:
    """How far the angle should fall: at first, for each doubling, by the probes' last two.

    Only their fall beyond chance counts. Forests gain from rows about twice as fast as the probes.
    """
    fall = as_angle(meta["probe_quarter"]) - as_angle(meta["probe_blend"])
    steps = (1 - _FADING ** min(doublings(meta), MOST_DOUBLINGS)) / (1 - _FADING)
    return float(max(0.0, fall - 2 * _luck(meta, meta["examined"])) * steps)


def _luck(meta: Meta, rows: float) -> float:
    """The standard error of an angle, or of the logarithm of an RMSE, measured on so many rows."""
    return 1 / (2 * math.sqrt(rows)) if meta["classes"] else min(rows, _LANDMARKS_TEST) ** -0.5


def _size(meta: Meta) -> float:
    return math.log(np.clip(meta["rows"], 50, 10_000) / 1000) / 5


def _ridge(terms: Floats, targets: Floats, weights: Floats, penalty: float) -> Floats:
    weighted = terms.T * weights
    normal = weighted @ terms + penalty * np.eye(len(weighted))
    return np.linalg.solve(normal, weighted @ targets).astype(np.float64)
