"""Problems whose best possible answers are known, some with a planted cause of difficulty."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingRegressor

from benchmarks.tables import read_whole
from woodgrain.research.lab.distributions import DISTRIBUTIONS, Sampler


class Drawn(NamedTuple):
    X: pd.DataFrame
    y: np.ndarray
    best: np.ndarray  # the true probabilities of the classes, or the true mean


Source = Callable[[int, np.random.Generator], Drawn]


def _frame(X: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(X).add_prefix("x")


def _labelled(X: pd.DataFrame, chance: np.ndarray, random: np.random.Generator) -> Drawn:
    return Drawn(X, 1 * (random.random(len(X)) < chance), np.column_stack([1 - chance, chance]))


def _noisy(X: pd.DataFrame, mean: np.ndarray, noise: float, random: np.random.Generator) -> Drawn:
    return Drawn(X, mean + noise * mean.std() * random.normal(size=len(X)), mean)


def lab(name: str, noise: float, rows: int, random: np.random.Generator) -> Drawn:
    X, y, best = Sampler(DISTRIBUTIONS[name], noise).sample(rows, random)
    return Drawn(_frame(X), y, best)


@cache
def _fitted(path: Path) -> tuple[pd.DataFrame, np.ndarray, bool]:
    X, y = read_whole(path.parent, path.name)
    kept = X.drop_duplicates().sample(frac=1, random_state=0).index[:15_000]
    X, numeric = X.loc[kept], y.name == "target"
    target = y[kept] if numeric else y[kept] == y.mode()[0]
    model = HistGradientBoostingRegressor(max_iter=40, learning_rate=0.2, max_leaf_nodes=16)
    return X, model.set_params(early_stopping=False).fit(X, target).predict(X), numeric


def real_columns(path: Path, noise: float, rows: int, random: np.random.Generator) -> Drawn:
    """A table's own columns, with targets drawn from a model of its real ones."""
    X, mean, numeric = _fitted(path)
    chosen = random.permutation(len(X))[:rows]
    X, mean = X.iloc[chosen].reset_index(drop=True), mean[chosen]
    if numeric:
        return _noisy(X, mean, noise, random)
    return _labelled(X, expit((mean - np.quantile(mean, 0.35)) / (noise * mean.std())), random)


def _linear(X: np.ndarray) -> np.ndarray:
    return X.sum(axis=1) / np.sqrt(X.shape[1])


def _product(X: np.ndarray) -> np.ndarray:
    return X[:, 0] * X[:, 1]


def formula(
    shape: Callable[[np.ndarray], np.ndarray],
    columns: int,
    noise: float,
    numeric: bool,
    rows: int,
    random: np.random.Generator,
) -> Drawn:
    X = random.normal(size=(rows, columns))
    if numeric:
        return _noisy(_frame(X), shape(X), noise, random)
    return _labelled(_frame(X), expit(shape(X) / noise), random)


def sources(data: Path) -> dict[str, Source]:
    """By name. What comes before a colon is the family."""
    found: dict[str, Source] = {}
    for name, noises in {
        "gaussians": [0],
        "diagonal": [0],
        "checkerboard": [0, 0.15],
        "rings": [0.05, 0.25],
        "band": [0.1],
    }.items():
        found |= {f"{name}:{noise}": partial(lab, name, noise) for noise in noises}
    for table, noise in {
        "larger/magic": 0.1,
        "larger/adult": 0.6,
        "larger/eeg_eye_state": 0.3,
        "larger/credit_default": 1,
        "larger/airline_satisfaction": 0.2,
        "regression/california_housing": 0.2,
        "regression/protein": 0.6,
        "regression/bike_sharing": 0.1,
        "regression/elevators": 0.4,
        "regression/work_hours": 1.5,
    }.items():
        found[f"{Path(table).name}:{noise}"] = partial(real_columns, data / table, noise)
    for task, numeric in (("classes", False), ("numbers", True)):
        found[f"linear:{task}"] = partial(formula, _linear, 8, 0.7, numeric)
        found[f"product:{task}"] = partial(formula, _product, 5, 0.1, numeric)
    return found


# The cause that each was built to have, with the rows at which it has it. A noisy straight
# boundary has overlap, and a clean simple curve has boundary. A clean straight boundary in many
# columns lacks nothing but rows.
PLANTED: dict[str, tuple[str, int, Source]] = {
    "gaussians": ("overlap", 500, partial(lab, "gaussians", 0)),
    "diagonal": ("overlap", 500, partial(lab, "diagonal", 0)),
    "noisy plane": ("noise", 500, partial(formula, _linear, 8, 0.7, True)),
    "rings": ("boundary", 500, partial(lab, "rings", 0.05)),
    "checkerboard": ("boundary", 500, partial(lab, "checkerboard", 0)),
    "product": ("boundary", 500, partial(formula, _product, 5, 0.1, True)),
    "wide classes": ("rows", 250, partial(formula, _linear, 60, 0.02, False)),
    "wider classes": ("rows", 400, partial(formula, _linear, 150, 0.02, False)),
    "wide numbers": ("rows", 200, partial(formula, _linear, 250, 0.1, True)),
}
