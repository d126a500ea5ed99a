import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import woodgrain as wg
from tests.research.study.tables import blobs, contents, write
from woodgrain._base import version
from woodgrain.research.study import jobs
from woodgrain.research.study import study as studies
from woodgrain.research.study.jobs import Payload
from woodgrain.research.study.keys import digest
from woodgrain.research.study.study import study

FORMAT_1 = Path(__file__).parent / "format_1"
QUICK = {"methods": ["tree"], "measures": ["boundary"], "n_jobs": 1}


@pytest.fixture
def computed(monkeypatch):
    """Runs a study, without drawing it, and gives the steps that it had to compute."""
    steps, solve = [], Payload.solve
    monkeypatch.setattr(studies, "_write", lambda *_: None)
    monkeypatch.setattr(Payload, "solve", lambda p, *a: steps.append(p.step) or solve(p, *a))

    def run(tables, out, **settings):
        steps.clear()
        run.study = study(tables, out=out, **QUICK | settings)
        return [type(step).__name__ for step in steps]

    return run


def test_only_what_changed_is_computed_again(computed, tmp_path, monkeypatch):
    X, y = blobs(0, classes=2, far=False)
    tables, both = {"t": (X, y)}, ["MeasureStep", "CompareStep"]
    assert computed(tables, tmp_path) == both
    first = computed.study.to_json()
    assert computed(tables, tmp_path, n_jobs=2) == [] and computed.study.to_json() == first
    assert computed({"renamed": (X, y)}, tmp_path) == []

    assert computed(tables, tmp_path, measures="fisher") == ["MeasureStep"]
    for neighbours, steps in ((1, ["CompareStep"]), (3, ["CompareStep"]), (1, [])):
        methods = {"tree": "tree", "mine": KNeighborsClassifier(neighbours)}
        assert computed(tables, tmp_path, methods=methods) == steps
    for settings in ({"scale": "none"}, {"random_state": 1}, {"max_rows": 40}):
        assert computed(tables, tmp_path, **settings) == both
    assert computed(tables, tmp_path, preset="ho2002") == ["CompareStep"]  # unstratified halves

    nudged = X.copy()
    nudged.loc[5, "v"] += 1e-9
    for changed in ((nudged, y), (X, y.mask(y.index == 0, "c1")), (X[1:], y[1:])):
        assert computed({"t": changed}, tmp_path) == both
    monkeypatch.setattr(version, "__version__", "99.0")
    assert computed(tables, tmp_path) == []


@pytest.mark.parametrize("damage", [b"", b'{"rows": 4', b"\xff\0\0", b"[]"])
def test_a_torn_record_is_computed_again(computed, tmp_path, damage):
    tables = {"t": blobs(0, classes=2)}
    computed(tables, tmp_path)
    before = contents(tmp_path)
    (record,) = tmp_path.glob(f"results/{'?' * 32}.json")
    record.write_bytes(damage)
    assert computed(tables, tmp_path) == ["MeasureStep"] and contents(tmp_path) == before


def test_a_folder_of_format_1_is_still_understood(computed, tmp_path):
    """format_1 was written by version 0.1.0, and must never be written again."""
    shutil.copytree(FORMAT_1 / "out", tmp_path, dirs_exist_ok=True)
    assert computed(FORMAT_1 / "tables", tmp_path) == []
    found = computed.study.problems.to_csv(index=False, lineterminator="\n")
    assert found == (FORMAT_1 / "out" / "problems.csv").read_text()


@pytest.mark.parametrize(
    ("cells", "steps"),
    [([0.3, 0.4], 0), ([0.3, 0.1 + 0.2], 2), (list("abc"), 0), ([f"v{i}" for i in range(33)], 2)],
)
def test_rows_whose_encoding_changed_are_computed_again(
    computed, tmp_path, monkeypatch, cells, steps
):
    X = pd.DataFrame({"u": np.arange(132.0), "extra": np.resize(cells, 132)})
    tables = {"t": (X, np.arange(132) // 5 % 2)}
    with monkeypatch.context() as release:
        release.setattr("woodgrain.research.study.collection._revisions", lambda _: ())
        computed(tables, tmp_path, compare_separable=True)
    assert len(computed(tables, tmp_path, compare_separable=True)) == steps


def test_results_stored_under_a_key_of_bytecode_are_still_found(computed, tmp_path, monkeypatch):
    tables = {"t": blobs(0, classes=2, far=False)}
    methods = [KNeighborsClassifier(weights=lambda distances: 1 / (1 + distances))]
    with monkeypatch.context() as release:
        release.setattr(jobs, "digest", lambda value, **_: digest(value, bytecode=True))
        assert computed(tables, tmp_path, methods=methods) == ["MeasureStep", "CompareStep"]
    assert digest(methods) != digest(methods, bytecode=True)
    assert computed(tables, tmp_path, methods=methods) == []


def test_the_papers_methods_may_carry_parameters(computed):
    methods = {name: f"{name}:n_estimators=2" for name in ("bagging", "subspace")}
    computed({"t": blobs(0, classes=2, far=False)}, None, methods={"tree": "tree", **methods})
    assert computed.study.variations["subspace_size"].tolist() == [0.8, 0.8]


def test_a_folder_of_a_later_format_is_refused_untouched(tmp_path):
    (tmp_path / "results").mkdir()
    (tmp_path / "results" / "format.json").write_text('{"format": 2}')
    with pytest.raises(wg.InputError, match="gives format 2"):
        study({"t": blobs(0)}, out=tmp_path, **QUICK)
    assert list(contents(tmp_path)) == ["results/format.json"]


def test_a_run_stopped_twice_ends_with_the_bytes_of_one_never_stopped(tmp_path):
    folder = write(tmp_path / "in", t=blobs(0, classes=8))
    study(folder, out=tmp_path / "whole", **QUICK)
    whole, out = contents(tmp_path / "whole"), tmp_path / "stopped"
    command = [sys.executable, "-m", "woodgrain", "study", folder, "--out", out, "--jobs", "2"]
    command += ["--methods", "tree", "--measures", "boundary"]

    def stored():
        return {path: path.stat().st_ino for path in out.glob("results/*.json")}

    for stop, after, code in ((signal.SIGINT, 4, 130), (signal.SIGKILL, 34, -9)):
        # A shell's background job ignores Ctrl-C, and so would its child.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        with subprocess.Popen(command, stderr=subprocess.DEVNULL) as running:
            signal.signal(signal.SIGINT, before)
            while len(stored()) < after and running.poll() is None:
                time.sleep(0.002)
            running.send_signal(stop)
        assert running.returncode == code and not (out / "report.html").exists()

    # The kill may or may not have caught a file half written, so here are some that it did.
    (out / "results" / f".{'a' * 32}.json.0123abcd.part").write_text("{")
    (out / ".report.html.0123abcd.part").write_text("<")
    kept = stored()
    study(folder, out=out, **QUICK)
    assert contents(out) == whole
    assert kept.items() <= stored().items()
