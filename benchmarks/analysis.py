"""How far `analyze` can be trusted, and how long it takes, over a folder of larger tables.

    python -m benchmarks.analysis FOLDER [--checks interval,seeds,time] [--rows N]

Each table's rows are shuffled. The first are analysed: 70% of them, or `--rows` if that is fewer.
The next, up to 20,000, are the fresh rows.

    interval  Is the headline score borne out? The leaderboard's first method is fitted to the
              analysed rows and scored on the fresh ones. The two 90% intervals agree if they
              overlap; the stricter count asks that the analysis's holds the fresh score itself.
    seeds     Are the difficulty and the warnings the same for five seeds?
    time      A warm analysis's CPU time over that of one default CatBoost fit to the same rows.

Only `time` runs the whole analysis. The others skip Ho's measures and methods, on which their
figures do not depend. With `--reference DIR`, CatBoost is not fitted: its times are read from the
results of `benchmarks.larger`, and the analysis gets the rows that it had there.

Results are kept as they come, and a run that is stopped goes on from them.
"""

import argparse
import json
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

import woodgrain as wg
from benchmarks.larger import REFERENCE, peer
from benchmarks.tables import MOST_ROWS, Split, read_index, read_split, read_whole
from woodgrain.diagnosis.modelling import Modelling
from woodgrain.diagnosis.verdict import difficulty

Record = dict[str, Any]


class Case:
    """One table's analysed and fresh rows."""

    def __init__(self, folder: Path, name: str, most: int, reference: Path | None) -> None:
        self.folder, self.name, self.reference = folder, name, reference
        self.X, self.y = read_whole(folder, name)
        order = np.random.default_rng(0).permutation(len(self.y))
        size = min(round(0.7 * len(order)), most)
        # The analysed rows keep the file's order, which is what the findings look at.
        self.rows = np.sort(order[:size])
        self.fresh = order[size : size + MOST_ROWS]
        self.task = "regression" if self.y.name == "target" else "classification"
        self.first = self.models(self.rows)

    def take(self, rows: np.ndarray) -> tuple[pd.DataFrame, pd.Series]:
        return self.X.iloc[rows], self.y.iloc[rows]

    def models(self, rows: np.ndarray, **options: Any) -> Modelling:
        return Modelling.of(*self.take(rows), task=self.task, **options)


def interval(case: Case) -> Record:
    found, scoring = case.first.evaluation, case.first.evaluation.scoring
    make = wg.make_regressor if case.task == "regression" else wg.make_classifier
    balance = {"class_weight": "balanced"} if scoring == "balanced_error" else {}
    model = make(case.first.board.method, random_state=1, **balance)
    model.fit(*case.take(case.rows))
    fresh = wg.evaluate(model, *case.take(case.fresh), scoring)
    (low, high), (fresh_low, fresh_high) = found.intervals[scoring], fresh.intervals[scoring]
    miss = found.scores[scoring] - fresh.scores[scoring]
    return {
        "scoring": scoring,
        "score": found.scores[scoring],
        "fresh": fresh.scores[scoring],
        "agrees": low <= fresh_high and fresh_low <= high,
        "holds": low <= fresh.scores[scoring] <= high,
        "auc_miss": abs(miss) if scoring == "roc_auc" else None,
    }


def seeds(case: Case) -> Record:
    analyses = [case.first, *(case.models(case.rows, random_state=seed) for seed in range(1, 5))]
    levels = sorted({difficulty(one.evaluation) for one in analyses})
    warnings = {
        tuple((f.kind, f.columns) for f in one.findings if f.severity == "warning")
        for one in analyses
    }
    return {"levels": "/".join(levels), "same": len(levels) == len(warnings) == 1}


def timing(case: Case) -> Record:
    if case.reference:
        X, _, y, _ = read_split(case.folder, case.name)
        stored = case.reference / case.folder.resolve().name / REFERENCE / f"{case.name}.json"
        theirs = json.loads(stored.read_text())["seconds"]
    else:
        X, y = case.take(case.rows)
        y = y.to_numpy(float) if case.task == "regression" else pd.factorize(y)[0]
        model, split = peer(REFERENCE, Split(X, X[:0], y, y[:0]), case.task == "regression")
        theirs = seconds(lambda: model.fit(split.X_train, split.y_train))
    ours = seconds(lambda: wg.analyze(X, y, task=case.task, n_jobs=1))
    return {"timed_rows": len(y), "seconds": ours, "time_ratio": ours / theirs}


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


CHECKS: dict[str, Callable[[Case], Record]] = {
    "interval": interval,
    "seeds": seeds,
    "time": timing,
}


def report(folder: Path, index: pd.DataFrame) -> None:
    records: dict[str, Record] = {}
    for path in sorted(folder.glob("*/*.json")):
        records.setdefault(path.stem, {}).update(json.loads(path.read_text()))
    results = pd.DataFrame.from_dict(records, orient="index")
    print(results.round(3).to_string(na_rep="–"))
    aside = results.index.isin(index.index[index["held_out"]])
    parts = {"all": results, "tuned on": results[~aside], "set aside": results[aside]}
    print(
        pd.DataFrame({title: summary(part) for title, part in parts.items()}).to_string(na_rep="–")
    )


def summary(results: pd.DataFrame) -> dict[str, str]:
    found = {name: results[name].dropna() for name in results if results[name].notna().any()}
    lines = {
        name: f"{found[name].sum()} of {len(found[name])}"
        for name in ("agrees", "holds", "same")
        if name in found
    }
    if "auc_miss" in found:
        lines["mean auc_miss"] = f"{found['auc_miss'].mean():.4f}"
    if "time_ratio" in found:
        ratios = found["time_ratio"].to_numpy(float)
        lines["time_ratio"] = f"{np.exp(np.log(ratios).mean()):.2f} on {len(ratios)}"
    return lines


def warm_up() -> None:
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(250, 3))).add_prefix("x")
    X["kind"] = pd.cut(X["x2"], 3, labels=list("abc"))
    for y in (X["x0"] > X["x1"] ** 2, X["x0"] * X["x1"]):
        wg.analyze(X, y, n_jobs=1)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--checks", default=",".join(CHECKS), help="'' only reports")
    parser.add_argument("--tables", default="all", help="all, tuning, held-out, or names")
    parser.add_argument("--rows", type=int, default=50_000, help="the most rows to analyse")
    parser.add_argument("--results", type=Path, default=Path(".cache/analysis"))
    parser.add_argument("--reference", type=Path, help="the results of benchmarks.larger")
    given = parser.parse_args()
    index = read_index(given.folder)
    folder = given.results / f"{given.folder.resolve().name}-{given.rows}"
    parts = {
        "all": index,
        "tuning": index[~index["held_out"]],
        "held-out": index[index["held_out"]],
    }
    names = parts[given.tables].index if given.tables in parts else given.tables.split(",")
    checks, warm = list(filter(None, given.checks.split(","))), cache(warm_up)
    with threadpool_limits(1):
        for name in names:
            paths = {check: folder / check / f"{name}.json" for check in checks}
            if not (wanted := [check for check, path in paths.items() if not path.exists()]):
                continue
            if "time" in wanted:
                warm()
            case = Case(given.folder, name, given.rows, given.reference)
            for check in wanted:
                record = CHECKS[check](case)
                paths[check].parent.mkdir(parents=True, exist_ok=True)
                paths[check].write_text(json.dumps(record, default=bool))
                print(name, record, flush=True)
    report(folder, index)


if __name__ == "__main__":
    main()
