"""How long the first `analyze` waits for compiling, beside another checkout's.

    python -m benchmarks.first_run [CHECKOUT ...]

Each checkout, by default this one, analyses a built-in table with an empty cache, and then again.
The delay is the difference between the two runs, by the clock and in CPU seconds.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

COMMAND = [sys.executable, "-m", "woodgrain", "analyze", "demo:wine"]


def now() -> np.ndarray:
    times = os.times()
    return np.array([times.elapsed, times.children_user + times.children_system])


def delay(checkout: Path) -> np.ndarray:
    runs = []
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"PYTHONPATH": str(checkout / "src"), "NUMBA_CACHE_DIR": cache}
        for _ in range(2):
            start = now()
            subprocess.run(COMMAND, env=environment, capture_output=True, check=True)
            runs.append(now() - start)
    (wall, cpu), second = runs[0] - runs[1], runs[1][1]
    print(f"{checkout}: a delay of {wall:.1f} s and {cpu:.1f} CPU s; then {second:.1f} CPU s a run")
    return runs[0] - runs[1]


if __name__ == "__main__":
    first, *others = (delay(Path(name).resolve()) for name in sys.argv[1:] or ["."])
    for wall, cpu in (first / other for other in others):
        print(f"ratio: {wall:.2f} by the clock, {cpu:.2f} in CPU seconds")
