"""The localised combination that closes Ho's paper: each region trusts what does well there."""

from dataclasses import dataclass

import numpy as np

from woodgrain._base.arrays import Floats
from woodgrain.data.columns import Columns
from woodgrain.models.oblique import ObliqueForestClassifier

# Large leaves and heavy smoothing, since which member wins one row is mostly luck.
_GATE = {"n_estimators": 20, "rules": "column", "min_samples_leaf": 15, "smoothing": 30}
SHARPNESS, LIFT_FLOOR = 2, 0.01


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
        lifts[:, self.gate.classes_] = (nearby + LIFT_FLOOR) / (everywhere + LIFT_FLOOR)
        shares = overall * lifts**SHARPNESS
        return shares / shares.sum(axis=1, keepdims=True)
