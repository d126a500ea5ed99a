"""The cost of `fit --cost-ratio` on fresh rows, over that at the best threshold in hindsight.

    python -m benchmarks.decisions FOLDER --method oblique-forest

The tables are those of two classes whose rarer has under a quarter of the rows. A model learns from
half of a table, up to 5,000 rows, and is charged on up to 20,000 others. The best threshold is
found on those same rows, so no rule can reach 1, least of all where few are of the rare class.
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve
from sklearn.model_selection import train_test_split

import woodgrain as wg
from benchmarks.tables import read_index, read_whole
from woodgrain.evaluation.decisions import for_cost_ratio
from woodgrain.evaluation.held_out import HeldOut

RATIOS, LEARNT, FRESH = (2, 5, 10, 20), 5000, 20_000


def answers(folder: Path, name: str, method: str) -> tuple[HeldOut, np.ndarray, np.ndarray]:
    """The held-out rows that `fit` would see, then the fresh rows' probabilities and truth."""
    X, labels = read_whole(folder, name)
    y = (labels == labels.value_counts().idxmin()).to_numpy(np.int64)
    rows = min(LEARNT, len(y) // 2)
    X, X_new, y, y_new = train_test_split(X, y, train_size=rows, stratify=y, random_state=0)
    model = wg.make_classifier(method, random_state=0)
    model.set_params(**{"oob_score": True} if hasattr(model, "oob_score") else {}).fit(X, y)
    own = model.oob_decision_function_
    held = HeldOut(np.arange(rows), y, own.argmax(axis=1), own, np.ones(rows), 2)
    proba = model.predict_proba(X_new[:FRESH])[:, 1]
    return held.take(~np.isnan(own[:, 0])), proba, y_new[:FRESH] == 1


def costs(held: HeldOut, proba: np.ndarray, hit: np.ndarray) -> Iterator[dict[str, float]]:
    false_alarms, found, _ = roc_curve(hit, proba)
    for ratio in RATIOS:
        least = (ratio * (1 - found) * hit.sum() + false_alarms * (~hit).sum()).min()
        rules = {
            "--cost-ratio": for_cost_ratio(ratio, held).cuts[0],
            "1 / (1 + ratio)": 1 / (1 + ratio),
            "no rule": 0.5,
        }
        yield {"ratio": ratio} | {
            rule: (ratio * (hit & (proba < cut)).sum() + (~hit & (proba >= cut)).sum()) / least
            for rule, cut in rules.items()
        }


def uneven(folder: Path) -> pd.DataFrame:
    return read_index(folder).query("classes == 2 and minority_share < 0.25")


def report(index: pd.DataFrame, found: dict[str, tuple[HeldOut, np.ndarray, np.ndarray]]) -> None:
    frames = {name: pd.DataFrame(costs(*own)).set_index("ratio") for name, own in found.items()}
    results = pd.concat(frames, names=["table"])
    print(results.groupby("table").mean().round(3))
    print(results.groupby("ratio").mean().round(3))
    by_table, aside = results.groupby("table").mean(), index["held_out"]
    parts = {"all": by_table, "tuned on": by_table.loc[aside.index[~aside]]}
    parts["set aside"] = by_table.loc[aside.index[aside]]
    means = {f"{title} ({len(part)} tables)": part.mean() for title, part in parts.items()}
    print(f"{pd.DataFrame(means).T.round(3)}\n(goal: at most 1.03)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--method", default="oblique-forest")
    given = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)  # of columns left out
    index = uneven(given.folder)
    report(index, {name: answers(given.folder, name, given.method) for name in index.index})


if __name__ == "__main__":
    main()
