"""`predict` on files of any length, here and on a cluster."""

import copy
import io
import subprocess
import sys
from contextlib import ExitStack, contextmanager

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import woodgrain as wg
from woodgrain._base.progress import Listener, listening
from woodgrain._base.table_writers import write_csv
from woodgrain.cli.app import app
from woodgrain.data.decision import Decision
from woodgrain.serving.labelled import read_for
from woodgrain.serving.predicting import Scorer

RENTS = wg.read_table("demo:rents")
X, RENT = RENTS.X, RENTS.y
DEAR = np.where(RENT > 1200, "dear", "cheap")


@pytest.fixture(scope="module")
def classifier():
    return wg.ObliqueForestClassifier(n_estimators=10, random_state=0).fit(X, DEAR)


@pytest.fixture(scope="module")
def regressor():
    return wg.ObliqueForestRegressor(n_estimators=20, random_state=0).fit(X, RENT)


def predict(tmp_path, model, table, *words, code=0):
    wg.save(model, tmp_path / "m.wg")
    if isinstance(table, pd.DataFrame):
        table.to_csv(table := tmp_path / "new.csv", index=False)
    result = CliRunner().invoke(
        app, ["predict", str(table), "--model", str(tmp_path / "m.wg"), *words]
    )
    assert result.exit_code == code, result.output
    return result


def answers(result):
    return pd.read_csv(io.StringIO(result.stdout))


def test_a_number_with_its_interval(tmp_path, regressor):
    found = answers(predict(tmp_path, regressor, X, "--interval", "0.8", "--keep", "district"))
    assert list(found) == ["district", "prediction", "low", "high"]
    assert np.allclose(found["prediction"], regressor.predict(X))
    assert np.allclose(found[["low", "high"]], regressor.predict_interval(X, 0.8))


def test_reasons_are_the_strongest_contributions_with_their_values(tmp_path, regressor):
    new = X[::50].reset_index(drop=True)
    found = pd.read_csv(
        io.StringIO(predict(tmp_path, regressor, new, "--reasons", "9").stdout), dtype=str
    )
    parts = wg.contributions(regressor, new).drop(columns="base")
    assert list(found)[1:4] == ["reason_1", "reason_1_value", "reason_1_contribution"]
    assert found.shape[1] == 1 + 3 * X.shape[1]
    assert list(found["reason_1"]) == list(parts.abs().idxmax(axis=1))
    spelt = new.assign(area=new["area"].astype(int), floor=new["floor"].astype(int)).astype(str)
    for row, rank in np.ndindex(len(new), X.shape[1]):
        name, value, adds = found.iloc[row, 1 + 3 * rank : 4 + 3 * rank]
        assert (value, float(adds)) == (spelt.at[row, name], pytest.approx(parts.at[row, name]))


def test_the_stored_decision_rule_gives_the_labels(tmp_path, classifier):
    eager = copy.copy(classifier)
    eager._positive = list(eager.classes_).index("dear")
    eager._decision = Decision.at_threshold(0.1, eager._positive)
    found = answers(predict(tmp_path, eager, X))
    doubtful = found["proba_dear"].between(0.11, 0.49)
    assert doubtful.any() and set(found["prediction"][doubtful]) == {"dear"}


def test_predict_imports_only_what_it_needs(tmp_path, classifier):
    predict(tmp_path, classifier, X[:5])
    command = [sys.executable, "-X", "importtime", "-m", "woodgrain", "predict", "new.csv"]
    run = subprocess.run(
        [*command, "--model", "m.wg"], cwd=tmp_path, capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert run.stdout.count("\n") == 6 and "sklearn.base" in imported
    slow = ["matplotlib", "lightgbm", "clevercsv"]
    assert not [name for name in imported if name.startswith(tuple(slow))]


def test_an_interval_that_cannot_be_given(tmp_path, classifier, regressor):
    assert "classifier" in predict(tmp_path, classifier, X, "--interval", "0.9", code=2).stderr
    refused = predict(tmp_path, regressor, X, "--interval", "90", code=2)
    assert "--interval" in refused.stderr and not refused.stdout


def test_chunks_leave_no_trace_and_drift_is_noted_once(tmp_path, monkeypatch, classifier):
    new = X.assign(area=X["area"] * 1000, key=np.arange(len(X)))
    whole = predict(tmp_path, classifier, new, "--keep", "key")
    monkeypatch.setattr("woodgrain.reading.formats.layout._LOOKED_AT_CELLS", 500)
    monkeypatch.setattr("woodgrain.reading.formats.delimited._BLOCK_CHARACTERS", 9000)
    monkeypatch.setattr("woodgrain.serving.predicting._ANSWERED_CELLS", 150)
    pieces = predict(tmp_path, classifier, new, "--keep", "key")
    assert pieces.stdout == whole.stdout and list(answers(pieces)["key"]) == list(new["key"])
    assert pieces.stderr.count("differ from those") == 1 and "'area'" in pieces.stderr


def test_a_killed_run_leaves_the_old_output(tmp_path, classifier):
    wg.save(classifier, tmp_path / "m.wg")
    (out := tmp_path / "out.csv").write_text("old")
    command = [sys.executable, "-m", "woodgrain", "predict", "-", "--model", "m.wg", "--out", out]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, bufsize=0) as run:
        run.stdin.write(X.to_csv(index=False).encode())
        rows = X.to_csv(index=False, header=False).encode()
        for _ in range(10_000_000 // len(rows)):  # the pipe waits while a block is answered
            run.stdin.write(rows)
        assert run.poll() is None
        run.kill()
    assert out.read_text() == "old"
    assert {path.name for path in tmp_path.iterdir()} == {"m.wg", "out.csv"}


def test_a_cluster_needs_parquet(tmp_path, classifier):
    refused = predict(tmp_path, classifier, X, "--scheduler", "unused", code=2)
    assert "needs a Parquet file" in " ".join(refused.stderr.split())


class Watcher(Listener):
    """Keeps the notes, and acts when the first rows have been written."""

    def __init__(self, act=lambda: None):
        self.notes, self.acts = [], [act]

    def say(self, message):
        self.notes.append(message)

    @contextmanager
    def task(self, label, total):
        yield lambda rows: self.acts and self.acts.pop()()


def test_a_cluster_that_loses_a_worker_writes_the_same(tmp_path, classifier):
    distributed = pytest.importorskip("distributed")
    new = X.assign(key=np.arange(len(X)), district=X["district"].astype(str))
    new.loc[[700, 1400], "district"] = "moon"
    for floor, rows in new.groupby("floor"):
        (folder := tmp_path / "flats" / f"floor={floor}").mkdir(parents=True)
        for part in range(4):
            rows[part::4].drop(columns="floor").to_parquet(folder / f"part.{part}.parquet")
    scorer = Scorer(classifier, str(tmp_path / "flats"), keep=["key"], reasons=1)
    here, there, workers, held = io.BytesIO(), io.BytesIO(), {}, []
    with listening(alone := Watcher()):
        write_csv(scorer.frames(), here)

    def kill_the_busier():
        busier = max(cluster.scheduler.workers.values(), key=lambda w: len(w.processing))
        held.append(len(busier.processing))
        workers[busier.name].kill()

    with ExitStack() as stack:
        loopback = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
        cluster = stack.enter_context(distributed.LocalCluster(n_workers=0, **loopback))
        for name in ("first", "second"):
            command = [sys.executable, "-m", "distributed.cli.dask_worker", "--name", name]
            command += [cluster.scheduler_address, "--host", "127.0.0.1", "--nthreads", "1"]
            command += ["--no-nanny", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            worker = subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            workers[name] = stack.enter_context(worker)
            stack.callback(worker.kill)
        with distributed.Client(cluster, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=300)
        with listening(watcher := Watcher(kill_the_busier)):
            write_csv(scorer.frames(cluster.scheduler_address), there)
    assert held[0] > 0 and there.getvalue() == here.getvalue()
    assert watcher.notes == alone.notes and sum("'moon'" in note for note in alone.notes) == 1
    found = pd.read_csv(io.BytesIO(there.getvalue()), index_col="key").sort_index()
    assert np.allclose(found.iloc[:, 1:3], classifier.predict_proba(new.drop(columns="key")))


def test_labelled_rows_for_a_model(tmp_path, classifier, regressor):
    labels = ["DEAR ", "", "free", *DEAR[3:]]
    X.assign(label=labels, rent=RENT.mask(RENT.index == 2)).to_csv(tmp_path / "t.csv", index=False)
    rows, y, *_ = read_for(classifier, str(tmp_path / "t.csv"))
    assert list(y) == ["DEAR", "free", *DEAR[3:]]
    assert np.array_equal(classifier.predict_proba(rows), classifier.predict_proba(X.drop(1)))
    assert list(read_for(regressor, str(tmp_path / "t.csv"), "rent")[1]) == list(RENT.drop(2))
    with pytest.raises(wg.InputError, match="line 2 has 'DEAR '"):
        read_for(regressor, str(tmp_path / "t.csv"), "label")
