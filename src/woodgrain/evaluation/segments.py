"""Short rules for where a model does worst, found on half the rows and confirmed on the rest."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from woodgrain._base.arrays import Bools, Floats, Ints
from woodgrain._base.seeds import generator
from woodgrain.data.columns import Columns
from woodgrain.data.steps import quoted
from woodgrain.evaluation.held_out import HeldOut

SEGMENT_COLUMNS = ["rule", "rows", "loss", "loss_elsewhere"]
_MOST_SEARCHED = 10_000  # rows
_QUANTILES = np.array([0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95])
_MOST_LEVELS, _MOST_CONDITIONS, _MOST_RULES = 30, 400, 5
_FEWEST_ROWS, _LEAST_SHARE, _MOST_SHARE = 15, 0.01, 0.5  # of a segment, in each half
_SECOND_CONDITION = 1.1  # how much clearer a rule must be to get one
_LEAST_RATIO = 1.2  # of the loss inside to the loss elsewhere
_SIZE_BINS, _LEAST_SIZE, _MOST_POWER = 10, 0.05, 2  # the least size is a share of the mean
_LEVEL = 0.01  # of the one-sided tests together


class _Condition(NamedTuple):
    column: int
    test: str  # "<=", ">", "=" or "is missing"
    value: float

    def holds(self, values: Floats) -> Bools:
        cells = values[:, self.column]
        if self.test == "is missing":
            return np.isnan(cells)
        return {"<=": np.less_equal, ">": np.greater, "=": np.equal}[self.test](cells, self.value)

    def text(self, columns: Columns) -> str:
        j, start = self.column, f"{quoted(columns.names[self.column])} {self.test}"
        if self.test == "is missing":
            return start
        if levels := columns.levels[j]:
            return f"{start} {levels[int(self.value)]!r}"
        return f"{start} {columns.kinds[j].text(self.value, columns.zones.get(j))}"


class Segment(NamedTuple):
    """Its losses are means over the confirming rows, since the search exaggerates them."""

    rule: str
    covered: Bools
    loss: float
    loss_elsewhere: float
    columns: tuple[str, ...]


def weak_segments(
    columns: Columns,
    losses: Floats,
    clusters: Ints | None = None,
    weights: Floats | None = None,
    sizes: Floats | None = None,
) -> pd.DataFrame:
    """``rule, rows, loss, loss_elsewhere``, worst first, with each rule's columns in `attrs`."""
    found = find_segments(columns, losses, clusters, weights, sizes)
    rows = [(one.rule, int(one.covered.sum()), one.loss, one.loss_elsewhere) for one in found]
    frame = pd.DataFrame(rows, columns=SEGMENT_COLUMNS)
    frame.attrs["columns"] = [one.columns for one in found]
    return frame


def find_segments(
    columns: Columns,
    losses: Floats,
    clusters: Ints | None = None,
    weights: Floats | None = None,
    sizes: Floats | None = None,
    most: int = _MOST_RULES,
) -> list[Segment]:
    """Worst first. Rows of one of the `clusters` may err together, so they stay in one half.

    With `sizes`, a segment's losses must also be large for rows of its size.
    """
    weights = np.ones(len(losses)) if weights is None else weights / weights.mean()
    relative = losses if sizes is None else _relative(losses, sizes, weights)
    searched, confirming = _halves(len(losses), clusters)
    found, taken = [], np.zeros(len(confirming), bool)
    rules = _search(columns.take(searched), relative[searched], weights[searched])
    for rule in islice(rules, most):
        covered = np.all([condition.holds(columns.values) for condition in rule], axis=0)
        own = covered[confirming]
        # A rule must hold without the rows of an earlier one, which it may merely contain.
        rest, new = confirming[~taken], own[~taken]
        units = np.arange(len(rest)) if clusters is None else clusters[rest]
        if not _confirmed(relative[rest], weights[rest], new, units):
            continue
        inside, outside = (
            float(np.average(losses[rows], weights=weights[rows]))
            for rows in (confirming[own], confirming[~own])
        )
        if inside > outside and (not taken.any() or own.mean() <= _MOST_SHARE):
            taken |= own
            text = " and ".join(condition.text(columns) for condition in rule)
            names = tuple(dict.fromkeys(columns.names[condition.column] for condition in rule))
            found.append(Segment(text, covered, inside, outside, names))
    return sorted(found, key=lambda segment: -segment.loss)


def predicted_sizes(held: HeldOut) -> Floats | None:
    """The predictions of an amount, such as a price or a count, whose errors may grow with it."""
    if held.classes or held.y.min() < 0 or (typical := held.predicted.mean()) <= 0:
        return None
    return np.maximum(held.predicted / typical, _LEAST_SIZE)


def _relative(losses: Floats, sizes: Floats, weights: Floats) -> Floats:
    """Losses over the power of the size with which they grow, as in Taylor's law."""
    bins = np.sort(sizes).searchsorted(sizes) * _SIZE_BINS // len(sizes)
    mass, size, loss = (np.bincount(bins, weights * own) for own in (1, sizes, losses))
    known = loss > 0
    if known.sum() < 2:
        return losses
    size, loss = (np.log(own[known] / mass[known]) for own in (size, loss))
    size -= size.mean()
    return losses / sizes ** np.clip(size @ loss / max(float(size @ size), 1e-12), 0, _MOST_POWER)


def _halves(rows: int, clusters: Ints | None) -> tuple[Ints, Ints]:
    """The rows to search, and those that confirm."""
    random = generator(0, "segments")
    order = random.permutation(rows)
    if clusters is None:
        size = min(rows // 2, _MOST_SEARCHED)
        return order[:size], order[size:]
    present = random.permutation(np.unique(clusters))
    first = np.isin(clusters[order], present[: len(present) // 2])
    return order[first][:_MOST_SEARCHED], order[~first]


def _search(columns: Columns, losses: Floats, weights: Floats) -> Iterator[tuple[_Condition, ...]]:
    """The clearest rule of one or two conditions, and so on for the rows that are left."""
    if len(losses) < 2 * _FEWEST_ROWS or not np.ptp(losses):
        return
    excess = losses / np.abs(losses).max()  # so that no square overflows
    excess = weights * (excess - np.average(excess, weights=weights))
    excess /= excess.std()
    conditions = list(_conditions(columns))
    alone = np.array(
        [
            abs(excess @ (c := one.holds(columns.values))) / (c.sum() + 1) ** 0.5
            for one in conditions
        ]
    )
    conditions = [conditions[i] for i in np.argsort(-alone, kind="stable")[:_MOST_CONDITIONS]]
    if not conditions:
        return
    holds = np.array([one.holds(columns.values) for one in conditions])
    left = np.ones(len(losses), bool)
    for _ in range(_MOST_RULES):
        # Whole numbers add up exactly, so the rules do not depend on the order of the sums.
        inside, own = 1.0 * holds[:, left], np.round(1000 * (excess[left] - excess[left].mean()))
        # Each condition with itself is the rule of that condition alone.
        sizes, totals = inside @ inside.T, (inside * own) @ inside.T
        allowed = (sizes >= max(_FEWEST_ROWS, _LEAST_SHARE * len(losses))) & (
            sizes <= _MOST_SHARE * len(own)
        )
        clarity = np.where(
            allowed, totals / np.sqrt(np.maximum(sizes * (1 - sizes / len(own)), 1)), 0
        )
        clarity[np.diag_indices_from(clarity)] *= _SECOND_CONDITION
        if clarity.max() <= 0:
            return
        a, b = np.unravel_index(clarity.argmax(), clarity.shape)
        yield tuple(sorted({conditions[a], conditions[b]}))
        left &= ~(holds[a] & holds[b])


def _conditions(columns: Columns) -> Iterator[_Condition]:
    for j, cells in enumerate(columns.values.T):
        known = cells[~np.isnan(cells)]
        if 0 < len(known) < len(cells):
            yield _Condition(j, "is missing", 0)
        if columns.levels[j] is not None:
            common = pd.Series(known).value_counts().index[:_MOST_LEVELS]
            yield from (_Condition(j, "=", level) for level in common)
        elif len(known):
            cuts = np.quantile(known, _QUANTILES, method="lower")
            if columns.kinds[j].plain:  # short to read, unless that merges cuts
                short = np.array([float(f"{cut:.3g}") for cut in cuts])
                cuts = short if len(set(short)) == len(set(cuts)) else cuts
            for cut in np.unique(cuts[cuts < known.max()]):
                yield from (_Condition(j, test, float(cut)) for test in ("<=", ">"))


def _confirmed(losses: Floats, weights: Floats, inside: Bools, clusters: Ints) -> bool:
    """Welch's test with a cluster-robust variance, and Bonferroni's allowance for the rules.

    A segment may lie in a few of the clusters, so the side with fewer gives the degrees of freedom.
    """
    sides = inside, ~inside
    counts = [np.count_nonzero(np.bincount(clusters[side])) for side in sides]
    if min(side.sum() for side in sides) < _FEWEST_ROWS or min(counts) < 2:
        return False
    losses = losses / (np.abs(losses).max() or 1)
    means, influence = [], np.zeros(len(losses))
    for side, sign, count in zip(sides, (1, -1), counts, strict=True):
        shares = weights[side] / weights[side].sum()
        means.append(shares @ losses[side])
        influence[side] = sign * shares * (losses[side] - means[-1]) * (count / (count - 1)) ** 0.5
    error = max(np.linalg.norm(np.bincount(clusters, influence)), np.linalg.norm(influence))
    margin = stdtrit(min(counts) - 1, 1 - _LEVEL / _MOST_RULES) * error
    return bool(means[0] > _LEAST_RATIO * means[1] and means[0] - means[1] > margin)
