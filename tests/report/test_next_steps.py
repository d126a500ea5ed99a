"""The commands and code that an analysis ends with."""

from dataclasses import replace

import numpy as np
import pytest

import woodgrain as wg
from woodgrain.diagnosis.findings import Finding
from woodgrain.diagnosis.results import TableOrigin
from woodgrain.report.analysis.next_steps import analyze_command, fit_code, fit_command


@pytest.fixture
def from_a_file(analysis_of):
    return replace(analysis_of("two classes"), _origin=TableOrigin("t", ("my table.csv",)))


def test_only_warnings_that_a_flag_can_heed_change_the_command(from_a_file):
    found = [
        Finding("leak", "warning", ("paid on", "fee"), "", ""),
        Finding("duplicates", "warning", ("number",), "", ""),
        Finding("group", "warning", ("patient",), "", ""),
        Finding("group", "warning", ("site",), "", ""),
        Finding("time", "warning", (), "", ""),
        Finding("leak", "note", ("age",), "", ""),
    ]
    assert analyze_command(replace(from_a_file, findings=found)) == (
        "woodgrain analyze 'my table.csv' --drop 'paid on' --drop fee --group patient"
    )
    assert analyze_command(replace(from_a_file, findings=found[4:])) is None


@pytest.mark.parametrize("best", ["auto", "logistic"])
def test_the_code_runs_and_fits_as_the_analysis_did(from_a_file, best):
    verdict = replace(from_a_file.verdict, best=best, scoring="balanced_error")
    origin = replace(from_a_file._origin, keywords=("groups=groups",))
    analysis, rows = replace(from_a_file, verdict=verdict, _origin=origin), np.arange(60)
    names = {"woodgrain": wg, "X": rows[:, None] % 7, "y": rows % 2, "groups": rows // 6}
    exec(fit_code(analysis), names)
    expected = names["model"].evaluation_.expected
    assert (expected.scoring, expected.held_out) == ("balanced_error", "On held-out groups")
    assert f"--scoring balanced_error --method {best}" in fit_command(analysis)
