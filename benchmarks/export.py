"""Whether ONNX Runtime agrees with an exported model, and the graph's size.

    python -m benchmarks.export FOLDER [FOLDER ...] --turns --rows 500
    python -m benchmarks.export --rows 30000

Each model learns from a sample of a table, with a date column added if it has none. With no folder,
the table is a generated one with a category of 900 levels. The model is saved, loaded and exported,
and then answers 1,000 fresh rows. One cell in twenty of those is made missing, and of a category's
cells one in twenty is unknown and one padded or in capitals. A row agrees if every answer is within
1e-5. The graph's size is a ratio to the model's file.
"""

import argparse
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd

import woodgrain as wg
from benchmarks.tables import read_index, read_whole

FRESH, SPOILT, TOLERANCE = 1000, 0.05, 1e-5


def server(graph: Path | bytes, X: pd.DataFrame) -> Callable[[], np.ndarray]:
    """What gives ONNX Runtime's answers, on one thread."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(graph, options)
    inputs = enumerate(session.get_inputs())
    feed = {own.name: raw(X.iloc[:, place], own.type) for place, own in inputs}
    return lambda: session.run(None, feed)[0]


def served(graph: Path | bytes, X: pd.DataFrame) -> np.ndarray:
    return server(graph, X)()


def shops(rows: int) -> tuple[pd.DataFrame, pd.Series]:
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(rows, 6)).round(3), columns=list("abcdef"))
    shop = random.zipf(1.3, rows) % 900
    X = X.assign(kind=random.choice(list("pqrstuv"), rows), shop=[f"shop {k}" for k in shop])
    y = X["a"] + X["b"] * X["c"] + (X["kind"] == "p") + shop % 3 + random.normal(0, 0.5, rows)
    return X.astype({"kind": "category", "shop": "category"}), y.rename("target")


def raw(column: pd.Series, kind: str) -> np.ndarray:
    if kind == "tensor(string)":
        texts = ["" if pd.isna(cell) else str(cell) for cell in column]
        return np.array(texts, dtype=object).reshape(-1, 1)
    if column.dtype.kind == "M":
        column = column - pd.Timestamp(0, tz=column.dt.tz)
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    return column.to_numpy(float, na_value=np.nan).reshape(-1, 1)


def tables(
    X: pd.DataFrame, y: pd.Series, rows: int
) -> tuple[pd.DataFrame, pd.Series, pd.DataFrame]:
    random = np.random.default_rng(0)
    X = X.sample(min(len(X), rows + FRESH), random_state=0)
    for column in X.select_dtypes("category"):
        X[column] = X[column].cat.rename_categories(str).astype(object)
        if X[column].dropna().str.fullmatch(r"\d{4}-\d\d-\d\d.*").all():
            X[column] = pd.to_datetime(X[column])
    if X.select_dtypes("datetime").empty:  # it follows the table's order, as a real one would
        X["added date"] = pd.Timestamp("2019-12-30") + pd.to_timedelta(X.index * 53, "m")
    rows = min(rows, max(len(X) // 2, len(X) - FRESH))
    fresh = X[rows:].copy()
    for column in fresh:
        if fresh[column].dtype == object:
            for other in (" " + fresh[column].str.upper() + "\t", "never seen"):
                fresh[column] = fresh[column].mask(random.random(len(fresh)) < SPOILT, other)
        fresh[column] = fresh[column].mask(random.random(len(fresh)) < SPOILT)
    return X[:rows], y.loc[X.index[:rows]], fresh


def agreement(method: str, X: pd.DataFrame, y: pd.Series, fresh: pd.DataFrame) -> dict:
    make = wg.make_regressor if y.name == "target" else wg.make_classifier
    with tempfile.TemporaryDirectory() as folder:
        file, path = Path(folder, "model.wg"), Path(folder, "model.onnx")
        wg.save(make(method, random_state=0).fit(X, y), file)
        wg.export(model := wg.load(file), path)
        graph, size = path.read_bytes(), file.stat().st_size
    answer = model.predict if y.name == "target" else model.predict_proba
    misses = np.abs(served(graph, fresh) - answer(fresh)).reshape(len(fresh), -1).max(axis=1)
    found = {"agree": np.mean(misses <= TOLERANCE), "largest miss": misses.max()}
    return found | {"MB": len(graph) / 1e6, "size": len(graph) / size}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--methods", default="oblique-forest,boosted-forest,auto")
    parser.add_argument("--rows", type=int, default=1500, help="the most rows to learn from")
    parser.add_argument("--turns", action="store_true", help="one method a table, in turn")
    given, results = parser.parse_args(), {}
    warnings.simplefilter("ignore", UserWarning)  # of columns left out, and of drift
    methods = given.methods.split(",")
    turns = cycle(methods)
    sources = {n: partial(read_whole, f, n) for f in given.folders for n in read_index(f).index}
    for name, read in (sources or {"shops": partial(shops, given.rows + FRESH)}).items():
        parts = tables(*read(), given.rows)
        for method in [next(turns)] if given.turns else methods:
            found = results[method, name] = agreement(method, *parts)
            print(name, method, *(f"{k} {v:.3g};" for k, v in found.items()), flush=True)
    by_method = pd.DataFrame(results).T.groupby(level=0)
    worst = by_method.agg({"agree": ["size", "min"], "largest miss": "max", "size": "max"})
    print(f"\n{worst}\n(goal: at least 0.999 agree on every table, and a size of at most 3)")


if __name__ == "__main__":
    main()
