"""The localised combination that closes Ho's paper: each region trusts what does well there."""

from dataclasses import dataclass

import numpy as np
import scipy  # which imports `optimize` only when it is used, and predicting does not use it

from woodgrain._base.arrays import Floats, Ints
from woodgrain.data.columns import Columns
from woodgrain.data.graph import Log, Node, Softmax, TreeSum, Weighted
from woodgrain.models.oblique import ObliqueForestClassifier
from woodgrain.tree.trees import Trees

# Large leaves and heavy smoothing, since which member wins one row is mostly luck.
_GATE = {"n_estimators": 20, "rules": "column", "min_samples_leaf": 15, "smoothing": 30}
_SHARPNESS, _LIFT_FLOOR = 2, 0.01


@dataclass(frozen=True, eq=False)
class Regions:
    """A small forest whose classes are the members, and whose leaves are the regions."""

    gate: ObliqueForestClassifier

    @classmethod
    def learn(
        cls, rows: Columns, losses: Floats, weights: Floats, seed: int, n_jobs: int | None
    ) -> "Regions":
        """Each row goes to the member with the least held-out loss, weighted by its lead."""
        leads = weights * (losses.mean(axis=0) - losses.min(axis=0) + 1e-9)
        gate = ObliqueForestClassifier(random_state=seed, n_jobs=n_jobs).set_params(**_GATE)
        return cls(gate.fit(rows, losses.argmin(axis=0), leads))

    def shares(self, rows: Columns, overall: Floats) -> Floats:
        """Rows × members: the overall shares, times how much more often each wins nearby."""
        trees = self.gate._grown()
        everywhere = trees.values[trees.arrays.starts[:-1, 0]].mean(axis=0)
        lifts = np.ones((len(rows), len(overall)))
        nearby = self.gate.predict_proba(rows)
        lifts[:, self.gate.classes_] = (nearby + _LIFT_FLOOR) / (everywhere + _LIFT_FLOOR)
        shares = overall * lifts**_SHARPNESS
        return shares / shares.sum(axis=1, keepdims=True)

    def graph(self, overall: Floats) -> Node:
        """`shares`, as a softmax. A member that the gate never saw win has a lift of 1."""
        gate, members = self.gate, len(overall)
        trees, everywhere = gate._trees, np.zeros(members)
        values = trees.values / len(trees)
        everywhere[gate.classes_] = values[trees.arrays.starts[:-1, 0]].sum(axis=0)
        parts = [trees.adding(*own, members) for own in zip(values.T, gate.classes_, strict=True)]
        wins = Log(TreeSum(gate._encoder, Trees.joined(parts), gate._spread), _LIFT_FLOOR)
        bias = np.log(overall) - _SHARPNESS * np.log(everywhere + _LIFT_FLOOR)
        return Softmax(Weighted((wins,), np.array([float(_SHARPNESS)]), bias))


def blend_weights(probas: Floats, y: Ints, weights: Floats) -> Floats:
    """Shares that sum to 1 and give the least Brier score. `probas` is members × rows × classes."""
    misses = probas.copy()
    misses[:, np.arange(len(y)), y] -= 1
    misses = (misses * np.sqrt(weights)[:, None]).reshape(len(probas), -1)
    sizes, axes = np.linalg.eigh(misses @ misses.T)
    # A little ridge shares the weight evenly among members that are equal, or all faultless.
    root = np.sqrt(np.maximum(sizes, 0) / (sizes[-1] or 1) + 1e-9)[:, None] * axes.T
    # Any pull towards a sum of 1 leaves the direction of the best shares as it is.
    shares, _ = scipy.optimize.nnls(
        np.vstack([root, np.ones(len(root))]), np.eye(len(root) + 1)[-1]
    )
    return shares / shares.sum()
