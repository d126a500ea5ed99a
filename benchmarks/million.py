"""`auto` beside default CatBoost on a million generated rows of 30 columns, on one thread.

python -m benchmarks.million
"""

import pandas as pd
from sklearn.datasets import make_classification
from threadpoolctl import threadpool_limits

from benchmarks.larger import REFERENCE, score
from benchmarks.tables import Split
from benchmarks.timing import show

ROWS, TESTED = 1_000_000, 200_000


def main() -> None:
    X, y = make_classification(ROWS + TESTED, 30, n_informative=15, random_state=0)
    X = pd.DataFrame(X).add_prefix("x")
    split = Split(X[:ROWS], X[ROWS:], y[:ROWS], y[ROWS:])
    with threadpool_limits(1):
        ours, theirs = (score(method, split) for method in ("auto", REFERENCE))
    show(f"auto / {REFERENCE}, fit", ours["seconds"], theirs["seconds"], "at most 1")
    print(f"log loss: auto {ours['log_loss']:.4f}, {REFERENCE} {theirs['log_loss']:.4f}")


if __name__ == "__main__":
    main()
