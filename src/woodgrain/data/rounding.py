"""Rounding noise in the training rows, which a model must not take for a difference.

A tree could cut between 0.3 and 0.1 + 0.2, and scaling would stretch a column of only those two
over the whole range from 0 to 1.
"""

from dataclasses import replace

import numpy as np

from woodgrain._base.arrays import Bools, Floats
from woodgrain.data.columns import Columns

NOISE = 1e-14  # relative: some dozens of roundings
_SAMPLE = 4096  # rows, in which a column's noise shows if there is enough of it to be learnt
# What is left when numbers cancel is tiny, has few bits, and lies far below all other values.
_LARGEST_RESIDUE, _RESIDUE_BITS, _RESIDUE_RATIO = 1e-9, 20, 1e-10
_LEAST_LONE_RESIDUE = 1e-20


def without_noise(columns: Columns) -> Columns:
    """Numbers that differ only by rounding all become the commonest of them, or else 0."""
    some = np.sort(columns.values[:: len(columns) // _SAMPLE + 1], axis=0)
    noisy = _near(some[:-1], some[1:]).any(axis=0) | _are_residues(some).any(axis=0)
    if not (chosen := [j for j in np.flatnonzero(noisy).tolist() if columns.kinds[j].plain]):
        return columns
    values = columns.values.copy()
    for j in chosen:
        values[:, j] = _merged(_zeroed(values[:, j]))
    return replace(columns, values=values)


def _near(low: Floats, high: Floats) -> Bools:
    """Whole numbers, such as long codes, are exact."""
    with np.errstate(over="ignore"):
        near = (low < high) & (high - low <= NOISE * np.abs(high))
    near[near] = (low[near] % 1 != 0) | (high[near] % 1 != 0) | (np.abs(high[near]) > 2.0**63)
    return near


def _are_residues(values: Floats) -> Bools:
    tiny = (np.abs(values) < _LARGEST_RESIDUE) & (values != 0)
    tiny[tiny] = np.ldexp(np.frexp(values[tiny])[0], _RESIDUE_BITS) % 1 == 0
    return tiny


def _zeroed(values: Floats) -> Floats:
    residues, sizes = _are_residues(values), np.abs(values)
    # With no other values, residues are told from a tiny unit only by being those of usual numbers.
    others = sizes[~residues & (sizes > 0)]
    least = others.min() if len(others) else float(np.nanmax(sizes) > _LEAST_LONE_RESIDUE)
    return np.where(residues & (sizes <= _RESIDUE_RATIO * least), 0.0, values)


def _merged(values: Floats) -> Floats:
    distinct, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
    clusters = np.append(0, np.cumsum(~_near(distinct[:-1], distinct[1:])))
    order = np.lexsort((-counts, clusters))
    merged = distinct[order[clusters.searchsorted(clusters)]]
    if (np.abs(merged - distinct) > 4 * NOISE * np.abs(distinct)).any():
        return values  # a long chain of near values is a fine scale, and no noise
    return merged[codes]
