"""How often 90% intervals hold the rows of new groups, for every regressor.

    python -m benchmarks.group_intervals DATA --methods auto,linear

DATA holds the folders `regression`, `time` and `text`. The groups of each table are dealt into four
folds, and each fold is predicted by a model that was fitted with `groups` to the other three. A
table keeps at most 3,000 rows. Generated tables are tested on 2,000 fresh groups, four times.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.tables import read_whole
from woodgrain.registry import REGRESSORS, described

MOST_ROWS, FOLDS = 3000, 4
Rows = tuple[pd.DataFrame, np.ndarray, np.ndarray]  # X, y and groups
Trials = list[tuple[Rows, Rows]]


def by_folds(X: pd.DataFrame, y: pd.Series, groups: pd.Series) -> Trials:
    random = np.random.default_rng(0)
    codes = pd.factorize(groups)[0]
    rows = random.permutation(np.flatnonzero(y.notna() & (codes >= 0)))[:MOST_ROWS]
    fold = random.permutation(codes.max() + 1)[codes[rows]] % FOLDS

    def part(own: np.ndarray) -> Rows:
        return X.iloc[own], y.to_numpy(float)[own], codes[own]

    return [(part(rows[fold != k]), part(rows[fold == k])) for k in range(FOLDS)]


def real(data: Path) -> Iterator[tuple[str, Trials]]:
    for name, target, group in (
        ("life_expectancy", "life_expectancy", "country"),
        ("texas_sales", "sales", "city"),
        ("violent_crime", "violent", "state"),
    ):
        X = pd.read_parquet(data / "time" / f"{name}.parquet")
        yield f"{name}, by {group}", by_folds(X, X.pop(target), X.pop(group))
    X, y = read_whole(data / "regression", "king_county")
    yield "king_county, by postcode", by_folds(X, y, X.pop("zipcode"))
    X, y = read_whole(data / "regression", "concrete")
    yield "concrete, by mixture", by_folds(X, y, X.groupby([*X.columns[:7]]).ngroup())
    X, y = read_whole(data / "regression", "airfoil")
    yield "airfoil, by trial", by_folds(X, y, X.groupby(["angle", "chord", "velocity"]).ngroup())
    X, y = read_whole(data / "regression", "beijing_pm25")
    days = X.groupby(["year", "month", "day"]).ngroup()
    kept = days % 10 == 0
    yield "beijing_pm25, by day", by_folds(X[kept], y[kept], days[kept])


def generated() -> Iterator[tuple[str, Trials]]:
    def rows(count: int, size: int, shared: float, seed: int) -> Rows:
        """`shared` is the share of the noise's variance that a group's rows have in common."""
        random, groups = np.random.default_rng(seed), np.arange(count * size) // size
        X = random.normal(size=(count, 3))[groups] + random.normal(0, 0.02, (len(groups), 3))
        noise = shared**0.5 * random.normal(size=count)[groups]
        noise += (1 - shared) ** 0.5 * random.normal(size=len(groups))
        return pd.DataFrame(X), X[:, 0] + np.abs(X[:, 1]) + noise, groups

    for count, size, shared in ((150, 5, 0.95), (60, 20, 0.8), (500, 3, 0.5)):
        trials = [
            (rows(count, size, shared, k), rows(2000, 1, shared, 99 + k)) for k in range(FOLDS)
        ]
        yield f"{count} generated groups of {size}", trials


def coverage(method: str, trials: Trials) -> float:
    inside = []
    for (X, y, groups), (new, truth, _) in trials:
        model = described(method, "regression", random_state=0).fit(X, y, groups=groups)
        low, high = model.predict_interval(new).T
        inside.append((low <= truth) & (truth <= high))
    return float(np.concatenate(inside).mean())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--methods", default=",".join(REGRESSORS))
    given, found = parser.parse_args(), {}
    for name, trials in (*generated(), *real(given.data)):
        found[name] = {method: coverage(method, trials) for method in given.methods.split(",")}
        print(name, *(f"{m} {share:.3f}" for m, share in found[name].items()), flush=True)
    table = pd.DataFrame(found).T
    summary = {
        "mean": table.mean(),
        "from 87% to 94%": table.apply(lambda c: c.between(0.87, 0.94).sum()),
    }
    print(pd.DataFrame(summary).T.round(3).to_string())


if __name__ == "__main__":
    main()
