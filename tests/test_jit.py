import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import woodgrain as wg
from tests.trees.twins import splitmix
from woodgrain.extend import below

DRAW = """
import numpy as np
from woodgrain._kernels.jit import awaits_compiling
from woodgrain._kernels.trees.sampling import times_drawn
from woodgrain._kernels.trees.structures import SUBSAMPLE
times, awaited = np.empty(9), awaits_compiling(times_drawn)
times_drawn(np.array([1], np.uint64), SUBSAMPLE, 4, np.zeros(0, np.int64), times)
assert awaited == (not times_drawn.stats.cache_hits)
print(times.argmax(), "compiled" if awaited else "loaded")
"""
# Root can write anywhere, so the refusal is made at the call that opens a draft.
READ_ONLY = """
import tempfile
def refuse(*args, **kwargs):
    raise PermissionError("read-only")
tempfile.TemporaryFile = refuse
"""
USERS_KERNEL = """
from woodgrain._kernels.jit import entry
from helper import STEP
print(entry(lambda: STEP)())
"""


@pytest.fixture
def run(tmp_path):
    def words(*arguments, **settings):
        folders = {"PYTHONPATH": tmp_path, "XDG_CACHE_HOME": tmp_path, "NUMBA_CACHE_DIR": ""}
        command, environment = [sys.executable, "-B", *arguments], os.environ | folders | settings
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return [*done.stdout.split(), *["warned"] * done.stderr.count("Set NUMBA_CACHE_DIR")]

    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(wg.__file__).parent, tmp_path / "woodgrain", ignore=ignored)
    return words


def test_a_read_only_cache_is_used_and_an_empty_one_is_warned_of_once(run):
    assert run("-c", READ_ONLY + DRAW)[1:] == ["compiled", "warned"]
    assert run("-c", DRAW)[1:] == ["compiled"]
    assert run("-c", READ_ONLY + DRAW)[1:] == ["loaded"]


def test_a_cut_file_is_replaced_and_each_processor_has_its_own(run, tmp_path):
    first, _ = run("-c", DRAW)
    (stored,) = tmp_path.rglob("*.kernel")
    stored.write_bytes(stored.read_bytes()[:-99])
    assert run("-c", DRAW) == [first, "compiled"]
    assert run("-c", DRAW, NUMBA_CPU_NAME="generic") == [first, "compiled"]
    assert run("-c", DRAW) == [first, "loaded"]


def test_an_edit_to_a_callee_in_another_file_recompiles_the_caller(run, tmp_path):
    run("-c", DRAW)
    with (tmp_path / "woodgrain/_kernels/trees/structures.py").open("a") as source:
        source.write("# edited\n")
    assert run("-c", DRAW)[1:] == ["compiled"]
    assert len(list(tmp_path.rglob("*.kernel"))) == 1


def test_a_users_kernel_follows_whatever_it_imports(run, tmp_path):
    (tmp_path / "rule.py").write_text(USERS_KERNEL)
    for step in "10", "20":
        (tmp_path / "helper.py").write_text(f"STEP = {step}")
        assert run(tmp_path / "rule.py") == [step]


def test_python_can_call_a_subroutine():
    assert below(np.array([7], np.uint64), 1000) == int(next(splitmix(7)) * 1000)
