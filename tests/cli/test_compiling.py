"""Compiling ahead of need: `warmup`, and the second process of a first run."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

import woodgrain as wg
from woodgrain.cli import compiling

# How many signatures each kernel that Python can call has, after some code has run.
COUNT = """
import importlib, json, pkgutil, woodgrain._kernels as package
found = {}
for module in pkgutil.walk_packages(package.__path__, "woodgrain._kernels."):
    for name, value in vars(importlib.import_module(module.name)).items():
        kernel = getattr(value, "kernel", value)
        if type(kernel).__name__ == "CPUDispatcher" and kernel.__module__ == module.name:
            options = kernel.targetoptions
            if not options.get("no_cpython_wrapper") and "inline" not in options:
                found[f"{module.name.split('.', 2)[2]}.{name}"] = len(kernel.signatures)
print(json.dumps(found))
"""


def signatures_after(code):
    done = subprocess.run([sys.executable, "-c", code + COUNT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_warmup_reaches_every_kernel_and_each_has_one_signature():
    found = signatures_after(
        "from woodgrain.cli.app import app; app(['warmup'], standalone_mode=0)"
    )
    assert len(found) > 15
    assert [name for name, count in found.items() if count == 0] == [], "see `compile_everything`"
    assert [name for name, count in found.items() if count > 1] == []


def test_predicting_needs_only_the_walk(tmp_path):
    X = np.arange(60.0)[:, None]
    wg.save(wg.ObliqueForestClassifier(2).fit(X, X[:, 0] > 9), tmp_path / "model")
    found = signatures_after(
        f"import woodgrain as wg; wg.load({str(tmp_path / 'model')!r}).predict([[1.0]] * 99)"
    )
    used = {name for name, count in found.items() if count}
    loading = {"trees.unpacking.link_nodes", "trees.unpacking.fill_nodes"}
    assert used == {*loading, "trees.node_values.node_values", "trees.predictor.walk_nodes"}


def test_the_second_process_compiles_what_a_forest_will_need():
    found = signatures_after(
        "import os, runpy, sys; sys.argv[1:] = ['fit']; os.dup2(os.pipe()[0], 0)\n"
        "runpy.run_module('woodgrain.cli.compiling', run_name='__main__')\n"
        "from woodgrain._kernels.trees.dispatch import _compiled as rules\n"
        "import numpy as np, woodgrain as wg; X = np.arange(60.0)[:, None]\n"
        "for name in 'oblique-forest', 'bagging': wg.make_classifier(name).fit(X, X[:, 0] > 9)\n"
        "assert rules.cache_info().misses == 4"
    )
    assert found["trees.grower.grow_trees"] == found["trees.predictor.walk_nodes"] == 1


def test_the_second_process_compiles_only_kernels_that_an_analysis_calls():
    beside = signatures_after("from woodgrain.cli import compiling as c; c.compile_for('analyze')")
    called = signatures_after(
        "import woodgrain as wg; wine = wg.read_table('demo:wine'); wg.analyze(wine.X, wine.y)"
    )
    assert sum(beside.values()) > 5 and all(called[name] for name in beside if beside[name])


def test_the_second_process_ends_when_its_input_is_closed(tmp_path):
    command = [sys.executable, "-m", "woodgrain.cli.compiling", "analyze"]
    subprocess.run(command, input=b"", env=os.environ | {"NUMBA_CACHE_DIR": tmp_path}, check=True)
    assert not list(tmp_path.rglob("*.kernel"))


def test_warmup_fails_if_it_can_keep_nothing(tmp_path):
    (tmp_path / "file").touch()
    command = [sys.executable, "-m", "woodgrain", "warmup", "--jobs", "1"]
    environment = os.environ | {"NUMBA_CACHE_DIR": tmp_path / "file"}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 2 and "cannot store its compiled code" in done.stderr


@pytest.mark.parametrize(
    ("command", "jobs", "uncached", "starts"),
    [("fit", -1, True, 1), ("fit", 1, True, 0), ("fit", -1, False, 0), ("predict", -1, True, 0)],
)
def test_it_starts_only_on_a_first_run_and_ends_with_the_command(
    command, jobs, uncached, starts, monkeypatch
):
    started, start = [], subprocess.Popen

    def recorded(*arguments, **options):
        started.append(start(*arguments, **options))
        return started[-1]

    monkeypatch.setattr(subprocess, "Popen", recorded)
    monkeypatch.setattr("woodgrain._base.threads.cpu_count", lambda: 2)
    monkeypatch.setattr(compiling, "_grower_is_uncached", lambda: uncached)
    with pytest.raises(wg.InputError), compiling.compiling_beside(command, jobs):
        raise wg.InputError
    assert len(started) == starts and all(process.poll() for process in started)
