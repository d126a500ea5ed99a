"""Reading a million mixed rows beside pandas: time, peak memory and growth.

python -m benchmarks.reading [ROWS]
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

import woodgrain as wg
from benchmarks.generated import mixed_table
from benchmarks.timing import ONE_THREAD, peak_megabytes, seconds, show


def megabytes(module: str, function: str, path: Path) -> tuple[float, float]:
    """A process's peak memory, in all and above that of its imports."""
    start = f"{ONE_THREAD}\nfrom {module} import {function}\n"
    peak = peak_megabytes(f"{start}{function}({str(path)!r})")
    return peak, peak - peak_megabytes(start)


def main(rows: int) -> None:
    exec(ONE_THREAD)
    frame = mixed_table(rows)
    with tempfile.TemporaryDirectory() as folder:
        for format, goal in (("csv", 1.5), ("parquet", 2)):
            large, small = Path(folder, f"large.{format}"), Path(folder, f"small.{format}")
            for path, part in ((large, frame), (small, frame[: rows // 10])):
                getattr(part, f"to_{format}")(path, index=False)
            peer = f"read_{format}"
            ours, theirs, tenth = seconds(
                partial(wg.read_table, large),
                partial(getattr(pd, peer), large),
                partial(wg.read_table, small),
            )
            show(f"{format}, {rows:,} rows / pandas.{peer}", ours, theirs, f"at most {goal}")
            show(f"{format}, all the rows / a tenth", ours, tenth, "about 10 or less")
            own, peers = (
                megabytes("woodgrain", "read_table", large),
                megabytes("pandas", peer, large),
            )
            least = megabytes("woodgrain", "read_table", small)[1]
            for what, first, second, goal_of_memory in (
                ("peak memory / pandas'", own[0], peers[0], "at most 2"),
                ("the same, above the imports", own[1], peers[1], "at most 2"),
                ("the same, all the rows / a tenth", own[1], least, "about 10 or less"),
            ):
                ratio = f"{first:7.0f} MB / {second:7.0f} MB = {first / second:6.2f}"
                print(f"{f'{format}, {what}':<58} {ratio}  ({goal_of_memory})", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
