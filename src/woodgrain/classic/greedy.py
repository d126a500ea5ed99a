"""Trees that take the cut with the fewest errors, in the leaf where it saves most."""

import math

from woodgrain._base.errors import check_choice, check_count
from woodgrain._base.seeds import Seed
from woodgrain._kernels.classic.rectangle_rule import PAIRED, rectangle_rule
from woodgrain._kernels.classic.tilt_rule import tilt_rule
from woodgrain.classic.costs import check_cost
from woodgrain.classic.single import SingleTree
from woodgrain.models.parameters import Size, parameters, size
from woodgrain.tree import rules, shapes
from woodgrain.tree.growing import Dataset, Recipe, Rule

CUTS = ("orthogonal", "linear", "ball", "simplex")
STOPS = ("no-gain", "pure")
_MOST_STEPS = 2e11
_FEWEST_BANDS = 64


@parameters
class GreedyTree(SingleTree):
    """A subclass gives its rules, and the steps that they take at a node of all the rows."""

    max_leaf_nodes: Size | None = "auto"
    stop: str = "no-gain"

    def _rules(self, dataset: Dataset) -> tuple[tuple[Rule, ...], float]:
        raise NotImplementedError

    def _recipe(self, dataset: Dataset) -> Recipe:
        check_choice("stop", self.stop, STOPS)
        rows, leaves = len(dataset.y), None
        if self.max_leaf_nodes is not None:
            auto = rows ** (1 / 3) + dataset.classes - 1
            leaves = size("max_leaf_nodes", self.max_leaf_nodes, auto, 2)
        own, steps = self._rules(dataset)
        # Such cuts often peel off a few rows, so each may cost as much as the first.
        check_cost(
            f"Growing up to {min(leaves or rows, rows):,} leaves by fewest errors",
            steps * min(leaves or rows, rows),
            _MOST_STEPS,
            "Use fewer rows, or a smaller max_leaf_nodes.",
        )
        return Recipe(
            own,
            criterion="errors",
            max_leaves=leaves,
            min_gain=1e-10 * dataset.weights.sum() if self.stop == "no-gain" else -math.inf,
        )


@parameters
class StollerTreeClassifier(GreedyTree):
    """Stoller's tree (``stoller-tree``): the cut with the fewest errors, best leaf first.

    It costs up to leaves × rows × columns, and `tries` times that unless cuts are orthogonal.

    Parameters
    ----------
    cuts : {"orthogonal", "linear", "ball", "simplex"}, default="orthogonal"
        The best orthogonal cut is found exactly. The others are the best of a random search; a
        linear cut is never worse than the orthogonal one.
    max_leaf_nodes : int, "auto" or None, default="auto"
        "auto" is the cube root of the rows, plus one for each class but the first.
    stop : {"no-gain", "pure"}, default="no-gain"
        Leave a leaf alone when no cut lowers its errors, or only when it is pure.
    tries : int, default=100
        The length of the search at a node.
    scale : {"range", "standard", "none"}, default="range"
    random_state : int, generator or None, default=None
    """

    cuts: str = "orthogonal"
    tries: int = 100
    random_state: Seed = None

    def _rules(self, dataset: Dataset) -> tuple[tuple[Rule, ...], float]:
        check_choice("cuts", self.cuts, CUTS)
        tries, cells = check_count("tries", self.tries), dataset.X.size
        if self.cuts == "orthogonal":
            return (rules.column(dataset),), 10 * cells
        steps = tries * (cells + 10 * len(dataset.y))
        if self.cuts == "linear":
            return (rules.column(dataset), Rule(tilt_rule, (tries,))), steps
        shape = shapes.ball if self.cuts == "ball" else shapes.simplex
        return (shape(dataset, tries),), steps


@parameters
class RectangleTreeClassifier(GreedyTree):
    """The greedy tree whose cuts are hyperrectangles (``rectangle-tree``).

    For two classes the box is the best there is in one column, and in two columns of at most
    `grid` values each. Otherwise it is the best on a grid in two columns, after which each side
    moves to its best place. It costs up to leaves × classes × (rows × columns + grid³).

    Parameters
    ----------
    max_leaf_nodes, stop
        As for ``stoller-tree``.
    grid : int or "auto", default="auto"
        Bands on a side of the grid. "auto" is twice the cube root of the rows, and at least 64.
    scale : {"range", "standard", "none"}, default="range"
        It does not change the tree.
    """

    grid: Size = "auto"

    def _rules(self, dataset: Dataset) -> tuple[tuple[Rule, ...], float]:
        n, d = dataset.X.shape
        grid = min(size("grid", self.grid, max(_FEWEST_BANDS, 2 * n ** (1 / 3))), n)
        rule = Rule(
            rectangle_rule,
            (grid,),
            floats=n + 3 * d + grid * (grid + 1) * (d > 1),
            ints=(2 * d + 1) * n + 2 * d,
            params=2 * d,
        )
        return (rule,), dataset.classes * (20 * n * d + math.comb(min(d, PAIRED), 2) * grid**3)
