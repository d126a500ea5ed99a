"""scikit-learn's own estimators, given the same tables as every other method."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from woodgrain._base.arrays import Array, Floats
from woodgrain._base.seeds import Seed, generator, one_seed
from woodgrain._base.stored import (
    Fields,
    checked_array,
    form,
    require,
)
from woodgrain._base.warning_filters import ignoring
from woodgrain.classic.cart import column_tree
from woodgrain.data.estimator import Training
from woodgrain.models.centring import FAR
from woodgrain.models.parameters import Size, parameters, size
from woodgrain.models.wrapped import SEEDS, Wrapped, fitted, n_scores, wrapped_form
from woodgrain.tree.base import TreeClassifier
from woodgrain.tree.trees import Trees


@parameters
class BreimanForestClassifier(TreeClassifier):
    """Breiman's random forest (``random-forest``): scikit-learn's `RandomForestClassifier`.

    Its parameters are that class's, and `scale`. The fitted forest is kept as `estimator_`, and
    its trees are copied to woodgrain's own arrays, which predict, print and are saved.
    """

    scale: str = "range"
    n_estimators: int = 100
    criterion: str = "gini"
    max_depth: int | None = None
    max_features: Any = "sqrt"
    max_leaf_nodes: int | None = None
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    bootstrap: bool = True
    max_samples: float | None = None
    class_weight: Any = None
    n_jobs: int | None = None
    random_state: Seed = None

    def _fit(self, data: Training) -> None:
        own, offset, unit = self.get_params(), self._encoder.coded_offset, self._encoder.coded_unit
        del own["scale"], own["class_weight"]  # the rows' weights already hold the classes'
        own["random_state"] = int(generator(self.random_state, "scikit-learn").integers(2**31))
        scaled = np.clip((self._dataset(data).X - offset) / unit, -FAR, FAR)
        forest = self.estimator_ = fitted(
            RandomForestClassifier(**own), scaled, data.y, data.weights
        )

        def flat(tree: Any) -> Trees:
            inner = np.flatnonzero(tree.children_left >= 0)
            order = np.append(0, np.stack([tree.children_left, tree.children_right], 1)[inner])
            counts = np.zeros((len(order), data.classes))
            counts[:, forest.classes_] = tree.value[:, 0] * tree.weighted_n_node_samples[:, None]
            columns = tree.feature[inner]
            thresholds = _rounding_limit(tree.threshold[inner]) * unit[columns] + offset[columns]
            return column_tree(np.argsort(order)[inner], columns, thresholds, counts[order])

        self._trees = Trees.joined(
            [flat(member.tree_).compacted() for member in forest.estimators_]
        )


def _rounding_limit(thresholds: Floats) -> Floats:
    """The largest number that is within each threshold once it is rounded to single precision.

    scikit-learn's trees round every value before they compare it.
    """
    near = thresholds.astype(np.float32)
    low = np.where(near > thresholds, np.nextafter(near, -np.inf), near)
    middle = (low.astype(np.float64) + np.nextafter(low, np.inf)) / 2
    return np.where(middle.astype(np.float32) > low, np.nextafter(middle, -np.inf), middle)


@parameters
class NeuralNetClassifier(Wrapped):
    """A smooth committee (``neural-net``): scikit-learn's `MLPClassifier`, with one hidden layer.

    Each of `max_iter` steps costs rows × columns × units.

    Parameters
    ----------
    units : int or "auto", default="auto"
        Hidden units. "auto" is the cube root of the rows, and at least the number of classes.
    activation : {"tanh", "logistic", "relu"}, default="tanh"
    alpha : float, default=0.3
        The penalty on the weights.
    solver : {"lbfgs", "adam", "sgd"}, default="lbfgs"
    max_iter : int, default=200
        Training stops here without a warning.
    scale : {"range", "standard", "none"}, default="range"
    random_state : int, generator or None, default=None
    """

    units: Size = "auto"
    activation: str = "tanh"
    alpha: float = 0.3
    solver: str = "lbfgs"
    max_iter: int = 200
    random_state: Seed = None

    def _estimator(self, data: Training) -> Any:
        return MLPClassifier(
            (size("units", self.units, max(len(data.y) ** (1 / 3), data.classes)),),
            activation=self.activation,
            alpha=self.alpha,
            solver=self.solver,
            max_iter=self.max_iter,
            random_state=one_seed(self.random_state) % SEEDS,
        )

    def _fit(self, data: Training) -> None:
        with ignoring(ConvergenceWarning):
            super()._fit(data)


@form.register
def _neural_net(model: NeuralNetClassifier, file: Fields) -> None:
    def read(stored: Any, *shapes: tuple[int, ...]) -> list[Array]:
        return [checked_array(a, "layers", float, *s) for a, s in zip(stored, shapes, strict=True)]

    require(model.activation in ("identity", "logistic", "tanh", "relu"), "it has no activation")
    if inner := wrapped_form(model, file, MLPClassifier(activation=model.activation)):
        net, width, outputs = inner.owner, model._encoder.width, n_scores(inner.owner)
        units = inner.field("hidden_layer_sizes", tuple)[0]
        inner.field("coefs_", lambda s: read(s, (width, units), (units, outputs)))
        inner.field("intercepts_", lambda s: read(s, (units,), (outputs,)))
        net.n_layers_, net.n_outputs_ = 3, outputs
        net.out_activation_ = "logistic" if outputs == 1 else "softmax"
