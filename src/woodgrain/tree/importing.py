"""Trees that another library grew, as woodgrain's flat arrays."""

from collections.abc import Mapping

import numpy as np

from woodgrain._base.arrays import Array, Bools, Floats, Ints
from woodgrain._kernels.trees.structures import LEVELS, NODE, Forest
from woodgrain.tree.trees import Trees

_LARGEST = np.finfo(np.float64).max


def imported_trees(
    sizes: Ints,
    left: Ints,
    right: Ints,
    column: Ints,
    threshold: Floats,
    missing_left: Bools,
    level_sets: Mapping[int, Array],
    weights: Floats,
    values: Floats,
    outputs: Ints,
    n_outputs: int,
) -> Trees:
    """A booster's single-column trees, of `sizes` nodes each. Tree t adds to outputs[t].

    The arrays from `left` to `values` run over all the nodes, tree after tree. `left` and `right`
    count within a tree, and are −1 in a leaf. The root is first, and each inner node comes after
    its parent. A row goes left if its value is at most `threshold`, or is missing and
    `missing_left`. A node in `level_sets` instead sends left the codes whose bits are set in its
    32-bit words.
    """
    inner = np.flatnonzero(np.asarray(left) >= 0)
    firsts = np.append(0, np.cumsum(sizes))
    tree = np.repeat(np.arange(len(sizes)), sizes)[inner]
    first_cuts = np.searchsorted(inner, firsts)
    number = np.arange(len(inner)) - first_cuts[tree]  # of each cut, within its tree
    sets = np.searchsorted(inner, list(level_sets))
    flipped = np.asarray(missing_left, bool)[inner]
    flipped[sets] = False

    # The children of a tree's cut k go to places 2k + 1 and 2k + 2.
    place, child = np.repeat(firsts[:-1], sizes), firsts[tree] + 2 * number + 1
    place[firsts[tree] + np.asarray(left)[inner]] = child + flipped
    place[firsts[tree] + np.asarray(right)[inner]] = child + ~flipped

    n_params = np.ones(len(inner), np.int64)
    n_params[sets] = [len(words) for words in level_sets.values()]
    param = np.append(0, np.cumsum(n_params))
    params = np.repeat(np.where(flipped, -1.0, 1.0), n_params)
    for cut, words in zip(sets, level_sets.values(), strict=True):
        params[param[cut] : param[cut + 1]] = words

    bounds = np.clip(np.asarray(threshold, np.float64)[inner], -_LARGEST / 2, _LARGEST / 2)
    cuts = np.zeros(len(inner), NODE)
    cuts["threshold"] = np.where(flipped, np.nextafter(-bounds, -np.inf), bounds)
    cuts["threshold"][sets], cuts["kind"][sets] = 0.5, LEVELS
    cuts["child"], cuts["column"], cuts["n_columns"] = 2 * number + 1, number, 1
    cuts["param"], cuts["n_params"] = param[:-1] - param[first_cuts[tree]], n_params

    nodes, counts, means = (
        np.zeros(len(place), NODE),
        np.empty((len(place), 1)),
        np.empty(len(place)),
    )
    nodes[place[inner]], counts[place, 0], means[place] = cuts, weights, values
    starts = np.column_stack([firsts, first_cuts, param[first_cuts]]).astype(np.int64)
    arrays = Forest(starts, nodes, counts, np.asarray(column)[inner].astype(np.uint32), params)
    return Trees(arrays, means=means, outputs=np.array(outputs, np.int64), n_summed=n_outputs)
