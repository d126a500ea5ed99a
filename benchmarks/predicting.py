"""The `predict` command: its memory on a long file, and its time on a small one.

    python -m benchmarks.predicting memory [ROWS]
    python -m benchmarks.predicting start OLD_CHECKOUT

OLD_CHECKOUT is a checkout of commit 9859a95, such as `git worktree add` makes.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import woodgrain as wg
from benchmarks.reading import mixed_table
from benchmarks.timing import peak_megabytes, seconds, show
from tests.trees import samples

PIECE = 250_000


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
            run = f"app({list(map(str, words))}, standalone_mode=False)"
            start = time.perf_counter()
            peaks.append(peak_megabytes(f"from woodgrain.cli.app import app\n{run}"))
            took = time.perf_counter() - start
            with (folder / "out.csv").open("rb") as answers:
                written = sum(1 for _ in answers) - 1
            print(f"{name}: {written:,} rows in {peaks[-1]:.0f} MB and {took:.0f} s", flush=True)
        print(f"{name}: peak memory, all the rows / a tenth = {peaks[0] / peaks[1]:.2f}  (about 1)")


def start(folder: Path, old: Path) -> None:
    def run(checkout: Path, *words: str) -> None:
        environment = {**os.environ, "PYTHONPATH": str(checkout.absolute() / "src")}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
        command = [sys.executable, "-m", "woodgrain", *words]
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)

    model = old.absolute() / "tests/store/version_1/oblique-forest.wg"
    samples.mixed_table()[0].to_csv(folder / "new.csv", index=False)
    words = ("predict", "new.csv", "--model", str(model))
    rivals = [partial(run, checkout, *words) for checkout in (Path(__file__).parents[1], old)]
    for rival in rivals:
        rival()  # to warm the caches
    show("a warm predict on 240 rows / commit 9859a95", *seconds(*rivals, repeats=4), "at most 0.5")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        if sys.argv[1] == "start":
            start(Path(scratch), Path(sys.argv[2]))
        else:
            memory(Path(scratch), int(sys.argv[2]) if len(sys.argv) > 2 else 10_000_000)
