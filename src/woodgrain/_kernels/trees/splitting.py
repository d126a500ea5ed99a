"""The search for a node's best split.

A rule is ``rule(node, work, settings)``. It writes a trial cut into `work.columns` and
`work.params` and calls `try_split`, as often as it likes. The cut with the highest gain is kept.
A rule may find nothing to try, and the grower then decides what follows.
"""

from woodgrain._base.arrays import Floats
from woodgrain._kernels.jit import helper, inline, subroutine
from woodgrain._kernels.trees.dispatch import call_search
from woodgrain._kernels.trees.routing import score_rows
from woodgrain._kernels.trees.sorting import sort_keys
from woodgrain._kernels.trees.split_gain import TIE, best_threshold, gain_at, total
from woodgrain._kernels.trees.structures import LINEAR, Node, Work

# Sums that differ by less than this share of their size are equal sums, rounded differently.
ROUNDING = 1e-13


@inline
def score_trial(node: Node, work: Work, kind: int, n_columns: int, n_params: int) -> None:
    """Fill `work.scores` for the trial cut."""
    columns, params = work.columns[:n_columns], work.params[:n_params]
    score_rows(node.X, node.rows, kind, columns, params, work.scores)


@inline
def sort_scores(work: Work, count: int) -> None:
    """Leave the sorted scores in `work.keys[0]`, and their places in `work.order[0]`."""
    for i in range(count):
        work.keys[0, i], work.order[0, i] = work.scores[i], i
    sort_keys(work.keys, work.order, count)


@helper
def rounding_error(node: Node, work: Work, n_columns: int) -> float:
    """How far rounding may move a score of the trial linear cut."""
    if n_columns == 1:
        return 0.0
    size = 0.0
    first, last = node.X[node.rows[0]], node.X[node.rows[-1]]
    for t in range(n_columns):
        size += abs(work.params[t]) * (abs(first[work.columns[t]]) + abs(last[work.columns[t]]))
    return ROUNDING * size


@inline
def try_split(
    node: Node, work: Work, kind: int, n_columns: int, n_params: int, cost: float
) -> bool:
    """Try the trial cut at its best threshold, with `cost` taken off its gain.

    Returns whether any threshold parts the rows.
    """
    return call_search(work.search, (node, work, kind, n_columns, n_params, cost))


@subroutine
def search(node: Node, work: Work, kind: int, n_columns: int, n_params: int, cost: float) -> bool:
    """The work of `try_split`."""
    count, keys = len(node.rows), work.keys[0]
    score_trial(node, work, kind, n_columns, n_params)
    varies = False
    for i in range(count):
        varies |= work.scores[i] != work.scores[0]
    if not varies:
        return False
    sort_scores(work, count)
    tolerance = (
        rounding_error(node, work, n_columns)
        if kind == LINEAR
        else ROUNDING * (keys[count - 1] - keys[0])
    )
    gain, place = best_threshold(node, keys, work.order[0], tolerance, work.sides)
    if place >= 0:
        keep(node, work, kind, n_columns, n_params, keys[place], keys[place + 1], gain - cost)
    return place >= 0


@inline
def try_at(
    node: Node, work: Work, kind: int, n_columns: int, n_params: int, threshold: float, cost: float
) -> None:
    """Try the trial cut, which is already scored, at one threshold."""
    gain = gain_at(node, work.scores, threshold, work.sides)
    keep(node, work, kind, n_columns, n_params, threshold, threshold, gain - cost)


@helper
def keep(
    node: Node,
    work: Work,
    kind: int,
    n_columns: int,
    n_params: int,
    low: float,
    high: float,
    gain: float,
) -> None:
    """Keep the trial cut, which is already scored, if it beats the best so far.

    Its threshold will be midway from `low` to `high`.
    """
    best = work.best[0]
    if gain > best["gain"] + TIE * total(node.counts):
        best["gain"], best["low"], best["high"] = gain, low, high
        best["kind"], best["n_columns"], best["n_params"] = kind, n_columns, n_params
        for t in range(n_columns):
            work.best_columns[t] = work.columns[t]
        copy(work.params, work.best_params, n_params)
        copy(work.scores, work.best_scores, len(node.rows))


@subroutine
def copy(source: Floats, target: Floats, count: int) -> None:
    for i in range(count):
        target[i] = source[i]


@helper
def lead_with(work: Work, n_columns: int, lead: int) -> None:
    """Put term `lead` of the trial linear cut first, with a weight of ±1, for those who read it."""
    columns, weights = work.columns, work.params
    columns[0], columns[lead] = columns[lead], columns[0]
    weights[0], weights[lead] = weights[lead], weights[0]
    size = abs(weights[0])
    for t in range(n_columns):
        weights[t] /= size
