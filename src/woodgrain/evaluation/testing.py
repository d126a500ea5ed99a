"""The one way in which a fitted model comes by held-out predictions of its own training rows."""

from typing import Any

import numpy as np
from sklearn.base import clone

from woodgrain._base.arrays import Array, Floats
from woodgrain._base.errors import InputError
from woodgrain._base.progress import say
from woodgrain._base.seeds import generator, one_seed
from woodgrain.data.columns import Columns
from woodgrain.data.estimator import TableEstimator, Training
from woodgrain.data.row_arguments import RowArguments
from woodgrain.data.structure import Structure
from woodgrain.evaluation.estimators import Estimator
from woodgrain.evaluation.loop import cross_predict
from woodgrain.evaluation.splits import seeded


def fit_and_test(
    model: TableEstimator,
    columns: Columns,
    y: Array,
    structure: Structure,
    seed: int,
    *,
    final: bool = False,
) -> Floats:
    """Fit `model`. Returns each row's answer by a model that did not learn from it, or else NaN.

    That is rows × classes of probabilities, or a number for each row, with its exposure. The model
    answers from its own bags or folds if it can. Otherwise it is cross-validated on `seed`'s folds.
    """
    arguments = RowArguments(**structure.keywords, exposure_name=structure.exposure_name)
    data = model._training(columns, y, arguments, final)._replace(tested=True, seed=seed)
    held = model._learn(data)
    return data.by_input_row(cross_validated(model, data) if held is None else held)


def cross_validated(model: Any, data: Training, **params: Any) -> Floats:
    """The held-out predictions of copies of `model`, with these parameters changed."""
    seed = one_seed(getattr(model, "random_state", 0)) if data.seed is None else data.seed
    held, blank, name = data.unanswered(), clone(model).set_params(**params), type(model).__name__
    structure = data.structure if data.classes else data.fitted_structure
    estimator = Estimator(
        name, blank, data.columns, data.y, data.target.classes, structure, nested=True
    )
    splits = seeded(data.folds(seed), generator(seed, "inner fits"))
    n_jobs = getattr(model, "n_jobs", None)
    try:
        fits = cross_predict([estimator], splits, n_jobs=n_jobs, label="Testing")[name]
    except InputError as error:  # part of a table may be too little for a method that took it all
        say(str(error))
        return held
    for fit in fits:
        held[fit.rows] = fit.proba if data.classes else fit.predicted
    return held


def answered(held: Floats) -> Array:
    """Which rows have a held-out prediction."""
    return ~np.isnan(held if held.ndim == 1 else held[:, 0])
