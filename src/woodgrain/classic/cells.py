"""Partitions that are no tree, with a majority vote in each cell. Only filled cells are stored."""

import math
from typing import Any

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.seeds import Seed, generator
from woodgrain._base.stored import (
    Fields,
    check_weights,
    form,
    require,
)
from woodgrain._base.threads import spans
from woodgrain.classic.costs import check_cost
from woodgrain.data.estimator import TableClassifier, Training
from woodgrain.models.parameters import Size, parameters, size

MOST_BINS = 2**31
_BLOCK_CELLS = 1 << 20


@parameters
class CellClassifier(TableClassifier):
    """A subclass lays out the cells, and gives each row an address that names its cell.

    An empty cell answers with the class shares of all training rows.
    """

    scale: str = "range"

    def apply(self, X: Any) -> Ints:
        """The number of each row's cell. Empty cells get negative ones, for this call only."""
        addresses = self._addresses(self._coded(X))
        cells = self._find(addresses)
        cells[cells < 0] = -1 - np.unique(_keys(addresses)[cells < 0], return_inverse=True)[1]
        return cells

    def _lay_out(self, X: Floats) -> None:
        raise NotImplementedError

    def _addresses(self, X: Floats) -> Array:
        raise NotImplementedError

    def _fit(self, data: Training) -> None:
        self._lay_out(data.X)
        addresses = self._addresses(data.X)
        _, first, cells = np.unique(_keys(addresses), return_index=True, return_inverse=True)
        counts = np.zeros((len(first) + 1, data.classes))
        np.add.at(counts, (cells, data.y), data.weights)
        counts[-1] = counts.sum(axis=0)  # what cell −1 answers
        self._filled, self._shares = addresses[first], counts / counts.sum(axis=1, keepdims=True)

    def _proba(self, X: Floats) -> Floats:
        return self._shares[self._find(self._addresses(X))]

    def _find(self, addresses: Array) -> Ints:
        filled, wanted = _keys(self._filled), _keys(addresses)
        places = np.minimum(np.searchsorted(filled, wanted), len(filled) - 1)
        return np.where(filled[places] == wanted, places, -1)


def _keys(addresses: Array) -> Array:
    """Each row as one value that can be sorted."""
    return np.ascontiguousarray(addresses).view(f"V{addresses[0].nbytes}")[:, 0]


@parameters
class HistogramClassifier(CellClassifier):
    """The majority in each cell of a regular grid (``histogram``).

    The grid spans the training rows, and its outer cells reach on for ever.

    Parameters
    ----------
    bins : int or "auto", default="auto"
        Cells along each column. With "auto", (4 × rows)^(1 / (columns + 2)) of them span the
        middle 98% of the column, so that cells shrink however far its tails reach.
    scale : {"range", "standard", "none"}, default="range"
        It does not change the grid.
    """

    bins: Size = "auto"

    def _lay_out(self, X: Floats) -> None:
        rows, width = X.shape
        low, bulk_low, bulk_high, high = np.quantile(X, [0, 0.01, 0.99, 1], axis=0)
        span = np.where(high > low, high - low, 1)
        bulk_bins = max(2, round((4 * rows) ** (1 / (width + 2))))
        bins = np.full(width, size("bins", self.bins, bulk_bins), float)
        if self.bins == "auto":
            bins *= span / np.where(bulk_high > bulk_low, bulk_high - bulk_low, span)
        self._bins = np.where(high > low, np.minimum(np.round(bins), MOST_BINS), 1)
        self._low, self._side = low, span / self._bins

    def _addresses(self, X: Floats) -> Array:
        with np.errstate(over="ignore"):
            steps = np.clip((X - self._low) / self._side, 0, self._bins - 1)
        return steps.astype(np.min_scalar_type(int(self._bins.max())))


@parameters
class ArrangementClassifier(CellClassifier):
    """The majority in each cell of some random hyperplanes (``arrangement``).

    Each has a random direction and passes midway between two random rows. It costs
    rows × columns × n_planes.

    Parameters
    ----------
    n_planes : int or "auto", default="auto"
        k planes make up to C(k, 0) + ... + C(k, columns) cells. "auto" is the most for which that
        stays within the rows to the power 2/3 (in one column, 1/2).
    scale : {"range", "standard", "none"}, default="range"
    random_state : int, generator or None, default=None
    """

    n_planes: Size = "auto"
    random_state: Seed = None

    def _lay_out(self, X: Floats) -> None:
        rows, width = X.shape
        planes = size("n_planes", self.n_planes, most_planes(rows, width))
        task = f"Placing {rows:,} rows among {planes:,} planes"
        check_cost(task, (width + 50) * rows * planes, 2e11, "Use a smaller n_planes.")
        random = generator(self.random_state, "arrangement")
        self._origin = X[0].copy()
        self._normals = random.standard_normal((planes, width))
        ends = X[random.integers(rows, size=(2, planes))] - self._origin
        # The nudge keeps rows off the plane, where rounding would choose their side.
        through = ends.mean(axis=0) + 1e-9 * np.ptp(X, axis=0)
        self._bounds = (self._normals * through).sum(axis=1)

    def _addresses(self, X: Floats) -> Array:
        blocks = spans(len(X), 1 + _BLOCK_CELLS // len(self._bounds))
        with np.errstate(over="ignore", invalid="ignore"):
            sides = ((X[rows] - self._origin) @ self._normals.T > self._bounds for rows in blocks)
            return np.concatenate([np.packbits(block, axis=1) for block in sides])


def most_planes(rows: int, width: int) -> int:
    most_cells, planes = rows ** min(width / (width + 1), 2 / 3), 1
    while sum(math.comb(planes + 1, i) for i in range(min(width, planes + 1) + 1)) <= most_cells:
        planes += 1
    return planes


@form.register
def _histogram(model: HistogramClassifier, file: Fields) -> None:
    bins, _, sides = (file.array(n, model._encoder.width) for n in ("_bins", "_low", "_side"))
    require(((bins >= 1) & (bins <= MOST_BINS) & (sides > 0)).all(), "its grid is impossible")
    _cells(model, file)


@form.register
def _arrangement(model: ArrangementClassifier, file: Fields) -> None:
    file.array("_normals", len(file.array("_bounds", None)), model._encoder.width)
    file.array("_origin", model._encoder.width)
    _cells(model, file)


def _cells(model: CellClassifier, file: Fields) -> None:
    address = model._addresses(np.zeros((1, model._encoder.width)))[0]
    filled = file.array("_filled", None, len(address), dtype=address.dtype)
    require(len(filled), "it has no cells")
    check_weights(file.array("_shares", len(filled) + 1, model.n_classes_))
