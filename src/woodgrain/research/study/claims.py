"""Checks of the paper's claims: its closing rules, small samples, and two made in passing."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from sklearn.metrics import r2_score, roc_auc_score
from sklearn.neighbors import NearestNeighbors

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.seeds import generator
from woodgrain.advice.rules import RULES, first_rule
from woodgrain.registry import make_classifier

NEIGHBOURS = 15
# The paper says "low fraction of boundary points", so every plausible reading is shown.
_SHORT_BOUNDARIES = (0.01, 0.02, 0.05, 0.1)

_SIZES = (200, 40, 8)
_GRID = 160
_DENSITIES = (0, 1, 3, 10, 30, 100, np.inf)  # rows for each column


def reductions(found: pd.DataFrame, dense: float) -> pd.DataFrame:
    """Subspace's mean improvement where the boundary is short and there are `dense` rows a column.

    The paper speaks of problems that subspace won, so those are also given alone.
    """
    rows = []
    for most in _SHORT_BOUNDARIES:
        part = found[(found["boundary"] < most) & (found["points_per_dimension"] >= dense)]
        won = part[part["group"] == 4]
        rows.append(
            {
                "boundary_below": most,
                "points_per_dimension_from": dense,
                "problems": len(part),
                "datasets": part["dataset"].nunique(),
                "improvement": part["improvement_subspace"].mean(),
                "won": len(won),
                "improvement_where_won": won["improvement_subspace"].mean(),
            }
        )
    return pd.DataFrame(rows)


def predictors(found: pd.DataFrame, measures: Sequence[str]) -> pd.DataFrame | None:
    """How well each two measures predict a forest's gain, best first; None if too few can tell.

    The paper judges by eye, from scatter plots. Likewise, each problem is predicted here by the
    others that lie nearest on the plot of two measures, each replaced by its ranks. `auc` is for
    whether a forest gains (the group is not 1, and the better forest errs less than the tree),
    and `r2` for the better forest's improvement.
    """
    found = found.dropna(subset=[*measures, "improvement_bagging"])
    size = found[["improvement_bagging", "improvement_subspace"]].max(axis=1).to_numpy()
    gains = (found["group"] != 1).to_numpy() & (size > 0)
    if len(found) <= 2 * NEIGHBOURS or gains.all() or not gains.any() or len(measures) < 2:
        return None
    ranks = found[list(measures)].rank()
    search, rows = NearestNeighbors(n_neighbors=NEIGHBOURS, algorithm="kd_tree"), []
    for pair in combinations(measures, 2):
        near = search.fit(ranks[list(pair)].to_numpy()).kneighbors(return_distance=False)
        auc = roc_auc_score(gains, gains[near].mean(axis=1))
        r2 = r2_score(size, size[near].mean(axis=1)) if np.ptp(size) else math.nan
        rows.append((*pair, float(auc), float(r2)))
    table = pd.DataFrame(rows, columns=["measure_a", "measure_b", "auc", "r2"])
    for score in ("auc", "r2"):
        table[f"{score}_rank"] = table[score].rank(method="min", ascending=False).astype("Int64")
    return table.sort_values("auc_rank", kind="stable", ignore_index=True)


def scorecard(found: pd.DataFrame) -> pd.DataFrame:
    """A row for each rule on all problems (dataset None), then on each data set that it covers.

    A rule `covers` the problems that meet its conditions, and `decides` those that meet no
    earlier rule's. It `holds` where the measured group is the one that it names. `base_rate` is
    that group's share of all the problems there, which a useful rule must beat.
    """
    problems = found.to_dict("records")
    deciders = pd.Series([first_rule(problem) for problem in problems], index=found.index)
    rows = []
    for rule in RULES:
        holds = found["group"].map(rule.holds)
        covers = pd.Series([rule.applies(problem) for problem in problems], index=found.index)
        decides = deciders.map(lambda first, rule=rule: first is rule)
        tally = pd.DataFrame(
            {
                "covers": covers,
                "holds": covers & holds,
                "decides": decides,
                "holds_where_deciding": decides & holds,
            }
        )
        for dataset, part in [(None, tally), *tally.groupby(found["dataset"], sort=False)]:
            if dataset is None or part["covers"].any():
                about = {"rule": rule.name, "group": rule.group, "dataset": dataset}
                rows.append(about | part.sum().to_dict() | {"base_rate": holds[part.index].mean()})
    return pd.DataFrame(rows)


@dataclass(frozen=True, eq=False)
class NoiseSample:
    """Random points with random labels, and the tree that fits them."""

    points: Floats
    labels: Ints
    leaves: int
    regions: Ints  # the tree's answer on a square grid over 0..1


def noise_samples(seed: int) -> list[NoiseSample]:
    """Ever smaller parts of one sample of pure noise."""
    points = generator(seed, "noise").random((max(_SIZES), 2))
    labels = np.arange(len(points)) % 2  # as the points are random, so are these
    steps = np.linspace(0, 1, _GRID)
    grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    samples = []
    for size in _SIZES:
        X, y = points[:size], labels[:size]
        tree = make_classifier("tree", scale="none", random_state=seed).fit(X, y)
        leaves = len(np.unique(tree.apply(X)))
        samples.append(NoiseSample(X, y, leaves, tree.predict(grid).reshape(_GRID, _GRID)))
    return samples


def separable_by_density(problems: pd.DataFrame) -> pd.DataFrame:
    """How many of a study's problems are separable, in each band of rows for each column."""
    known = problems.dropna(subset=["separable"])
    bands = pd.cut((known["rows"] / known["dimensions"]).astype(float), _DENSITIES, right=False)
    return pd.DataFrame(
        [
            (float(band.left), float(band.right), len(part), int(part.sum()))
            for band, part in known["separable"].groupby(bands, observed=True)
        ],
        columns=["points_per_dimension_from", "below", "problems", "separable"],
    )
