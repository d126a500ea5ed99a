"""Method names and their classes, imported on demand so that any layer can ask for one."""

import re
from ast import literal_eval
from importlib import import_module
from typing import Any, NamedTuple

from woodgrain._base.errors import InputError, check_choice


class Method(NamedTuple):
    home: str  # module:class, inside the package
    summary: str
    preset: tuple[tuple[str, Any], ...] = ()  # parameters that differ from the class's defaults


_OBLIQUE = "models.oblique:ObliqueForestClassifier"
_BOOSTED = "models.boosted.forest:BoostedForest"
_EXTRA = (("splitter", "random"), ("directions", True))


METHODS = {
    "tree": Method(
        "tree.classifier:ObliqueTreeClassifier",
        "Ho's oblique tree: each cut is perpendicular to the line between two class centroids.",
    ),
    "bagging": Method(
        "models.bagging:BaggedForestClassifier",
        "Ho's trees, each grown on a bootstrap sample of the rows.",
    ),
    "subspace": Method(
        "models.subspace:SubspaceForestClassifier",
        "Ho's trees, each grown on all rows and its own random columns.",
    ),
    "oblique-forest": Method(
        _OBLIQUE,
        "A random forest that also cuts along discriminant directions: the general choice.",
    ),
    "column-forest": Method(
        _OBLIQUE,
        "oblique-forest with single-column cuts only: for rules and thresholds.",
        (("rules", "column"),),
    ),
    "narrow-forest": Method(
        _OBLIQUE,
        "oblique-forest with discriminant cuts only, each on few columns: its trees differ more.",
        (("rules", "canonical"), ("max_features", "sqrt")),
    ),
    "wide-forest": Method(
        _OBLIQUE,
        "oblique-forest with cuts on many columns: for classes that a hyperplane nearly parts.",
        (("max_features", "wide"), ("max_samples", 0.7)),
    ),
    "boosted-forest": Method(
        f"{_BOOSTED}Classifier",
        "Gradient-boosted trees that stop by themselves, averaged over folds: for many rows.",
    ),
    "extra-boosted-forest": Method(
        f"{_BOOSTED}Classifier",
        "boosted-forest with random thresholds and oblique directions: for smooth effects.",
        _EXTRA,
    ),
    "additive": Method(
        "models.additive.model:AdditiveClassifier",
        "A shape for each column, and a few pairs, added up: a model that people can read.",
    ),
    "auto": Method(
        "models.auto.forest:AutoForestClassifier",
        "Boosters, forests and a linear model, mixed by how each does on held-out rows.",
    ),
    "histogram": Method(
        "classic.cells:HistogramClassifier",
        "The majority in each cell of a regular grid.",
    ),
    "linear": Method(
        "classic.hyperplanes:LinearClassifier",
        "The hyperplane of the linear program that minimises the summed slack.",
    ),
    "logistic": Method(
        "models.logistic:LogisticClassifier",
        "Logistic regression: one weighted sum of the columns for each class.",
    ),
    "perceptron": Method(
        "classic.hyperplanes:PerceptronClassifier",
        "Rosenblatt's hyperplane, moved towards each row that it gets wrong.",
    ),
    "committee": Method(
        "classic.hyperplanes:CommitteeClassifier",
        "The plain majority of several hyperplanes.",
    ),
    "neural-net": Method(
        "classic.wrapped:NeuralNetClassifier",
        "One hidden layer of smooth units: a committee with soft, weighted votes.",
    ),
    "arrangement": Method(
        "classic.cells:ArrangementClassifier",
        "The majority in each cell of some random hyperplanes.",
    ),
    "median-tree": Method(
        "classic.blind:MedianTreeClassifier",
        "Each column in turn is cut at its median, whatever the labels.",
    ),
    "kd-tree": Method(
        "classic.blind:KDTreeClassifier",
        "A random column is cut at a random row, whatever the labels.",
    ),
    "hyperplane-tree": Method(
        "classic.blind:HyperplaneTreeClassifier",
        "Each cut is a hyperplane through random rows, whatever the labels.",
    ),
    "stoller-tree": Method(
        "classic.greedy:StollerTreeClassifier",
        "The cut with the fewest errors, best leaf first, until none lowers them.",
    ),
    "rectangle-tree": Method(
        "classic.greedy:RectangleTreeClassifier",
        "The hyperrectangle with the fewest errors, best leaf first.",
    ),
    "optimal-tree": Method(
        "classic.optimal:OptimalTreeClassifier",
        "The small tree with the fewest training errors: exact, so for small tables only.",
    ),
    "cart": Method(
        "classic.cart:CartClassifier",
        "Single-column cuts, grown in full and then pruned by cross-validation.",
    ),
    "boosting": Method(
        "classic.boosting:BoostingClassifier",
        "AdaBoost: trees grown in turn on the rows missed so far, with a weighted vote.",
    ),
    "arcing": Method(
        "classic.boosting:ArcingClassifier",
        "Breiman's arc-x4: trees grown in turn on the rows missed most, with equal votes.",
    ),
    "random-forest": Method(
        "classic.wrapped:BreimanForestClassifier",
        "Breiman's random forest, as scikit-learn has it.",
    ),
    "purely-random-forest": Method(
        "classic.forests:PurelyRandomForestClassifier",
        "Trees whose cuts ignore both the rows and the labels.",
    ),
    "pert": Method(
        "classic.forests:PertClassifier",
        "Trees cut at random between two rows of different classes, until they are pure.",
    ),
    "amit-geman-forest": Method(
        "classic.forests:AmitGemanForestClassifier",
        "Trees that take the best of a few random cuts.",
    ),
    "dietterich-forest": Method(
        "classic.forests:DietterichForestClassifier",
        "Trees that take a random one of the twenty best cuts.",
    ),
    "subsampled-forest": Method(
        "classic.forests:SubsampledForestClassifier",
        "Random k-d trees on small samples, with one row in each leaf.",
    ),
    "layered-nn": Method(
        "classic.layered:LayeredNeighboursClassifier",
        "The majority of the rows whose box with the point holds no other row.",
    ),
}


REGRESSORS = {
    "oblique-forest": Method(
        "models.oblique_regressor:ObliqueForestRegressor",
        "A random forest that also cuts along each node's ridge regression: the general choice.",
    ),
    "boosted-forest": Method(f"{_BOOSTED}Regressor", METHODS["boosted-forest"].summary),
    "extra-boosted-forest": Method(
        f"{_BOOSTED}Regressor", METHODS["extra-boosted-forest"].summary, _EXTRA
    ),
    "additive": Method("models.additive.model:AdditiveRegressor", METHODS["additive"].summary),
    "auto": Method("models.auto.forest:AutoForestRegressor", METHODS["auto"].summary),
    "cart": Method("classic.cart:CartRegressor", METHODS["cart"].summary),
    "linear": Method(
        "models.linear:LinearRegressor",
        "One penalised weighted sum of the columns: by default, ridge regression.",
    ),
}
BY_TASK = {"classification": METHODS, "regression": REGRESSORS}


def method_class(name: str, task: str = "classification") -> Any:
    check_choice("regression method" if task == "regression" else "method", name, BY_TASK[task])
    module, _, attribute = BY_TASK[task][name].home.partition(":")
    return getattr(import_module(f"woodgrain.{module}"), attribute)


def make_classifier(name: str, **params: Any) -> Any:
    """The scikit-learn classifier registered as `name`, with these parameters.

    `random_state` and `n_jobs` may be given to any method; one that has no use for them ignores
    them.
    """
    return _made("classification", name, params)


def make_regressor(name: str, **params: Any) -> Any:
    """The scikit-learn regressor registered as `name`, with parameters as for `make_classifier`."""
    return _made("regression", name, params)


def light(name: str, task: str, **params: Any) -> Any:
    """The method with its own preset for a quick fit, and then these parameters."""
    return _made(task, name, method_class(name, task)._light | params)


def _made(task: str, name: str, params: dict[str, Any]) -> Any:
    model = method_class(name, task)(**dict(BY_TASK[task][name].preset))
    known = model.get_params(deep=False)
    params = {k: v for k, v in params.items() if k in known or k not in ("random_state", "n_jobs")}
    for parameter in params:
        if parameter not in known:
            raise InputError(
                f"Method {name!r} has no parameter {parameter!r}. It has: {', '.join(known)}."
            )
    return model.set_params(**params)


def described(description: str, task: str = "classification", **params: Any) -> Any:
    """The model for a name that may carry parameters, as in "bagging:n_estimators=20"."""
    name, *settings = re.split(r":(?![\d.]+(?::|$))", description)  # not in "scoring=pinball:0.9"
    model = _made(task, name, params)
    for setting in settings:
        key, equals, text = setting.partition("=")
        if not equals:
            raise InputError(f"In method {description!r}, write {setting!r} as parameter=value.")
        check_choice(f"{name} parameter", key, model.get_params(deep=False))
        try:
            value = literal_eval(text)
        except (ValueError, SyntaxError):
            value = text
        model.set_params(**{key: value})
    return model
