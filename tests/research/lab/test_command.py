"""``woodgrain consistency``."""

import json

import pytest
from typer.testing import CliRunner

from woodgrain.cli.app import app
from woodgrain.research.lab.consistency import consistency

OWN = """
import woodgrain as wg
print("loading")
ramp = wg.Distribution(lambda n, r: r.random(n), posterior=lambda X: X[:, 0], bayes_error=0.25)
"""


def lab(*arguments):
    quick = ["--sizes", "50,400", "--repeats", "2", "--jobs", "1"]
    return CliRunner().invoke(app, ["consistency", *quick, *map(str, arguments)])


def test_json_is_the_python_result():
    done = lab("--method", "histogram", "--distribution", "rings", "--noise", 0.1, "--json")
    result = json.loads(done.stdout)
    assert (
        result == consistency("histogram", "rings", sizes=[50, 400], repeats=2, noise=0.1).to_dict()
    )
    assert (result["bayes_error"], result["sizes"]) == (pytest.approx(0.1), [50, 400])
    assert result["errors"][0] > result["errors"][1] > 0.1


def test_summary_and_page(tmp_path):
    page = tmp_path / "lab.html"
    done = lab("--method", "histogram,linear", "--method", "histogram:bins=2", "--html", page)
    for words in ("Bayes error is 15.9%", "cell diameter", "linear", "histogram:bins=2"):
        assert words in done.stdout
        assert words in page.read_text()


@pytest.mark.parametrize("suffix", ["", ":ramp"])
def test_a_distribution_from_the_users_file(tmp_path, suffix):
    (tmp_path / "own.py").write_text(OWN)
    done = lab("--method", "histogram", "--distribution", f"{tmp_path}/own.py{suffix}", "--json")
    result = json.loads(done.stdout)
    assert (result["distribution"], result["bayes_error"]) == ("ramp", 0.25)


@pytest.mark.parametrize(
    ("source", "suffix", "message"),
    [
        (None, "", "no such file"),
        ("1 / 0", "", "ZeroDivisionError"),
        ("x = 1", "", "defines no"),
        (OWN, ":rump", "Did you mean 'ramp'"),
        (OWN + "twin = ramp", "", "Name one of ramp, twin"),
    ],
)
def test_a_faulty_file_is_one_message(tmp_path, source, suffix, message):
    if source:
        (tmp_path / "own.py").write_text(source)
    done = lab("--method", "histogram", "--distribution", f"{tmp_path}/own.py{suffix}")
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_the_page_never_replaces_the_users_file(tmp_path):
    own = tmp_path / "own.py"
    own.write_text(OWN)
    assert lab("--method", "histogram", "--distribution", own, "--html", own).exit_code == 2
    assert own.read_text() == OWN


def test_sizes_must_be_whole_numbers():
    done = lab("--method", "histogram", "--sizes", "100,lots")
    assert done.exit_code == 2
    assert "'lots'" in done.stderr


def test_the_noise_is_named_as_it_was_given():
    assert "with 2.5% label noise" in lab("--method", "histogram", "--noise", 0.025).stdout
