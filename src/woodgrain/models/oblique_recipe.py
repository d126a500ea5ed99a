"""The oblique forest's parameters, checked and turned into a recipe for the grower."""

import math
from collections.abc import Iterable
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from woodgrain._base.errors import InputError, check_choice, check_count, check_limit, check_number
from woodgrain._kernels.trees.node_sample import MOST_DRAWS_OF_A_CATEGORY
from woodgrain._kernels.trees.structures import BOOTSTRAP, SUBSAMPLE
from woodgrain.tree.growing import Dataset, Recipe, Sampling
from woodgrain.tree.rules import FOR_CLASSES, FOR_NUMBERS, NAMED, MaxFeatures, column
from woodgrain.tree.trees import MOST_DENSE_CLASSES

# Each tree sees more than a bootstrap's 63% of the rows, and still leaves enough out to judge it.
_SAMPLE_SHARE = 0.8
# In a larger table, a large node's cut is chosen on a sample of about this many rows. A numeric
# target needs more, since a few rows beyond a sharp step can hold much of its variance.
_SMALL_TABLE, _SEARCH_ROWS, _SEARCH_NUMBERS = 3000, 256, 1024
# For classes the sample costs a little accuracy, so it waits for a table this large, unless the
# user has asked for speed by giving each tree a count of rows.
_MIDDLING_TABLE = 20_000
# A numeric target is cut down to single rows, so most nodes are tiny. One random column serves.
_FEW_ROWS = 32
_DRAWS = {"auto": 3, "wide": 8}  # times the root of the columns
_CRITERIA = {"entropy": "entropy", "log_loss": "entropy", "gini": "gini"}


def oblique_recipe(forest: Any, dataset: Dataset) -> Recipe:
    rows = len(dataset.y)
    names = _rule_names(forest.rules, FOR_CLASSES if dataset.classes else FOR_NUMBERS)
    features = _max_features(forest, dataset, alone=names == ["column"])
    criterion = getattr(forest, "criterion", "gini")  # which is a variance, of 0/1 columns
    check_choice("criterion", criterion, _CRITERIA)
    least = check_number("min_impurity_decrease", forest.min_impurity_decrease, 0) * rows
    if _CRITERIA[criterion] == "entropy":
        least *= math.log(2)  # scikit-learn counts it in bits
    rules = tuple(NAMED[name](dataset, features) for name in names)
    if names == ["column"] and dataset.classes > MOST_DENSE_CLASSES:
        rules = (column(dataset, features.singles),)  # no two sets of values suit so many classes
    recipe = Recipe(
        rules=rules,
        fallbacks=(NAMED["column"](dataset, features._replace(singles=1)),),
        criterion=_CRITERIA[criterion],
        max_depth=check_limit("max_depth", forest.max_depth, 1),
        max_leaves=check_limit("max_leaf_nodes", forest.max_leaf_nodes, 2),
        min_split=_amount("min_samples_split", forest.min_samples_split, rows),
        min_leaf=_amount("min_samples_leaf", forest.min_samples_leaf, rows),
        min_share=check_number("min_weight_fraction_leaf", forest.min_weight_fraction_leaf, 0, 0.5),
        min_gain=least or -np.inf,
        sampling=_sampling(forest.bootstrap, forest.max_samples, rows),
    )
    if not dataset.classes and forest.max_features in _DRAWS:
        recipe = replace(recipe, least_competing=min(_FEW_ROWS, rows // _FEW_ROWS))
    # A sample cannot tell exactly whether a limit on the leaves is met.
    limited = recipe.min_leaf > 1 or recipe.min_share or recipe.max_leaves or least
    patient = dataset.classes and not isinstance(forest.max_samples, Integral)
    if rows <= (_MIDDLING_TABLE if patient else _SMALL_TABLE) or limited:
        return recipe
    searched = max(_SEARCH_ROWS, 32 * dataset.classes) if dataset.classes else _SEARCH_NUMBERS
    return replace(recipe, search_rows=searched)


def _rule_names(rules: object, known: tuple[str, ...]) -> list[str]:
    names = list(rules) if isinstance(rules, Iterable) and not isinstance(rules, str) else [rules]
    for name in names or [""]:
        check_choice("split rule", name, known)
    # Among cuts of equal gain the first stands, and one that combines columns has more margin.
    return sorted(dict.fromkeys(map(str, names)), key=lambda name: name == "column")


def _max_features(forest: Any, dataset: Dataset, alone: bool) -> MaxFeatures:
    width, sources = dataset.X.shape[1], len(np.unique(dataset.first))
    wanted = forest.max_features
    if isinstance(wanted, str):
        check_choice("max_features", wanted, (*_DRAWS, "sqrt", "log2"))
    if wanted in _DRAWS:
        drawable = np.minimum(1, MOST_DRAWS_OF_A_CATEGORY / np.maximum(dataset.levels, 1)).sum()
        singles = round(math.sqrt(sources) * (1 if alone else 0.5))
        singles = singles if dataset.classes else round(sources / 3)
        drawn = math.ceil(_DRAWS[wanted] * math.sqrt(drawable))
    elif wanted in ("sqrt", "log2"):
        singles = drawn = int(math.sqrt(sources) if wanted == "sqrt" else math.log2(sources))
    elif wanted is None:
        singles = drawn = width
    else:
        singles = drawn = _amount("max_features", wanted, sources)
    drawn = min(max(drawn, 2), width)
    terms = check_limit("max_cut_columns", forest.max_cut_columns, 1)
    return MaxFeatures(max(singles, 1), drawn, terms or drawn)


def _sampling(bootstrap: object, max_samples: object, rows: int) -> Sampling:
    if not isinstance(bootstrap, bool | np.bool_):
        check_choice("bootstrap (True or False, or)", bootstrap, ("auto",))
    if max_samples is None:
        max_samples = _SAMPLE_SHARE if bootstrap == "auto" else 1.0
    size = _amount("max_samples", max_samples, rows)
    if bootstrap and bootstrap != "auto":
        return Sampling(BOOTSTRAP, size)
    return Sampling(SUBSAMPLE, size) if size < rows else Sampling()


def _amount(name: str, value: object, whole: int) -> int:
    """A count, or a share of `whole` rounded up."""
    if isinstance(value, Integral):
        return check_count(name, value)
    if check_number(f"{name}, as a share,", value, 0, 1) == 0:
        raise InputError(f"{name} must be more than 0.")
    return math.ceil(round(float(value) * whole, 9))  # type: ignore[arg-type]
