"""Ho's subsampling forest."""

from typing import Any

from woodgrain._base.seeds import Seed
from woodgrain._kernels.trees.structures import BOOTSTRAP
from woodgrain.data.estimator import Training
from woodgrain.models.ho_forest import HoForest
from woodgrain.tree.growing import Sampling


class BaggedForestClassifier(HoForest):
    """Ho's oblique trees, each grown on a bootstrap sample of the rows (``bagging``).

    Parameters
    ----------
    n_estimators : int, default=100
    estimator : classifier, method name or None, default=None
        The base classifier; None is the fully grown `ObliqueTreeClassifier`. Any other gets encoded
        and scaled columns, and votes with its probabilities, or else its predictions.
    scale : {"range", "standard", "none"}, default="range"
    n_jobs : int or None, default=None
        Threads. The result does not depend on it.
    random_state : int, generator or None, default=None
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        estimator: Any = None,
        scale: str = "range",
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.estimator = estimator
        self.scale = scale
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _fit(self, data: Training) -> None:
        sampling = Sampling(BOOTSTRAP, len(data.y)).by_groups(data.structure.bags)
        self._fit_members(data, self._seeds(), sampling)
