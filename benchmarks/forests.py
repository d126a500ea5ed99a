"""The forests' speed beside RandomForest's: 100 trees, 30 columns, warm.

python -m benchmarks.forests [speed] [threads] [ydf] [growth] [classes]
"""

import math
import sys
from functools import partial

import numpy as np
from sklearn.datasets import make_classification

import woodgrain as wg
from benchmarks.peers import PEERS
from benchmarks.timing import peak_megabytes, seconds, show

FIT_GOALS = {"bagging": 0.5, "subspace": 0.5, "oblique-forest": 0.7}
THREAD_GOAL = 1.7


def halves(rows: int) -> tuple[np.ndarray, ...]:
    X, y = make_classification(2 * rows, 30, n_informative=15, random_state=0)
    return X[:rows], y[:rows], X[rows:], y[rows:]


def speed() -> None:
    X, y, new, truth = halves(10_000)
    peer = PEERS["RandomForest"]()
    models = [peer, *(wg.make_classifier(name, random_state=0) for name in FIT_GOALS)]
    fits = seconds(*(partial(model.fit, X, y) for model in models))
    predictions = seconds(*(partial(model.predict, new) for model in models), repeats=7)
    for place, (name, goal) in enumerate(FIT_GOALS.items(), start=1):
        show(f"{name} / RandomForest, fit", fits[place], fits[0], f"at most {goal}")
        aim = "at most 1" if name == "oblique-forest" else "no goal"
        show(f"{name} / RandomForest, predict", predictions[place], predictions[0], aim)
    for name, model in zip(["RandomForest", *FIT_GOALS], models, strict=True):
        print(f"{name}: error {1 - model.score(new, truth):.2%}")


def threads() -> None:
    X, y, _, _ = halves(10_000)
    for name in ("bagging", "subspace", "oblique-forest"):
        models = [wg.make_classifier(name, random_state=0, n_jobs=jobs) for jobs in (1, 2)]
        one, two = seconds(*(partial(model.fit, X, y) for model in models), repeats=5)
        show(f"{name}, one thread / two", one, two, f"at least {THREAD_GOAL}")


def ydf() -> None:
    X, y, new, truth = halves(10_000)
    ours = wg.ObliqueForestClassifier(random_state=0)
    for name, model in (("oblique-forest", ours), ("ydf", PEERS["ydf"]())):
        error = np.mean(model.fit(X, y).predict_proba(new).argmax(axis=1) != truth)
        print(f"{name}: error {error:.2%}")


def growth() -> None:
    """Two trees at each size, since a forest's time is proportional to its trees."""
    for rows in (10_000, 100_000, 1_000_000):
        X, y, _, _ = halves(rows)
        models = wg.ObliqueForestClassifier(2), PEERS["RandomForest"]().set_params(n_estimators=2)
        fits = (partial(model.fit, X, y) for model in models)
        ours, theirs = seconds(*fits, repeats=1 if rows > 100_000 else 3)
        each = 1e9 * ours / 2 / (rows * math.log2(rows))
        show(
            f"oblique-forest / RandomForest, {rows:,} rows",
            ours,
            theirs,
            f"{each:.0f} ns / n log n",
        )


MANY_CLASSES = """
import numpy as np, sys, time
{imports}
random = np.random.default_rng(0)
y = random.integers(500, size=7000)
X = random.normal(size=(500, 20))[y] + 0.7 * random.normal(size=(7000, 20))
Forest(1).fit(X[:999], y[:999]).predict(X[:99])
start = time.process_time()
forest = Forest(random_state=0).fit(X[:5000], y[:5000])
seconds, error = time.process_time() - start, 1 - forest.score(X[5000:], y[5000:])
print(f"{{Forest.__name__}}: fit {{seconds:.1f}} s, error {{error:.1%}}", file=sys.stderr)
"""


def classes() -> None:
    """Peak memory of a whole process that fits 5,000 rows of 500 classes, and predicts 2,000."""
    ours, theirs = (
        peak_megabytes(MANY_CLASSES.format(imports=f"from {home} import {name} as Forest"))
        for home, name in (
            ("woodgrain", "ObliqueForestClassifier"),
            ("sklearn.ensemble", "RandomForestClassifier"),
        )
    )
    print(f"500 classes: {ours:.0f} MB / {theirs:.0f} MB = {ours / theirs:.2f}  (at most 0.5)")


if __name__ == "__main__":
    for part in (speed, threads, ydf, growth, classes):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
