"""What the benchmarks share: timing rivals in turn, peak memory, and one way to print a ratio."""

import subprocess
import sys
import time
from collections.abc import Callable

from threadpoolctl import threadpool_limits


def seconds(
    *rivals: Callable[[], object], repeats: int = 3, clock: Callable[[], float] = time.perf_counter
) -> list[float]:
    """Each rival's best time. They take turns, with BLAS and OpenMP held to one thread."""
    best = [float("inf")] * len(rivals)
    with threadpool_limits(1):
        for _ in range(repeats):
            for i, rival in enumerate(rivals):
                start = clock()
                rival()
                best[i] = min(best[i], clock() - start)
    return best


def peak_megabytes(code: str) -> float:
    """The peak resident memory of a fresh Python that runs `code` (Linux)."""
    report = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    run = subprocess.run(
        [sys.executable, "-c", f"{code}\n{report}"], stdout=subprocess.PIPE, check=True
    )
    return int(run.stdout.split()[-1]) / 1024


def show(what: str, first: float, second: float, goal: str) -> None:
    print(
        f"{what:<58} {first:8.3f} s / {second:8.3f} s = {first / second:6.2f}  ({goal})", flush=True
    )
