"""How often a regressor's 90% intervals hold fresh targets, and how wide they are.

    python -m benchmarks.intervals FOLDER --methods oblique-forest,linear

Tables are split as `benchmarks.tables` says. The width is given as a ratio to that of intervals of
constant width around the same predictions. Those are set, in hindsight, to cover just as many of
the fresh rows, and stop at 0 where ours do. "Worst" is the coverage of the least covered fifth of
the fresh rows, when they are sorted by their prediction.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.tables import Split, read_index, read_split
from woodgrain.registry import described

COVERAGE, BAND = 0.9, (0.87, 0.94)


def score(method: str, split: Split) -> dict[str, float]:
    model = described(method, "regression", random_state=0).fit(split.X_train, split.y_train)
    y, predicted = split.y_test, model.predict(split.X_test)
    low, high = model.predict_interval(split.X_test, COVERAGE).T
    inside, errors = (low <= y) & (y <= high), np.abs(y - predicted)
    half = np.quantile(errors, inside.mean())
    floor = np.minimum(predicted, 0) if split.y_train.min() >= 0 else -np.inf
    constant = predicted + half - np.maximum(predicted - half, floor)
    fifths = np.array_split(np.argsort(predicted), 5)
    return {
        "coverage": inside.mean(),
        "width": (high - low).mean() / constant.mean(),
        "worst": min(inside[rows].mean() for rows in fifths),
        "worst if constant": min((errors[rows] <= half).mean() for rows in fifths),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", default="oblique-forest")
    given = parser.parse_args()
    index = read_index(given.folder)
    for method in given.methods.split(","):
        found = pd.DataFrame(
            [score(method, read_split(given.folder, name)) for name in index.index], index.index
        )
        print(f"\n{method}\n{found.round(3).to_string()}")
        for title, part in (("All", found), ("Set aside", found[index["held_out"]])):
            covered, width = part["coverage"].between(*BAND).sum(), part["width"]
            print(
                f"{title}: {covered} of {len(part)} tables are covered {BAND[0]:.0%} to "
                f"{BAND[1]:.0%}, and {(width < 1).sum()} have narrower intervals. The width's "
                f"geometric mean is {np.exp(np.log(width).mean()):.3f}."
            )


if __name__ == "__main__":
    main()
