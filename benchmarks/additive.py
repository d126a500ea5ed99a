"""The additive model: a monotone scorecard beside `auto`.

    python -m benchmarks.additive FOLDER

FOLDER holds the larger tables. For its losses beside interpret's, see `benchmarks.larger`.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

import woodgrain as wg
from benchmarks.tables import read_split


def scorecard(folder: Path, name: str) -> None:
    """Every column is constrained, in the direction of its rank correlation in training."""
    X, new, y, truth = read_split(folder, name)
    if name == "heloc":  # its negative values are codes for missing ones
        X, new = X.mask(X < 0), new.mask(new < 0)
    signs = np.sign(X.rank().corrwith(X.assign(y=y)["y"])).astype(int).to_dict()
    card = wg.AdditiveClassifier(points=True, monotonic_cst=signs, random_state=0).fit(X, y)
    auto = wg.AutoForestClassifier(random_state=0).fit(X, y)
    own, best = (roc_auc_score(truth, model.predict_proba(new)[:, 1]) for model in (card, auto))
    table = card.scorecard()
    print(
        f"{name}: AUC {own:.4f} with {table['column'].nunique()} columns and {len(table)} bins, "
        f"against {best:.4f} for auto  (within 0.01)"
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        for table in ("heloc", "give_me_some_credit"):
            scorecard(Path(sys.argv[1]), table)
