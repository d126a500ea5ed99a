"""The atlases: results on public data, without any of its rows, which scripts/ builds.

Ho's atlas has the measures and errors of the paper's problems, in a table for each scaling. The
model atlas has a row for each split of a table: its meta-features, and the loss of each of
`MODELS` and of their mixture.
"""

import math
from collections.abc import Mapping
from functools import cache
from importlib.resources import files

import pandas as pd

from woodgrain._base.errors import check_choice
from woodgrain.complexity.catalogue import SETS
from woodgrain.data.encoder import SCALES
from woodgrain.evaluation.significance import PAPER_METHODS

FOREST, BOOSTER, LINEAR = MODELS = ("oblique-forest", "boosted-forest", "logistic")
MIXTURE, TREE = "auto", "tree"

_NAMES = ["family", "dataset", "class_a", "class_b"]
FIGURES = [*SETS["ho"], *(f"error_{method}" for method in PAPER_METHODS)]
_GROUPS = ["group", "corrected_group"]
# Processors may round the last bits of a sum differently, and a rebuild should not show that.
_DIGITS = 6


def method_name(model: str, task: str) -> str:
    """The registered name of one of `MODELS`. The linear model has another for numbers."""
    return "linear" if model == LINEAR and task == "regression" else model


def model_atlas(task: str) -> pd.DataFrame:
    splits = _shipped("models.csv")
    return splits[(splits["classes"] == 0) == (task == "regression")].reset_index(drop=True)


def atlas(scale: str) -> pd.DataFrame:
    """The problems that are not linearly separable, which are those that were compared."""
    problems = every_problem(scale)
    found = problems[~problems["separable"]].drop(columns="separable")
    return found.astype(dict.fromkeys(_GROUPS, int)).reset_index(drop=True)


def every_problem(scale: str) -> pd.DataFrame:
    """The separable problems too, which have measures but no errors."""
    check_choice("scale", scale, SCALES)
    problems = _shipped(f"ho2002-{scale}.csv")
    # Rounded again, since pandas may read a number one bit off, which would break a tie.
    return problems.assign(**{name: problems[name].map(rounded) for name in FIGURES})


def percentiles(values: Mapping[str, float], scale: str) -> dict[str, float]:
    """For each of the paper's measures in `values`, the share of the atlas that lies below it.

    Ties count as half. An undefined value gives NaN.
    """
    known, shares = atlas(scale), {}
    for name in (name for name in values if name in SETS["ho"]):
        value, others = rounded(values[name]), known[name].dropna()
        below = ((others < value).mean() + (others <= value).mean()) / 2
        shares[name] = math.nan if math.isnan(value) else float(below)
    return shares


def rounded(value: float) -> float:
    return float(f"{value:.{_DIGITS}g}")


@cache
def _shipped(name: str) -> pd.DataFrame:
    with (files("woodgrain.advice") / "atlases" / name).open("rb") as stream:
        return pd.read_csv(stream, dtype=dict.fromkeys(_NAMES, str))
