import os
import shutil
import subprocess
import sys
from pathlib import Path

import woodgrain as wg

# Root can write anywhere, so the refusal is made at the call with which Numba tries each folder.
READ_ONLY = """
import tempfile
def refuse(*args, **kwargs):
    raise PermissionError("read-only")
tempfile.TemporaryFile = refuse

import numpy as np
from woodgrain._kernels.trees.sampling import times_drawn
from woodgrain._kernels.trees.structures import SUBSAMPLE
times = np.empty(9)
times_drawn(np.array([1], np.uint64), SUBSAMPLE, 4, times)
print(times.sum())
"""


def test_with_no_writable_folder_kernels_run_uncached_and_say_so_once():
    done = subprocess.run([sys.executable, "-c", READ_ONLY], capture_output=True, text=True)
    assert done.stdout == "4.0\n", done.stderr
    assert done.stderr.count("Set NUMBA_CACHE_DIR to a writable folder") == 1


RULE = """
from helper import step
from woodgrain._kernels.jit import entry
from woodgrain._kernels.trees.sampling import below
@entry
def draw(random):
    return below(random, 1) + step()
"""
HELPER = "from woodgrain._kernels.jit import subroutine\n@subroutine\ndef step():\n    return 10\n"
CALL = """
import numpy as np, rule
print(rule.draw(np.ones(1, np.uint64)), len(rule.draw.stats.cache_hits))
"""
KILLED_WHILE_SAVING = """
import os, numba.core.caching
numba.core.caching.IndexDataCacheFile._save_data = lambda *_: os._exit(0)
"""


def test_an_edit_to_a_callee_in_another_file_recompiles_the_caller(tmp_path):
    package = tmp_path / "woodgrain"
    shutil.copytree(Path(wg.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / "rule.py").write_text(RULE)
    (tmp_path / "helper.py").write_text(HELPER)

    def answer_and_hits(first=""):
        environment = os.environ | {"PYTHONPATH": str(tmp_path), "NUMBA_CACHE_DIR": ""}
        command = [sys.executable, "-B", "-c", first + CALL]
        return subprocess.check_output(command, env=environment, text=True).split()

    assert answer_and_hits() == ["10", "0"]
    assert answer_and_hits() == ["10", "1"]
    ours = package / "_kernels/trees/sampling.py"
    ours.write_text(ours.read_text().replace("(random) * count)", "(random) * count) + 1"))
    assert answer_and_hits() == ["11", "0"]
    (tmp_path / "helper.py").write_text(HELPER.replace("10", "20"))
    assert answer_and_hits() == ["21", "0"]
    (tmp_path / "helper.py").write_text(HELPER.replace("10", "30"))
    assert answer_and_hits(KILLED_WHILE_SAVING) == []
    assert answer_and_hits() == ["31", "0"]
