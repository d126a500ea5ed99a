"""Trees that ignore the labels. They converge if their cells shrink and yet fill with rows."""

import math
from typing import Any, ClassVar

from woodgrain._base.seeds import Seed
from woodgrain._kernels.classic.blind_rule import HYPERPLANE, MEDIAN, RANDOM_ROW, blind_rule
from woodgrain.classic.single import SingleTree
from woodgrain.models.parameters import Size, parameters, size
from woodgrain.tree.growing import Dataset, Recipe, Rule

KD_RULE = Rule(blind_rule, (RANDOM_ROW,))
_MOST_ROWS_ON_A_PLANE = 32  # a plane through r rows costs r² × columns


@parameters
class BlindTree(SingleTree):
    """Cut every cell of more than `leaf_size` rows, unless they are all equal."""

    _kind: ClassVar[int]
    leaf_size: Size = "auto"

    def _recipe(self, dataset: Dataset) -> Recipe:
        rows, width = dataset.X.shape
        on_plane = min(width, _MOST_ROWS_ON_A_PLANE)
        return Recipe(
            (Rule(blind_rule, (self._kind, on_plane), floats=on_plane * width),),
            fallbacks=(KD_RULE,),  # where all rows lie on the plane
            min_split=size("leaf_size", self.leaf_size, math.sqrt(rows)) + 1,
            split_pure=True,
        )


@parameters
class MedianTreeClassifier(BlindTree):
    """The median tree (``median-tree``): each column in turn is cut at its median.

    Parameters
    ----------
    leaf_size : int or "auto", default="auto"
        The most rows in a leaf. "auto" is the square root of all rows.
    scale : {"range", "standard", "none"}, default="range"
        It does not change the tree.
    """

    _kind = MEDIAN


@parameters
class KDTreeClassifier(BlindTree):
    """The random k-d tree (``kd-tree``): a random column is cut just above a random row.

    Parameters
    ----------
    leaf_size, scale
        As for ``median-tree``.
    random_state : int, generator or None, default=None
    """

    _kind = RANDOM_ROW
    random_state: Seed = None


@parameters
class HyperplaneTreeClassifier(BlindTree):
    """The hyperplane search tree (``hyperplane-tree``): each cut passes through random rows.

    They are as many as the columns, and at most 32. What they leave open is chosen at random.

    Parameters
    ----------
    leaf_size : int or "auto", default="auto"
        As for ``median-tree``.
    scale : {"range", "standard", "none"}, default="range"
    random_state : int, generator or None, default=None
    """

    _kind = HYPERPLANE
    random_state: Seed = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on few rows its cells are long slivers
        return tags
