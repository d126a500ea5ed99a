"""Smooth short series and carry them on, by a structural time-series model.

A series is a line, plus a random walk, plus a slope that wanders and fades, plus noise. That is a
Gaussian process. The sizes of its parts are averaged over a grid by their marginal likelihood, so a
steady rise is carried on, a random walk stays at its last level, and noise gives no trend at all.
"""

from itertools import product

import numpy as np

from woodgrain._base.arrays import Floats

# Variances over the span of the rows, relative to that of the noise of one point.
_LINE, _WALK, _BEND = (0, 10, 1e3, 1e5), (0, 3, 30, 300, 3e3), (0, 300, 1e4, 3e5)
_SLOPE_MEMORY = 0.2  # of the span: the time in which the wandering slope fades by a factor of e
_ANY_LEVEL = 1e6
_MOST_SERIES = 16  # that the sizes are judged by
_LEAST_ODDS = 0.05  # against the likeliest sizes


def smoothed(times: Floats, means: Floats, counts: Floats, at: Floats) -> Floats:
    """Series × `at`, from series × `times` of means, and the rows behind each (0 for none).

    Times run from 0 to 1. All the series share the sizes of the parts.
    """
    seen = counts > 0
    centres = (means * counts).sum(axis=1, keepdims=True) / counts.sum(axis=1, keepdims=True)
    y = np.where(seen, means - centres, 0)
    if not (unit := np.abs(y).max()):
        return np.tile(centres, len(at))
    # Rows that are close in time err together, so a point's noise falls only so far with its rows.
    noise = np.where(seen, 0.5 + 0.5 * np.median(counts[seen]) / np.where(seen, counts, 1), 1e12)
    y, noise = y / unit, noise[:, :, None] * np.eye(len(times))
    sizes = np.array([*product(_LINE, _WALK, _BEND)])
    among, straight = _covariances(times, times), _covariances(at, times)
    halved = _covariances(np.minimum(at, (1 + at) / 2), times)

    judged = np.argsort(-counts.sum(axis=1), kind="stable")[:: -(-len(y) // _MOST_SERIES)]
    covariances = np.tensordot(sizes, among, 1)[:, None] + _ANY_LEVEL + noise[judged]
    squares = (np.linalg.solve(covariances, y[judged, :, None])[..., 0] * y[judged]).sum(axis=2)
    # Each series has a scale of its own, which is profiled out.
    freedom = seen[judged].sum(axis=1) - 1
    deviances = (freedom * np.log(squares + 1e-12) + np.linalg.slogdet(covariances)[1]).sum(axis=1)
    # A recent slope fits the past better than it foretells, so half the weight goes to sizes that
    # have none.
    shares = (_shares(deviances) + _shares(np.where(sizes[:, 2] > 0, np.inf, deviances))) / 2

    found = np.zeros((len(y), len(at)))
    for own, share in zip(sizes[shares > 0], shares[shares > 0], strict=True):
        solved = np.linalg.solve(np.tensordot(own, among, 1) + _ANY_LEVEL + noise, y[:, :, None])
        # A series that strays far from a line keeps half its drift, as in the theta method.
        towards = halved if own[1] > _WALK[1] or own[2] > _BEND[1] else straight
        found += share * solved[:, :, 0] @ (np.tensordot(own, towards, 1) + _ANY_LEVEL).T
    return centres + unit * found


def _shares(deviances: Floats) -> Floats:
    odds = np.exp((deviances.min() - deviances) / 2)
    odds[odds < _LEAST_ODDS] = 0
    return odds / odds.sum()


def _covariances(a: Floats, b: Floats) -> Floats:
    """Of the line, of Brownian motion, and of an integrated Ornstein-Uhlenbeck process."""
    s, t, memory = a[:, None], b[None, :], _SLOPE_MEMORY
    fading = np.exp(-s / memory) + np.exp(-t / memory) - np.exp(-np.abs(s - t) / memory) - 1
    bend = 2 * memory * np.minimum(s, t) + memory**2 * fading
    return np.stack([(s - 0.5) * (t - 0.5), np.minimum(s, t), bend])
