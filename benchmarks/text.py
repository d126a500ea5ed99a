"""Losses and fit times on tables with text, as ratios to a peer's.

    python -m benchmarks.text FOLDER --methods auto,dropped,CatBoost,skrub,AutoGluon

FOLDER holds each table as NAME.parquet. Its index.csv also has each table's `task`, `target` and
`text_columns`, which only CatBoost is told. The method "dropped" is `auto` without those columns,
and "encoder=NAME" is `auto` with a pretrained encoder. The loss is the log loss or the RMSE. Each
peer may run from an environment of its own, since results are kept in --results as they come.
"""

import argparse
import json
import time
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from benchmarks.autogluon import AutoGluon
from benchmarks.larger import losses, own, report
from benchmarks.tables import Split, read_index


def read_split(folder: Path, table: Any) -> Split:
    X = pd.read_parquet(folder / f"{table.name}.parquet")
    y = X.pop(table.target)
    if table.task == "regression":
        return Split(*train_test_split(X, y.to_numpy(float), test_size=0.3, random_state=0))
    labels = np.unique(y.astype(str), return_inverse=True)[1]
    return Split(*train_test_split(X, labels, test_size=0.3, random_state=0, stratify=labels))


def prepared(method: str, split: Split, texts: list[str]) -> tuple[Any, Split]:
    """A method at its defaults, and the rows in the form that it takes."""
    regression = split.y_train.dtype.kind == "f"

    def changed(change: Any) -> Split:
        return split._replace(X_train=change(split.X_train), X_test=change(split.X_test))

    if method == "AutoGluon":
        return AutoGluon(regression), split
    if method == "skrub":
        import skrub

        return skrub.tabular_pipeline("regressor" if regression else "classifier"), split
    if method == "CatBoost":
        import catboost

        words = list(split.X_train.select_dtypes(exclude=["number", "bool", "datetime"]))
        model = (catboost.CatBoostRegressor if regression else catboost.CatBoostClassifier)(
            text_features=texts,
            cat_features=[name for name in words if name not in texts],
            random_seed=0,
            verbose=0,
            allow_writing_files=False,
            thread_count=1,
        )
        dates = list(split.X_train.select_dtypes("datetime"))
        split = changed(lambda X: X.assign(**{n: X[n].astype("int64") for n in dates}))
        return model, changed(
            lambda X: X.assign(**{n: X[n].astype(object).fillna("").astype(str) for n in words})
        )
    if method.startswith("encoder="):
        import woodgrain

        model = own("auto", split, regression)
        return model, changed(lambda X: woodgrain.as_text(X, encoder=method.partition("=")[2]))
    if method == "dropped":
        split = changed(lambda X: X.drop(columns=texts).assign(constant=0.0))
    return own("auto" if method == "dropped" else method, split, regression), split


def score(method: str, split: Split, texts: list[str]) -> dict[str, float]:
    model, split = prepared(method, split, texts)
    start = time.process_time()
    model.fit(split.X_train, split.y_train)
    seconds = time.process_time() - start
    found = losses(model, split.X_test, split.y_test)
    return {"loss": found.get("rmse") or found["log_loss"], "seconds": seconds}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--methods", default="auto,dropped", help="'' only reports")
    parser.add_argument("--tables", default="all", help="all, tuning, held-out, or names")
    parser.add_argument("--reference", default="dropped")
    parser.add_argument("--results", type=Path, default=Path(".cache/text"))
    given = parser.parse_args()
    index = read_index(given.folder)
    held_out = index["held_out"]
    parts = {"all": index, "tuning": index[~held_out], "held-out": index[held_out]}
    names = parts[given.tables].index if given.tables in parts else given.tables.split(",")
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        for name in names:
            table = index.loc[name]
            for method in filter(None, given.methods.split(",")):
                found = score(
                    method, read_split(given.folder, table), table.text_columns.split(";")
                )
                kept = given.results / method.replace("/", "-")
                kept.mkdir(parents=True, exist_ok=True)
                # Peers run from other environments, so CPU times are compared across runs.
                (kept / f"{name}.json").write_text(json.dumps(found | {"run": 0}))
                print(name, method, *(f"{k} {v:.4g}" for k, v in found.items()), flush=True)
    report(given.results, index, given.reference)


if __name__ == "__main__":
    main()
