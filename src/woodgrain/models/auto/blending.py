"""The average of several classifiers' probabilities that fits held-out rows best."""

import numpy as np
from scipy.optimize import nnls

from woodgrain._base.arrays import Floats, Ints


def blend_weights(probas: Floats, y: Ints, weights: Floats) -> Floats:
    """Shares that sum to 1 and give the least Brier score. `probas` is members × rows × classes."""
    misses = probas.copy()
    misses[:, np.arange(len(y)), y] -= 1
    misses = (misses * np.sqrt(weights)[:, None]).reshape(len(probas), -1)
    sizes, axes = np.linalg.eigh(misses @ misses.T)
    # A little ridge shares the weight evenly among members that are equal, or all faultless.
    root = np.sqrt(np.maximum(sizes, 0) / (sizes[-1] or 1) + 1e-9)[:, None] * axes.T
    # Any pull towards a sum of 1 leaves the direction of the best shares as it is.
    shares, _ = nnls(np.vstack([root, np.ones(len(root))]), np.eye(len(root) + 1)[-1])
    return shares / shares.sum()
