"""Losses and fit times as ratios to default CatBoost's, over a folder of larger tables.

    python -m benchmarks.larger FOLDER --methods auto,boosted-forest,CatBoost --results DIR

Each table is split as `benchmarks.tables` says, and each method is fitted once on one thread. A
ratio is a geometric mean over the tables. Results are kept in DIR as they come, and the report
covers every method there. Times are compared only on the tables where one run timed both.

With --scoring, such as mae or pinball:0.9, CatBoost and our methods are fitted for that score, and
the method "constant" is the best constant answer.

"EBM" is interpret's explainable boosting machine, and "EBM-2" the same with 2 outer bags, not 14.
"AutoGluon-best" is AutoGluon's best preset with five minutes. Give it a core of its own.
"""

import argparse
import json
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.dummy import DummyRegressor
from sklearn.metrics import log_loss, mean_pinball_loss, roc_auc_score, root_mean_squared_error
from threadpoolctl import threadpool_limits

from benchmarks.autogluon import AutoGluon
from benchmarks.tables import Split, read_index, read_split

REFERENCE = "CatBoost"
PEERS = (REFERENCE, "LightGBM", "XGBoost", "RandomForest", "EBM", "AutoGluon")
MOST_INDICATORS = 256  # RandomForest gets a 0/1 column for this many of a category's values


def peer(method: str, split: Split, regression: bool, loss: str | None = None) -> tuple[Any, Split]:
    """A peer at its defaults, and the rows in the form that it takes."""
    kind = "Regressor" if regression else "Classifier"
    X = pd.concat(split[:2], ignore_index=True)
    X.columns = [f"x{j}" for j in range(X.shape[1])]
    text, train = list(X.select_dtypes("category")), slice(len(split.y_train))
    if method == "CatBoost":
        import catboost

        X[text] = X[text].astype(object).fillna("").astype(str)
        quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
        quiet |= {"loss_function": loss} if loss else {}
        model = getattr(catboost, f"CatBoost{kind}")(cat_features=text, random_seed=0, **quiet)
    elif method == "LightGBM":
        import lightgbm

        model = getattr(lightgbm, f"LGBM{kind}")(random_state=0, n_jobs=1, verbose=-1)
    elif method == "XGBoost":
        import xgboost

        X = X.assign(**{name: X[name].cat.rename_categories(str) for name in text})  # no booleans
        model = getattr(xgboost, f"XGB{kind}")(random_state=0, n_jobs=1, enable_categorical=True)
    elif method.startswith("AutoGluon"):
        model = AutoGluon(regression, best=method.endswith("-best"))
    elif method.startswith("EBM"):
        from interpret import glassbox

        bags = {"outer_bags": int(method[4:])} if method[4:] else {}
        model = getattr(glassbox, f"ExplainableBoosting{kind}")(random_state=0, n_jobs=1, **bags)
    else:
        from sklearn import ensemble

        for name in text:
            common = X[name][train].value_counts().index[:MOST_INDICATORS]
            X[name] = X[name].cat.set_categories(common.tolist())
        X = pd.get_dummies(X).astype(float)
        X = X.fillna(X[train].median()).fillna(0)
        model = getattr(ensemble, f"RandomForest{kind}")(random_state=0)
    return model, split._replace(X_train=X[train], X_test=X[train.stop :])


def own(method: str, split: Split, regression: bool, scoring: str | None = None) -> Any:
    from woodgrain import registry

    make = partial(registry.described, task="regression" if regression else "classification")
    make = partial(make, scoring=scoring) if scoring else make
    few = slice(500)
    make(method, random_state=0, n_jobs=1).fit(split.X_train[few], split.y_train[few])  # compiles
    return make(method, random_state=0, n_jobs=1)


def losses(model: Any, X: pd.DataFrame, y: np.ndarray) -> dict[str, float]:
    if y.dtype.kind == "f":
        return {"rmse": root_mean_squared_error(y, model.predict(X))}
    proba = np.zeros((len(y), max(y.max(), np.max(model.classes_)) + 1))
    proba[:, model.classes_] = model.predict_proba(X)
    proba /= proba.sum(axis=1, keepdims=True)
    auc = np.mean([roc_auc_score(y == label, proba[:, label]) for label in np.unique(y)])
    return {"log_loss": log_loss(y, proba, labels=range(proba.shape[1])), "1-auc": 1 - auc}


def score(method: str, split: Split, scoring: str | None = None) -> dict[str, float]:
    regression = split.y_train.dtype.kind == "f"
    quantile = scoring and float(scoring.partition(":")[2] or 0.5)
    if method.partition("-")[0] in PEERS:
        loss = scoring and ("MAE" if scoring == "mae" else f"Quantile:alpha={quantile}")
        model, split = peer(method, split, regression, loss)
    elif method == "constant":
        model = DummyRegressor(strategy="quantile", quantile=quantile)
    else:
        model = own(method, split, regression, scoring)
    start = time.process_time()
    model.fit(split.X_train, split.y_train)
    seconds = time.process_time() - start
    if scoring:
        found = mean_pinball_loss(split.y_test, model.predict(split.X_test), alpha=quantile)
        return {scoring: found * (2 if scoring == "mae" else 1), "seconds": seconds}
    return {**losses(model, split.X_test, split.y_test), "seconds": seconds}


def summary(results: pd.DataFrame, reference: str) -> pd.DataFrame:
    """Each method's ratios and wins, from a row for each method and table."""
    base, lines = results.loc[reference], {}
    for method, found in results.groupby(level="method"):
        found = found.droplevel("method")
        shared = found.index.intersection(base.index)
        found, peers = found.loc[shared], base.loc[shared]
        ratios = found.drop(columns="run") / peers.drop(columns="run")
        ratios["seconds"] = ratios["seconds"].where(timed := found["run"] == peers["run"])
        wins = (ratios.drop(columns="seconds") < 1).sum().add_suffix(" wins")
        lines[method] = {
            "tables": len(shared),
            **np.exp(np.log(ratios).mean()),
            "timed": timed.sum(),
            **wins,
        }
    return pd.DataFrame.from_dict(lines, orient="index").rename(columns={"seconds": "time"})


def report(folder: Path, index: pd.DataFrame, reference: str) -> None:
    stored = {
        (path.parent.name, path.stem): json.loads(path.read_text())
        for path in sorted(folder.glob("*/*.json"))
    }
    results = pd.DataFrame(stored).T.rename_axis(["method", "table"])
    tables = results.index.get_level_values("table")
    for title, part in (
        ("All tables", index),
        ("The families tuned on", index[~index["held_out"]]),
        ("The families set aside", index[index["held_out"]]),
    ):
        if reference in (chosen := results[tables.isin(part.index)]).index:
            print(f"\n{title}\n{summary(chosen, reference).round(3).to_string(na_rep='–')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", default="auto,boosted-forest", help="'' only reports")
    parser.add_argument("--tables", default="all", help="all, tuning, held-out, or names")
    parser.add_argument("--scoring", help="mae or pinball:Q, for numeric targets")
    parser.add_argument("--reference", default=REFERENCE)
    parser.add_argument("--results", type=Path, default=Path(".cache/larger"))
    given = parser.parse_args()
    index, run = read_index(given.folder), int(time.time())
    folder = given.results / "-".join(filter(None, [given.folder.resolve().name, given.scoring]))
    parts = {
        "all": index,
        "tuning": index[~index["held_out"]],
        "held-out": index[index["held_out"]],
    }
    names = parts[given.tables].index if given.tables in parts else given.tables.split(",")
    with threadpool_limits(1):
        for name in names:
            for method in filter(None, given.methods.split(",")):
                found = score(method, read_split(given.folder, name), given.scoring)
                (folder / method).mkdir(parents=True, exist_ok=True)
                (folder / method / f"{name}.json").write_text(json.dumps({**found, "run": run}))
                print(name, method, *(f"{k} {v:.4g}" for k, v in found.items()), flush=True)
    report(folder, index, given.reference)


if __name__ == "__main__":
    main()
