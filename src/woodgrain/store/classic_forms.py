"""What each of the classic methods stores."""

import math
from functools import partial
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from woodgrain._base.arrays import Array
from woodgrain.classic import boosting, cells, hyperplanes, layered, wrapped
from woodgrain.models.centring import Centring
from woodgrain.models.linear import LinearRegressor
from woodgrain.models.logistic import LogisticClassifier
from woodgrain.models.wrapped import Wrapped
from woodgrain.store.checks import checked_array, require
from woodgrain.store.fields import Fields, dump_part, form, read_part
from woodgrain.store.forms import check_weights, constant, positions, trees_form


@form.register
def _boosting(model: boosting.BoostedTrees, file: Fields) -> None:
    trees_form(model, file)
    check_weights(file.array("estimator_weights_", len(model._trees)))


@form.register
def _histogram(model: cells.HistogramClassifier, file: Fields) -> None:
    bins, _, sides = (file.array(n, model._encoder.width) for n in ("_bins", "_low", "_side"))
    require(((bins >= 1) & (bins <= cells.MOST_BINS) & (sides > 0)).all(), "its grid is impossible")
    _cells(model, file)


@form.register
def _arrangement(model: cells.ArrangementClassifier, file: Fields) -> None:
    file.array("_normals", len(file.array("_bounds", None)), model._encoder.width)
    file.array("_origin", model._encoder.width)
    _cells(model, file)


def _cells(model: cells.CellClassifier, file: Fields) -> None:
    address = model._addresses(np.zeros((1, model._encoder.width)))[0]
    filled = file.array("_filled", None, len(address), dtype=address.dtype)
    require(len(filled), "it has no cells")
    check_weights(file.array("_shares", len(filled) + 1, model.n_classes_))


@form.register
def _layered(model: layered.LayeredNeighboursClassifier, file: Fields) -> None:
    rows = file.array("_rows", None, model._encoder.width)
    check_weights(file.array("_counts", len(rows), model.n_classes_))


@form.register
def _planes(model: hyperplanes.VotingPlanes, file: Fields) -> None:
    def read(stored: Any) -> list[Array]:
        return [checked_array(planes, "planes", float, None, width + 1) for planes in stored]

    width = model._encoder.width
    file.part("_centring", Centring, width)
    pairs = math.comb(len(file.field("_present", partial(positions, count=model.n_classes_))), 2)
    planes = file.field("_planes", read)
    require(len(planes) == pairs and all(map(len, planes)), "a pair of classes has no plane")


@form.register
def _logistic(model: LogisticClassifier, file: Fields) -> None:
    if inner := _wrapped(model, file, LogisticRegression()):
        outputs = _outputs(inner.owner)
        inner.array("coef_", outputs, model._encoder.width, key="weights")
        inner.array("intercept_", outputs, key="intercepts")


@form.register
def _linear(model: LinearRegressor, file: Fields) -> None:
    require(not model._encoder.keeps_gaps, "it does not fill gaps")
    file.array("coef_", model._encoder.width)
    require(np.isfinite(file.field("intercept_", float)), "its intercept is not finite")
    file.field("alpha_", float)


@form.register
def _neural_net(model: wrapped.NeuralNetClassifier, file: Fields) -> None:
    def read(stored: Any, *shapes: tuple[int, ...]) -> list[Array]:
        return [checked_array(a, "layers", float, *s) for a, s in zip(stored, shapes, strict=True)]

    require(model.activation in ("identity", "logistic", "tanh", "relu"), "it has no activation")
    if inner := _wrapped(model, file, MLPClassifier(activation=model.activation)):
        net, width, outputs = inner.owner, model._encoder.width, _outputs(inner.owner)
        units = inner.field("hidden_layer_sizes", tuple)[0]
        inner.field("coefs_", lambda s: read(s, (width, units), (units, outputs)))
        inner.field("intercepts_", lambda s: read(s, (units,), (outputs,)))
        net.n_layers_, net.n_outputs_ = 3, outputs
        net.out_activation_ = "logistic" if outputs == 1 else "softmax"


def _wrapped(model: Wrapped, file: Fields, blank: Any) -> Fields | None:
    """The fields of scikit-learn's estimator, unless it saw one class and so has none."""
    require(not model._encoder.keeps_gaps, "it does not fill gaps")
    width = model._encoder.width
    if file.loading:
        model._centring, model.estimator_ = read_part(Centring, file.stored, width), blank
        blank.n_features_in_ = width
    else:
        file.stored.update(dump_part(model._centring, width))
    inner = Fields(model.estimator_, file.stored, file.loading)
    seen = inner.field("classes_", partial(positions, count=model.n_classes_), key="seen")
    if len(seen) == 1:
        model.estimator_ = constant(seen, width)
    return inner if len(seen) > 1 else None


def _outputs(estimator: Any) -> int:
    return 1 if len(estimator.classes_) == 2 else len(estimator.classes_)
