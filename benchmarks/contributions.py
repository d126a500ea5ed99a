"""The CPU time of `wg.contributions` as a ratio to LightGBM's `pred_contrib`, on its trees.

    python -m benchmarks.contributions FOLDER --tables phoneme,telco_churn,wine_quality

One booster is fitted to each table without derived pairs, and LightGBM keeps its own copy of the
trees. Both explain the same fresh rows on one thread. LightGBM gets them ready encoded.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest.mock import patch

import lightgbm
import numpy as np

import woodgrain as wg
from benchmarks.tables import read_split
from benchmarks.timing import show
from woodgrain.models.boosted.engine import Booster

ROWS = 500


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def compare(folder: Path, name: str) -> None:
    split = read_split(folder, name)
    make = wg.make_regressor if split.y_train.dtype.kind == "f" else wg.make_classifier
    params = {"n_folds": 1, "max_iter": 100, "pairs": False, "directions": False}
    model = make("boosted-forest", random_state=0, **params)
    with patch.object(Booster, "trees", autospec=True, side_effect=Booster.trees) as spy:
        model.fit(split.X_train, split.y_train)
    booster, rounds, places, _ = spy.call_args.args
    peer = lightgbm.Booster(model_str=booster._booster.model_to_string(num_iteration=rounds))
    assert peer.num_trees() == len(model._trees)
    X = split.X_test[:ROWS]
    encoded = np.ascontiguousarray(model._coded(X)[:, places])
    ours = partial(wg.contributions, model, X)
    theirs = partial(peer.predict, encoded, pred_contrib=True, num_threads=1)
    wg.contributions(model, X[:1])  # compiles
    what = f"{name}: {len(X)} rows, {peer.num_trees()} trees, against LightGBM"
    show(what, *map(cpu_seconds, (ours, theirs)), "goal: at most 1")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tables", default="phoneme,telco_churn,wine_quality")
    given = parser.parse_args()
    for name in given.tables.split(","):
        compare(given.folder, name)


if __name__ == "__main__":
    main()
