"""What the benchmarks share: timing rivals in turn, peak memory, and one way to print a ratio."""

import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from typing import NamedTuple

from threadpoolctl import threadpool_limits

ONE_THREAD = """
import pandas, pyarrow
pyarrow.set_cpu_count(1)
pyarrow.set_io_thread_count(1)
if hasattr(pandas.options.mode, "max_threads"):  # a newer read_csv uses every core
    pandas.options.mode.max_threads = 1
"""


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


def cpu_seconds(call: Callable[[], object]) -> float:
    """On one thread. The best of two calls, or of more if they are quick, or one if it is slow."""
    exec(ONE_THREAD)
    times: list[float] = []
    with threadpool_limits(1):
        while sum(times) < (0.5 if len(times) > 1 else 3) and len(times) < 100:
            start = time.process_time()
            call()
            times.append(time.process_time() - start)
    return min(times)


class Usage(NamedTuple):
    seconds: float  # of CPU
    megabytes: float  # resident, at the peak


def process(code: str, **environment: str) -> Usage:
    """What a fresh Python uses to run `code` (Linux)."""
    peak = "open('/proc/self/status').read().split('VmHWM:')[1].split()[0]"
    code = f"import atexit; atexit.register(lambda: print({peak}))\n{code}"
    # An installed package has its bytecode.
    environment = (
        os.environ | environment | {"PYTHONDONTWRITEBYTECODE": "", "OPENBLAS_NUM_THREADS": "1"}
    )
    start = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    run = subprocess.run(
        [sys.executable, "-c", code],
        stdout=subprocess.PIPE,
        check=True,
        env=environment,
    )
    spent = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - start
    return Usage(spent, int(run.stdout.split()[-1]) / 1024)


def command(*words: object, **environment: str) -> Usage:
    """What `woodgrain` uses with these arguments."""
    arguments = f"import sys; sys.argv[1:] = {[*map(str, words)]}"
    return process(f"{arguments}; import woodgrain.__main__", **environment)


def peak_megabytes(code: str) -> float:
    return process(code).megabytes


def show(what: str, first: float, second: float, goal: str) -> None:
    print(
        f"{what:<58} {first:8.3f} s / {second:8.3f} s = {first / second:6.2f}  ({goal})", flush=True
    )
