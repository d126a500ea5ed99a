"""Error and log loss beside RandomForest's, over a folder of tables with an ``index.csv``.

    python -m benchmarks.accuracy FOLDER --methods oblique-forest,ExtraTrees --results DIR

The first set of each family, at most 2000 rows, shuffled stratified 4-fold. Peers get one-hot
columns and medians for gaps. The report covers every method with results in DIR, so a peer that
needs its own environment (treeple) can add its results from there. Fit times are compared only
between methods that this run timed. A name may carry settings, as in auto:combine=local.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

from benchmarks.peers import PEERS

REFERENCE = "RandomForest"
GAP = 0.25  # points of error; a smaller difference is a draw
LEAST_PROBABILITY = 1e-3  # so that one confident miss does not decide the log loss


def read_set(path: Path) -> tuple[pd.DataFrame, np.ndarray]:
    table = pd.read_csv(path, keep_default_na=False, na_values=[""])
    table = table.sample(2000, random_state=0) if len(table) > 2000 else table
    return table.iloc[:, :-1], np.unique(table["class"].astype(str), return_inverse=True)[1]


def cross_validate(method: str, X: pd.DataFrame, y: np.ndarray) -> dict[str, float]:
    with warnings.catch_warnings(action="ignore"):  # of classes with under four rows
        folds = list(StratifiedKFold(4, shuffle=True, random_state=0).split(X, y))
    proba, seconds = np.zeros((len(y), y.max() + 1)), 0.0
    for train, test in folds:
        if method in PEERS:
            coded = pd.get_dummies(X).astype(float)
            rows, model = (
                coded.fillna(coded.iloc[train].median()).fillna(0).to_numpy(),
                PEERS[method](),
            )
        else:
            from woodgrain.registry import described

            rows, model = X, described(method, random_state=0, n_jobs=1)
        start = time.process_time()
        model.fit(rows.take(train, axis=0), y[train])
        seconds += time.process_time() - start
        proba[np.ix_(test, model.classes_)] = model.predict_proba(rows.take(test, axis=0))
    right = np.maximum(proba[np.arange(len(y)), y], LEAST_PROBABILITY)
    error = 100 * np.mean(proba.argmax(axis=1) != y)
    return {"error": error, "log_loss": -np.log(right).mean(), "seconds": seconds}


def summary(results: pd.DataFrame, sets: pd.DataFrame) -> pd.DataFrame:
    errors, losses = results["error"].loc[sets.index], results["log_loss"].loc[sets.index]
    gaps = errors.sub(errors[REFERENCE], axis=0)
    return pd.DataFrame(
        {
            "error": errors.mean(),
            "ratio": np.exp(np.log((errors + 1).div(errors[REFERENCE] + 1, axis=0)).mean()),
            "wins": (gaps < -GAP).sum(),
            "losses": (gaps > GAP).sum(),
            "under 500 rows": errors[sets["rows"] < 500].mean(),
            "rank": errors.round(9).rank(axis=1).mean(),
            "log loss": losses.mean(),
        }
    )


def report(folder: Path, sets: pd.DataFrame, timed: list[str]) -> None:
    stored = {path.stem: pd.read_csv(path, index_col=0) for path in sorted(folder.glob("*.csv"))}
    if REFERENCE not in stored:
        return
    results = pd.concat(stored, axis=1).swaplevel(axis=1)
    held_out = sets[sets["family"].isin(sorted(sets["family"])[2::3])]
    for title, part in (("All families", sets), ("The third kept out of tuning", held_out)):
        print(f"\n{title} ({len(part)} sets)\n{summary(results, part).round(3).to_string()}")
    for method in (name for name in stored if name not in PEERS):
        gaps = results["error", method] - results["error", REFERENCE]
        lost = ", ".join(f"{n} ({g:.1f})" for n, g in gaps[gaps > GAP].sort_values()[::-1].items())
        print(f"\n{method} loses to {REFERENCE}, in points, on: {lost}")
        if {method, REFERENCE} <= set(timed):
            seconds = results["seconds"].sum()
            print(f"Its fits take {seconds[method] / seconds[REFERENCE]:.2f}× the time.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", default=f"oblique-forest,{REFERENCE}", help="'' only reports")
    parser.add_argument("--results", type=Path, default=Path(".cache/accuracy"))
    given = parser.parse_args()
    given.results.mkdir(parents=True, exist_ok=True)
    sets = pd.read_csv(given.folder / "index.csv", index_col="name").drop_duplicates("family")
    methods = [name for name in given.methods.split(",") if name]
    with threadpool_limits(1):
        for method in methods:
            tables = {name: read_set(given.folder / f"{name}.csv.gz") for name in sets.index}
            cross_validate(method, *min(tables.values(), key=lambda table: table[0].size))  # warm
            scores = {name: cross_validate(method, *table) for name, table in tables.items()}
            pd.DataFrame(scores).T.to_csv(given.results / f"{method}.csv")
    report(given.results, sets, methods)


if __name__ == "__main__":
    main()
