"""Model files of versions 2 and 3 still open, and give the answers of the models that were saved.

The files hold small models of a synthetic table, with the stored forms that each version added
among them. They stand for users' files, so never write them again: a new format gets a new folder.
"""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import woodgrain as wg
from woodgrain.store.archive import read_header

FOLDERS = {version: Path(__file__).parent / f"version_{version}" for version in (2, 3)}
# For each model, what each of its methods returned for rows.csv.
ANSWERS = {v: json.loads((f / "answers.json").read_text("utf-8")) for v, f in FOLDERS.items()}


@pytest.mark.filterwarnings("ignore::woodgrain.DriftWarning")
@pytest.mark.parametrize(("version", "name"), [(v, name) for v in ANSWERS for name in ANSWERS[v]])
def test_a_file_gives_its_answers_and_can_be_saved_again(version, name, tmp_path):
    folder = FOLDERS[version]
    with zipfile.ZipFile(folder / f"{name}.wg") as archive:
        assert read_header(archive)["format_version"] == version
    loaded = wg.load(folder / f"{name}.wg")
    wg.save(loaded, tmp_path / "again.wg")
    rows = pd.read_csv(folder / "rows.csv", parse_dates=["day"])[loaded.feature_names_in_]
    for model in (loaded, wg.load(tmp_path / "again.wg")):
        for method, expected in ANSWERS[version][name].items():
            assert getattr(model, method)(rows) == pytest.approx(np.array(expected), abs=1e-8)


def test_a_file_from_the_command_keeps_its_expected_scores():
    rows = pd.read_csv(FOLDERS[2] / "rows.csv", parse_dates=["day"])
    found = wg.evaluate(wg.load(FOLDERS[2] / "threshold.wg"), rows, ["yes", "no"] * 4)
    assert (found.positive, found.expected.held_out) == ("yes", "Out of bag")
    assert found.expected.scores["roc_auc"] == pytest.approx(0.76221198)
