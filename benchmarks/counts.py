"""The Poisson deviance of counts, as a ratio to that of CatBoost with the same offset.

    python -m benchmarks.counts DATA --methods auto,CatBoost --results DIR

DATA holds the folders `regression`, `time` and `larger`. Each table keeps at most 20,000 rows, and
is split 70/30 at random. Dates are given to both sides as days, month, weekday and day of the year.
A table with no exposure of its own is also thinned: each count keeps a random share, its exposure.
"""

import argparse
import json
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import mean_poisson_deviance
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from benchmarks.larger import REFERENCE, peer
from benchmarks.tables import MOST_ROWS, Split, read_whole
from woodgrain.registry import described

Counts = tuple[pd.DataFrame, np.ndarray, np.ndarray]  # X, counts and exposure


def tables(data: Path) -> Iterator[tuple[str, Counts]]:
    random = np.random.default_rng(0)
    X, y = read_whole(data / "regression", "bike_sharing")
    yield "bike_sharing", (X, y.to_numpy(float), np.ones(len(X)))
    share = random.uniform(0.01, 0.2, len(X))
    yield "bike_sharing, thinned", (X, random.binomial(y.astype(int), share), share)
    for name, target in (
        ("bike_daily", "rides"),
        ("texas_sales", "sales"),
        ("us_births", "births"),
    ):
        X = pd.read_parquet(data / "time" / f"{name}.parquet")
        y, date = X.pop(target), pd.to_datetime(X.pop("date")).dt
        X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
        calendar = {"month": date.month, "weekday": date.day_of_week, "yearday": date.day_of_year}
        X = X.assign(days=date.year * 365 + date.day_of_year, **calendar)
        yield name, (X, y.to_numpy(float), np.ones(len(X)))
    X, y = read_whole(data / "larger", "car_claims")
    exposure = X.pop("exposure").to_numpy()
    yield "car_claims", (X, (y != y.mode()[0]).to_numpy(float), exposure)
    for rows, rate in ((2000, 2.0), (20_000, 0.2)):
        X = pd.DataFrame(random.normal(size=(rows, 8)))
        X[8] = pd.Categorical(random.integers(30, size=rows).astype(str))
        effect = 0.5 * X[0] + 0.4 * np.sin(2 * X[1]) + 0.3 * X[2] * X[3].clip(-1, 1)
        effect += random.normal(0, 0.4, 30)[X[8].cat.codes]
        exposure = random.uniform(0.1, 2, rows)
        yield (
            f"generated, rate {rate}",
            (X, random.poisson(rate * exposure * np.exp(effect)), exposure),
        )


def score(method: str, X: pd.DataFrame, y: np.ndarray, exposure: np.ndarray) -> dict[str, float]:
    rows = np.random.default_rng(0).permutation(len(y))[:MOST_ROWS]
    train, test = train_test_split(rows, test_size=0.3, random_state=0)
    split, start = Split(X.iloc[train], X.iloc[test], y[train], y[test]), time.process_time()
    if method == REFERENCE:
        import catboost

        # Its scores start from 0, so the offset also holds the overall rate.
        offset = np.log(exposure * y[train].sum() / exposure[train].sum())
        model, split = peer(method, split, True, "Poisson")
        categories = model.get_params()["cat_features"]
        model.fit(catboost.Pool(split.X_train, y[train], categories, baseline=offset[train]))
        predicted = np.exp(model.predict(split.X_test, "RawFormulaVal") + offset[test])
    else:
        model = described(method, "regression", scoring="poisson_deviance", random_state=0)
        model.fit(split.X_train, y[train], exposure=exposure[train])
        predicted = model.predict(split.X_test) * exposure[test]
    seconds = time.process_time() - start
    return {"deviance": mean_poisson_deviance(y[test], predicted), "seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--methods", default=f"auto,{REFERENCE}")
    parser.add_argument("--results", type=Path, default=Path(".cache/counts"))
    given = parser.parse_args()
    given.results.mkdir(parents=True, exist_ok=True)
    path = given.results / "counts.json"
    found = json.loads(path.read_text()) if path.exists() else {}
    with threadpool_limits(1):
        for name, table in tables(given.data):
            for method in given.methods.split(","):
                found.setdefault(method, {})[name] = score(method, *table)
                path.write_text(json.dumps(found))
    deviances = pd.DataFrame({m: pd.DataFrame(own).loc["deviance"] for m, own in found.items()})
    ratios = deviances.div(deviances[REFERENCE], axis=0)
    ratios.loc["geometric mean"] = np.exp(np.log(ratios).mean())
    print(ratios.round(3).to_string())


if __name__ == "__main__":
    main()
