"""Predicting: `auto` beside CatBoost, a large forest's file, and the `predict` command.

    python -m benchmarks.predicting batch FOLDER [FOLDER ...] [--tables A,B] [--keep MODELS]
    python -m benchmarks.predicting forest FOLDER [--tables protein]
    python -m benchmarks.predicting memory [--rows ROWS]
    python -m benchmarks.predicting start OLD_CHECKOUT

`batch` fits both with their defaults, unless the folder MODELS has them from an earlier run. It
then loads them and predicts, on one thread, in CPU seconds. OLD_CHECKOUT is a checkout of 0.1.0.
"""

import argparse
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import woodgrain as wg
from benchmarks.generated import mixed_table
from benchmarks.tables import read_index, read_split, read_whole
from benchmarks.timing import command, peak_megabytes, seconds, show
from tests.trees import samples

PIECE = 250_000
BATCH, FOREST_ROWS = 50_000, 30_000
TABLES = "adult,california_housing,wine_quality,diamonds,phoneme,vote_2016"


def batch(folders: list[Path], names: list[str], models: Path) -> None:
    ratios = {}
    models.mkdir(parents=True, exist_ok=True)
    for folder in folders:
        index = read_index(folder)
        for name in index.index.intersection(names):
            ratios[name] = {"set aside": index.loc[name, "held_out"]} | beside(folder, name, models)
    table = pd.DataFrame(ratios).T.infer_objects()
    print(table.round(2).to_string(), "Geometric means:", sep="\n")
    print(np.exp(np.log(table.set_index("set aside")).groupby(level=0).mean()).round(2).to_string())


def beside(folder: Path, name: str, models: Path) -> dict[str, float]:
    import catboost

    split, files = read_split(folder, name), [models / f"{name}.{end}" for end in ("wg", "cbm")]
    numbers = split.y_train.dtype.kind == "f"
    peer = catboost.CatBoostRegressor if numbers else catboost.CatBoostClassifier
    if not files[0].exists():
        auto = wg.AutoForestRegressor if numbers else wg.AutoForestClassifier
        wg.save(auto(random_state=0, n_jobs=1).fit(split.X_train, split.y_train), files[0])
    if not files[1].exists():
        categories = list(split.X_train.select_dtypes("category"))
        model = peer(cat_features=categories, verbose=0, allow_writing_files=False)
        model.fit(for_catboost(split.X_train), split.y_train).save_model(str(files[1]))

    loaders = partial(wg.load, files[0]), lambda: peer().load_model(str(files[1]))
    ours, theirs = (load() for load in loaders)
    X = split.X_test.sample(BATCH, replace=True, random_state=0)
    method = "predict" if numbers else "predict_proba"
    calls: list[Any] = [
        partial(getattr(ours, method), X),
        partial(getattr(theirs, method), for_catboost(X), thread_count=1),
    ]
    first = seconds(calls[0], repeats=1, clock=time.process_time)[0]
    took, loads = (seconds(*pair, clock=time.process_time) for pair in (calls, loaders))
    return {
        "predict ms": 1000 * took[0],
        "first call ms": 1000 * first,
        "predict / CatBoost": took[0] / took[1],
        "file / CatBoost": files[0].stat().st_size / files[1].stat().st_size,
        "load ms": 1000 * loads[0],
        "load / CatBoost": loads[0] / loads[1],
    }


def for_catboost(X: pd.DataFrame) -> pd.DataFrame:
    """It takes no missing value in a category."""
    categories = X.select_dtypes("category").items()
    return X.assign(
        **{n: own.cat.add_categories("?missing").fillna("?missing") for n, own in categories}
    )


def forest(folder: Path, name: str, path: Path) -> None:
    X, y = read_whole(folder, name)
    X = X.sample(FOREST_ROWS, random_state=0)
    wg.save(wg.ObliqueForestRegressor(random_state=0).fit(X, y[X.index]), path)
    X[:1000].to_pickle(rows := path.with_suffix(".pickle"))
    imports = "import pandas, woodgrain as wg; wg.load, wg.ObliqueForestRegressor"
    use = f"{imports}; wg.load({str(path)!r}).predict(pandas.read_pickle({str(rows)!r}))"
    print(f"{name}: a file of {path.stat().st_size / 1e6:.1f} MB")
    print(f"{peak_megabytes(use):.0f} MB to use, of which imports {peak_megabytes(imports):.0f} MB")


def memory(folder: Path, rows: int) -> None:
    frame = mixed_table(PIECE)
    X, y = frame.drop(columns=["label", "shop", "city"]), frame["label"]
    model = wg.ObliqueForestClassifier(10, random_state=0).fit(X[:2000], y[:2000])
    wg.save(model, folder / "m.wg")
    piece = pa.Table.from_pandas(frame, preserve_index=False)
    for name, writer in (("csv", pa.csv.CSVWriter), ("parquet", pa.parquet.ParquetWriter)):
        peaks, path = [], folder / f"new.{name}"
        for count in (rows, rows // 10):
            with writer(path, piece.schema) as file:
                for _ in range(count // PIECE):
                    file.write_table(piece)
            words = ["predict", path, "--model", folder / "m.wg", "--out", folder / "out.csv"]
            took, peak = command(*words)
            peaks.append(peak)
            with (folder / "out.csv").open("rb") as answers:
                written = sum(1 for _ in answers) - 1
            print(f"{name}: {written:,} rows in {peak:.0f} MB and {took:.0f} CPU s", flush=True)
        print(f"{name}: peak memory, all the rows / a tenth = {peaks[0] / peaks[1]:.2f}  (about 1)")


def start(folder: Path, old: Path) -> None:
    samples.mixed_table()[0].to_csv(folder / "new.csv", index=False)
    model = old.absolute() / "tests/store/version_1/oblique-forest.wg"
    words = ("predict", folder / "new.csv", "--model", model)
    sources = [str(checkout.absolute() / "src") for checkout in (Path(__file__).parents[1], old)]
    times = [[command(*words, PYTHONPATH=own).seconds for own in sources] for _ in range(4)]
    show("a warm predict on 240 rows / 0.1.0", *np.min(times, axis=0), "at most 0.75")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=("batch", "forest", "memory", "start"))
    parser.add_argument("folders", type=Path, nargs="*")
    parser.add_argument("--tables")
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--rows", type=int, default=10_000_000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if given.what == "batch":
            batch(given.folders, (given.tables or TABLES).split(","), given.keep or scratch)
        elif given.what == "forest":
            forest(given.folders[0], given.tables or "protein", scratch / "forest.wg")
        elif given.what == "start":
            start(scratch, given.folders[0])
        else:
            memory(scratch, given.rows)


if __name__ == "__main__":
    main()
