"""The booster's parameters, checked and turned into LightGBM's."""

from typing import Any, NamedTuple

import numpy as np

from woodgrain._base.errors import InputError, check_choice, check_count, check_number
from woodgrain.data.estimator import MOST_ROWS_FOR_FOLDS
from woodgrain.models.boosted import pilot
from woodgrain.models.boosted.features import DIRECTION_DEPTH

_ROWS_A_TREE, _COLUMNS_A_TREE = 200_000, 50  # of a long table, and of a wide one
_COUNTS = {"max_iter": 1, "max_leaf_nodes": 2, "min_samples_leaf": 1, "n_folds": 1}


class BoostingRecipe(NamedTuple):
    params: dict[str, Any]
    most_rounds: int
    most_derived: int  # columns of each kind
    least_z: float  # that a derived column's gain must reach
    direction_depth: int  # of the oblique tree whose cuts become columns


def check_parameters(model: Any) -> None:
    for name, least in _COUNTS.items():
        if getattr(model, name) != "auto":
            check_count(f'{name}, unless "auto",', getattr(model, name), least)
    if model.learning_rate != "auto":
        check_number('learning_rate, unless "auto",', model.learning_rate, 1e-6, 1)
    check_choice("splitter", model.splitter, ("best", "random"))
    if model.directions not in (True, False, "auto"):
        raise InputError(f'directions must be True, False or "auto", not {model.directions!r}.')


def boosting_recipe(
    model: Any, rows: int, classes: int, trees_a_round: int, pilot_rounds: int, width: int
) -> BoostingRecipe:
    """The longer the pilot went on learning, the larger the trees, and the faster they learn."""
    signal = pilot_rounds / pilot.MOST_ROUNDS
    leaves = float(np.interp(signal, [0.15, 0.5, 1], [6, 20, 32]))
    leaves = min(leaves * max(rows / pilot.MOST_ROWS, 1) ** 0.35, max(4, 0.45 * rows**0.5))
    # Many classes or rows take fewer and longer steps.
    step_factor = min(trees_a_round, 16) ** 0.25
    step_factor *= max(rows / MOST_ROWS_FOR_FOLDS, 1) ** 0.12
    rate, rounds = np.interp(signal, [0.15, 1], [0.06, 0.09]) * step_factor, 600 / step_factor**2
    leaf = float(np.interp(signal, [0.3, 1], [20, 8]))
    bins = 255 if rows > pilot.MOST_ROWS else 127
    sampled = float(np.clip(_ROWS_A_TREE / rows, 0.2, 0.75)) if rows >= 50 else 1.0
    shares = {"bagging_fraction": sampled, "feature_fraction_bynode": 0.7}
    if model.splitter == "random":  # each cut does less, and the trees differ without sampling
        leaves, rate, rounds, leaf, bins, shares = 1.45 * leaves, 1.5 * rate, rounds / 2, 3, 63, {}
    depth = DIRECTION_DEPTH
    if model.splitter == "random" and not classes:
        # A number with little noise is a curved surface, whose slope differs from place to place.
        smooth = float(np.interp(signal, [0.4, 1], [0, 1]))
        rate, rounds, depth = rate * 1.2**smooth, rounds * 1.7**smooth, depth + round(3 * smooth)
    leaf = min(max(rows // 100, 1), leaf)

    def own(name: str, chosen: float) -> Any:
        return chosen if getattr(model, name) == "auto" else getattr(model, name)

    params = {
        "learning_rate": float(own("learning_rate", rate)),
        "num_leaves": min(int(own("max_leaf_nodes", round(leaves))), max(rows, 2), 2**17),
        "min_data_in_leaf": min(int(own("min_samples_leaf", leaf)), rows),
        "lambda_l2": float(np.interp(signal, [0.15, 0.7], [10, 1])) * min(rows / 1000, 1),
        **shares,
        "bagging_freq": 1,
        "feature_fraction": float(np.clip(_COLUMNS_A_TREE / width, 0.1, 0.55)),
        "extra_trees": model.splitter == "random",
        "max_bin": bins if width <= 2 * _COLUMNS_A_TREE else 63,
        "min_data_in_bin": 3 if rows >= 1000 else 1,
        "cat_smooth": float(np.clip(rows / 100, 1, 20)),
        "min_data_per_group": int(np.clip(rows // 50, 1, 30)),
    }
    return BoostingRecipe(
        params,
        int(own("max_iter", rounds * max(1, rate / params["learning_rate"]))),
        most_derived=10,
        least_z=float(np.interp(signal, [0.3, 1], [3, 1.5])),
        direction_depth=depth,
    )
