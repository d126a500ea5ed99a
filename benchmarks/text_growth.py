"""CPU time and peak memory of `fit` and `predict` on generated CSV files with 30 words a row.

python -m benchmarks.text_growth [ROWS ...]
"""

import resource
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import peak_megabytes

WORDS, VOCABULARY, BLOCK = 30, 50_000, 50_000


def write(path: Path, rows: int) -> None:
    """Words are drawn by Zipf's law, and one in twenty moves the odds."""
    random = np.random.default_rng(0)
    letters = list("etaoinshrdlucmfwypvbgk")
    words = np.array(
        ["".join(random.choice(letters, size)) for size in random.integers(3, 10, VOCABULARY)],
        object,
    )
    shares = 1 / np.arange(1, VOCABULARY + 1)
    effects = random.normal(size=VOCABULARY) * (random.random(VOCABULARY) < 0.05)
    for start in range(0, rows, BLOCK):
        count = min(BLOCK, rows - start)
        drawn = random.choice(VOCABULARY, (count, WORDS), p=shares / shares.sum())
        block = pd.DataFrame(random.normal(size=(count, 3)).round(3), columns=list("abc"))
        block["comment"] = [*map(" ".join, words[drawn].tolist())]
        block["class"] = effects[drawn].sum(axis=1) + block["a"] > random.logistic(size=count)
        block.to_csv(path, mode="a", header=not start, index=False)


def measured(*words: object) -> str:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, arguments = spent(), [*map(str, words)]
    code = f"from woodgrain.cli.app import app; app({arguments}, standalone_mode=False)"
    megabytes = peak_megabytes(code)
    return f"{words[0]} {spent() - start:.0f} s, {megabytes:,.0f} MB"


def main() -> None:
    for rows in map(int, sys.argv[1:] or (100_000, 1_000_000)):
        with tempfile.TemporaryDirectory() as folder:
            table, model, out = (Path(folder, name) for name in ("t.csv", "m.wg", "out.csv"))
            write(table, rows)
            fit = measured("fit", table, "--model", model, "--jobs", 1)
            predict = measured("predict", table, "--model", model, "--out", out)
            print(f"{rows:,} rows: {fit}; {predict}", flush=True)


if __name__ == "__main__":
    main()
