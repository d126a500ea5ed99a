"""Each row's squared error, split by two models that learnt from disjoint rows.

For a truth y and answers a and b, the mean of the two squared errors is exactly
(a − b)² / 2 + (y − a)(y − b). The first term estimates the variance of such a model, which needs
no labels and falls as rows are added. The second estimates the noise plus the squared bias.
"""

from typing import NamedTuple

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._base.seeds import generator
from woodgrain.data.problem import Problem
from woodgrain.evaluation.estimators import bind_light
from woodgrain.evaluation.loop import cross_predict
from woodgrain.evaluation.splits import seeded

_PARTS = 3  # each row is answered by the models of the two parts that it is not in


class ErrorParts(NamedTuple):
    disagreement: Floats
    irreducible: Floats  # negative where the truth lies between the two answers


def error_parts(y: Array, a: Floats, b: Floats) -> ErrorParts:
    """`a` and `b` are probabilities, rows × classes, or numbers. The unit is arbitrary."""
    if a.ndim == 2:
        truth = y[:, None] == np.arange(a.shape[1])
    else:
        unit = np.abs(y).max() or 1.0  # so that no square overflows
        truth, a, b = (own[:, None] / unit for own in (y, a, b))
    return ErrorParts(((a - b) ** 2).sum(axis=1) / 2, ((truth - a) * (truth - b)).sum(axis=1))


def error_shares(problem: Problem, seed: int, n_jobs: int | None) -> dict[str, Floats]:
    """Each row's two parts as shares of the whole error, from light forests on thirds of them."""
    random, every = generator(seed, "disagreement"), np.arange(len(problem))
    if len(thirds := problem.folds(random, _PARTS)) < _PARTS:
        return dict.fromkeys(ErrorParts._fields, np.zeros(len(problem)))
    splits = seeded(((own, every) for _, own in thirds), random)
    (fits,) = cross_predict(
        [bind_light("oblique-forest", problem)], splits, n_jobs=n_jobs, label="Comparing forests"
    ).values()
    answers = np.stack([fit.predicted if fit.proba is None else fit.proba for fit in fits])
    home = np.zeros(len(problem), np.int64)
    for k, split in enumerate(splits):
        home[split.train] = k
    pair = (answers[(home + step) % _PARTS, every] for step in (1, 2))
    parts = np.maximum(error_parts(problem.y, *pair), 0)
    return dict(zip(ErrorParts._fields, parts / (parts.sum() or 1), strict=True))
