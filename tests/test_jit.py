import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import woodgrain as wg
from tests.trees.twins import splitmix
from woodgrain.extend import LINEAR, Recipe, Rule, below, grow, subroutine, tree_seeds, try_split
from woodgrain.tree.growing import Dataset

DRAW = """
import numpy as np
from woodgrain._kernels.disk_cache import awaits_compiling
from woodgrain._kernels.trees.sampling import times_drawn
from woodgrain._kernels.trees.structures import SUBSAMPLE
times, awaited = np.empty(9), awaits_compiling(times_drawn)
times_drawn(np.array([1], np.uint64), SUBSAMPLE, 4, np.zeros(0, np.int64), times)
assert awaited == (not times_drawn.stats.cache_hits)
print(times.argmax(), "compiled" if awaited else "loaded")
"""
OWN_CACHE = """
import numpy as np
from woodgrain._kernels.trees.sampling import times_drawn
from woodgrain._kernels.trees.structures import SUBSAMPLE
times = np.empty(9)
times_drawn(np.array([1], np.uint64), SUBSAMPLE, 4, np.zeros(0, np.int64), times)
print(times.sum(), "loaded" if times_drawn.stats.cache_hits else "compiled")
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
    (stored,) = tmp_path.rglob("times_drawn.*.kernel")
    stored.write_bytes(stored.read_bytes()[:-99])
    assert run("-c", DRAW) == [first, "compiled"]
    assert run("-c", DRAW, NUMBA_CPU_NAME="generic") == [first, "compiled"]
    assert run("-c", DRAW) == [first, "loaded"]


def test_an_edit_to_a_callee_in_another_file_recompiles_the_caller(run, tmp_path):
    run("-c", DRAW)
    with (tmp_path / "woodgrain/_kernels/trees/structures.py").open("a") as source:
        source.write("# edited\n")
    assert run("-c", DRAW)[1:] == ["compiled"]
    assert len(list(tmp_path.rglob("times_drawn.*.kernel"))) == 1


def test_a_users_kernel_follows_whatever_it_imports(run, tmp_path):
    (tmp_path / "rule.py").write_text(USERS_KERNEL)
    for step in "10", "20":
        (tmp_path / "helper.py").write_text(f"STEP = {step}")
        assert run(tmp_path / "rule.py") == [step]


def test_python_can_call_a_subroutine():
    assert below(np.array([7], np.uint64), 1000) == int(next(splitmix(7)) * 1000)


def test_an_untested_numba_keeps_its_own_cache_which_follows_a_callee_too(run, tmp_path):
    def draw(first=""):
        newer = "import numba; numba.version_info = numba.version_info._replace(short=(9, 0))\n"
        return run("-c", first + newer + OWN_CACHE)

    assert draw(READ_ONLY) == ["4.0", "compiled", "warned"]
    assert draw() == ["4.0", "compiled"]
    assert draw() == ["4.0", "loaded"]
    assert not list(tmp_path.rglob("*.kernel"))
    source = tmp_path / "woodgrain/_kernels/trees/structures.py"
    source.write_text(source.read_text("utf-8") + "ALL_ROWS = SUBSAMPLE\n", "utf-8")
    assert draw() == ["9.0", "compiled"]


def test_an_exception_in_a_users_rule_reaches_the_user():
    @subroutine
    def rule(node, work, settings):
        if node.depth == 1:
            raise ValueError("too deep")
        work.columns[0], work.params[0] = 0, 1.0
        try_split(node, work, LINEAR, 1, 1, cost=0)

    rows, plain = np.arange(30), np.zeros(1, np.uint32)
    dataset = Dataset(rows[:, None], rows % 2, np.ones(30), 2, np.ones(1), plain, plain)
    assert len(grow(dataset, Recipe((Rule(rule),), max_depth=1), tree_seeds(0, 2))) == 2
    with pytest.raises(ValueError, match="too deep"):
        grow(dataset, Recipe((Rule(rule),)), tree_seeds(0, 2), n_jobs=2)
