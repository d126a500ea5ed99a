"""What `auto`'s candidates cost beside each other, for the estimate of the time left."""

from collections.abc import Mapping
from typing import Any

from woodgrain._base.progress import Steps
from woodgrain.models.boosted.forest import BoostedForest
from woodgrain.models.oblique_base import ObliqueForest

# In trees of a forest. They are rough, and for large tables, where the time left matters.
_BOOSTER, _EXTRA_BOOSTER, _LINEAR = 200, 150, 10


def candidate_steps(models: Mapping[str, Any]) -> Steps | int:
    """A plain count if the cost of any of them is unknown."""
    costs = []
    for name, model in models.items():
        if isinstance(model, BoostedForest):
            costs.append(_EXTRA_BOOSTER if model.splitter == "random" else _BOOSTER)
        elif isinstance(model, ObliqueForest):
            costs.append(model.n_estimators)
        elif name in ("logistic", "linear"):
            costs.append(_LINEAR)
        else:
            return len(models)
    return Steps.costing(costs, any(isinstance(model, BoostedForest) for model in models.values()))
