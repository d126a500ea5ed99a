"""The split rules, each with its settings and the room that it needs."""

from collections.abc import Callable
from typing import NamedTuple

from woodgrain._kernels.trees.column_rule import category_rule, column_rule
from woodgrain._kernels.trees.direction_rules import centroid_rule, sparse_rule
from woodgrain._kernels.trees.discriminant_rule import discriminant_rule
from woodgrain._kernels.trees.dispatch import RuleKernel
from woodgrain._kernels.trees.ho_rule import ho_rule
from woodgrain._kernels.trees.margin_rules import kernel_rule, margin_rule
from woodgrain._kernels.trees.node_sample import sample_floats
from woodgrain._kernels.trees.voronoi_rule import voronoi_rule
from woodgrain.tree.growing import Dataset, Recipe, Rule
from woodgrain.tree.shapes import ball, simplex
from woodgrain.tree.trees import MOST_DENSE_CLASSES

# A direction's ridge, and the F ratio that a column needs to join it after the first two. That
# ratio, more than the ridge, keeps cuts on few or noisy rows simple. So for classes the ridge can
# be small enough to let nearly collinear columns cancel.
_CLASS_FIT = (1e-6, 4.0)
_NUMBER_FIT = (1e-2, 5.0)


class MaxFeatures(NamedTuple):
    """How many columns a rule looks at."""

    singles: int  # tried one at a time
    drawn: int  # drawn together, for a cut that combines columns
    terms: int  # at most this many of those end up in the cut

    @property
    def whole(self) -> int:
        """For rules that use every column they draw."""
        return min(self.drawn, self.terms)


def column(dataset: Dataset, tried: int = 0, level_cost: float | None = None) -> Rule:
    """The best cut on one column, of `tried` random ones (0: of all).

    With a `level_cost`, a category is cut into two sets of values, at that cost to the gain for
    each value past two. Otherwise each value is tried against the rest.
    """
    most_levels = int(dataset.levels.max())
    if level_cost is None or most_levels < 2:
        return Rule(column_rule, (tried,))
    return Rule(category_rule, (tried, level_cost), floats=2 * (most_levels + 1))


def ho_recipe(dataset: Dataset) -> Recipe:
    """Ho's tree, fully grown. Where the centroids coincide, it cuts on the best single column."""
    rule = Rule(ho_rule, floats=dataset.classes * dataset.X.shape[1])
    return Recipe((rule,), fallbacks=(column(dataset),))


def _on_sample(
    kernel: RuleKernel, dataset: Dataset, width: int, rows: int, *settings: float, spare: int = 0
) -> Rule:
    """A rule that fits its cut to `width` random columns of at most `rows` rows."""
    classes = dataset.classes or 1
    floats = sample_floats(width, rows, classes) + (width + 1) * (classes + 8) + spare
    return Rule(kernel, (width, rows, *settings), floats, ints=2 * (rows + width))


def _discriminant(dataset: Dataset, features: MaxFeatures, canonical: bool) -> Rule:
    width, settings = (
        features.drawn,
        (features.terms, canonical, *(_CLASS_FIT if dataset.classes else _NUMBER_FIT)),
    )
    rows = max(256, 8 * width, len(dataset.y) // 16 if dataset.classes else 0)
    return _on_sample(discriminant_rule, dataset, width, rows, *settings, spare=width * width)


def _column(dataset: Dataset, features: MaxFeatures) -> Rule:
    """With many classes, a cut that sets one apart gains too little to pay for its values."""
    cost = 1 if dataset.classes <= MOST_DENSE_CLASSES else 0
    return column(dataset, features.singles, cost)


def _centroid(dataset: Dataset, features: MaxFeatures) -> Rule:
    return _on_sample(centroid_rule, dataset, features.whole, 256)


def _sparse(dataset: Dataset, features: MaxFeatures) -> Rule:
    tries, terms = features.drawn, min(3, features.terms)
    return _on_sample(sparse_rule, dataset, features.drawn, 256, tries, terms)


def _margin(dataset: Dataset, features: MaxFeatures) -> Rule:
    rows, penalty, passes = 128, 1, 30
    return _on_sample(
        margin_rule, dataset, features.whole, rows, penalty, passes, spare=rows * (rows + 1)
    )


def _kernel(dataset: Dataset, features: MaxFeatures) -> Rule:
    width, rows, penalty, passes = features.whole, 32, 10, 10
    rule = _on_sample(kernel_rule, dataset, width, rows, penalty, passes, spare=rows * (rows + 1))
    return rule._replace(params=(width + 1) * (rows + 1))


def _voronoi(dataset: Dataset, features: MaxFeatures) -> Rule:
    width, prototypes = features.whole, 2
    rule = _on_sample(voronoi_rule, dataset, width, 64, prototypes)
    return rule._replace(params=(width + 1) * (2 * prototypes + 1))


NAMED: dict[str, Callable[[Dataset, MaxFeatures], Rule]] = {
    "column": _column,
    "centroid": _centroid,
    "discriminant": lambda dataset, features: _discriminant(dataset, features, canonical=False),
    "canonical": lambda dataset, features: _discriminant(dataset, features, canonical=True),
    "ridge": lambda dataset, features: _discriminant(dataset, features, canonical=False),
    "sparse": _sparse,
    "margin": _margin,
    "kernel": _kernel,
    "voronoi": _voronoi,
    "ball": lambda dataset, features: ball(dataset, columns=features.whole),
    "simplex": lambda dataset, features: simplex(dataset, columns=min(3, features.terms)),
}
FOR_CLASSES = tuple(name for name in NAMED if name != "ridge")
FOR_NUMBERS = ("column", "ridge", "sparse", "ball", "simplex")
