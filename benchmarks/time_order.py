"""`auto` on the last quarter of tables in time order, against CatBoost with calendar columns.

    python -m benchmarks.time_order FOLDER [--kept losses.json] [--only NAME ...]

FOLDER has an index.csv (name, family, task, target, time) and a Parquet file for each table. Some
generated tables follow them. A star marks the tables that were kept out of tuning. The summary
has the geometric mean of the ratios, and the plain mean of the shares that the intervals hold.
"""

import argparse
import json
import time
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.metrics import log_loss, root_mean_squared_error

import woodgrain
from benchmarks.tables import read_index

DAYS = 1200
LEVELS = {
    "no_trend": lambda day, random: 0 * day,
    "steady_rise": lambda day, random: day / 100,
    "break": lambda day, random: 4.0 * (day > 600),
    "growth_stops": lambda day, random: np.minimum(day, 700) / 100,
    "random_walk": lambda day, random: random.normal(0, 0.15, len(day)).cumsum(),
}


def tables(folder: Path) -> Iterator[tuple[str, str, pd.DataFrame, pd.Series]]:
    """Each table's name, kind, columns and target. Its time is the column "date"."""
    for name, row in read_index(folder).iterrows():
        X = pd.read_parquet(folder / f"{name}.parquet").rename(columns={row["time"]: "date"})
        y = X.pop(row["target"])
        yield f"{name}{'*' * row['held_out']}", row["task"], X, y
    for number, (name, level) in enumerate(LEVELS.items()):
        for seed in range(2):
            random, day = np.random.default_rng([number, seed]), np.arange(DAYS)
            X = pd.DataFrame(random.normal(size=(DAYS, 4)), columns=[*"abcd"])
            y = 20 + 2 * X["a"] + 2 * np.sin(2 * X["b"]) + X["a"] * X["c"] + (day % 7 > 4)
            y += level(day, random) + random.normal(size=DAYS)
            X["date"] = pd.date_range("2020-01-01", periods=DAYS)
            yield f"{name}_{seed}", "generated", X, y


def loss(model, X: pd.DataFrame, y: pd.Series) -> float:
    if hasattr(model, "predict_proba"):
        return log_loss(y, model.predict_proba(X))
    return root_mean_squared_error(y, model.predict(X))


def catboost_loss(X: pd.DataFrame, y: pd.Series, early: pd.Series, by_class: bool) -> float:
    from catboost import CatBoostClassifier, CatBoostRegressor

    date = X["date"].dt
    X = X.assign(month=date.month, weekday=date.weekday, yearday=date.dayofyear, hour=date.hour)
    X["date"] = (X["date"] - X["date"].min()).dt.total_seconds() / 86_400
    texts = [*X.select_dtypes(exclude="number")]
    X[texts] = X[texts].astype(object).fillna("").astype(str)
    model = (CatBoostClassifier if by_class else CatBoostRegressor)(
        cat_features=texts, verbose=0, thread_count=1, allow_writing_files=False
    )
    return loss(model.fit(X[early], y[early]), X[~early], y[~early])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--kept", type=Path, help="keeps CatBoost's losses between runs")
    parser.add_argument("--only", nargs="+", default=[""], help="the starts of tables' names")
    asked, results = parser.parse_args(), []
    kept = json.loads(asked.kept.read_text()) if asked.kept and asked.kept.exists() else {}
    warnings.simplefilter("ignore")
    for name, kind, X, y in tables(asked.folder):
        if not name.startswith(tuple(asked.only)):
            continue
        early = X["date"] < X["date"].sort_values().iloc[3 * len(X) // 4]
        by_class = kind == "classification"
        if name not in kept:
            kept[name] = catboost_loss(X, y, early, by_class)
            if asked.kept:
                asked.kept.write_text(json.dumps(kept))
        make = woodgrain.AutoForestClassifier if by_class else woodgrain.AutoForestRegressor
        start, held = time.process_time(), np.nan
        model = make(random_state=0, n_jobs=1).fit(X[early], y[early], time=X["date"][early])
        seconds, own = time.process_time() - start, loss(model, X[~early], y[~early])
        if not by_class:
            held = y[~early].between(*model.predict_interval(X[~early], 0.9).T).mean()
        results.append((kind, own / kept[name], held))
        print(
            f"{name:18} loss {own:9.4f}  over CatBoost's {own / kept[name]:.3f}  "
            f"90% intervals hold {held:.2f}  {seconds:.0f} CPU s",
            flush=True,
        )
    found = pd.DataFrame(results, columns=["kind", "ratio", "coverage"])
    summaries = {"ratio": [gmean, "min", "max"], "coverage": ["mean", "min", "max"]}
    print(found.groupby("kind").agg(summaries).round(3))


if __name__ == "__main__":
    main()
