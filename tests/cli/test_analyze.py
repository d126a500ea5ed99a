"""The commands that report on a table: analyze, advise, measure and compare."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import woodgrain as wg
from woodgrain.cli.app import app


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture
def visits(tmp_path):
    random = np.random.default_rng(0)
    kind = np.arange(60) % 3
    frame = pd.DataFrame(
        {
            "kind": np.array(["[bold]a", "b\x1b[2J", "c"])[kind],
            "size": random.normal(kind).round(3),
            "mass": random.normal(kind).round(3),
            "site": np.arange(60) // 6,
        }
    )
    frame.to_csv(tmp_path / "my visits.csv", index=False)
    return tmp_path / "my visits.csv"


@pytest.mark.parametrize("command", ["analyze", "advise", "measure", "compare"])
def test_json_is_what_python_gives_and_stands_alone(command, visits):
    flags = ["--target", "kind", "--seed", 3, "--scale", "none", "--max-rows", 45, "--json"]
    result = run(command, visits, *flags)
    table = wg.read_table(visits, target="kind")
    X = table.X.set_axis(table.X.index + 1)  # a command counts rows from 1
    expected = getattr(wg, command)(X, table.y, random_state=3, scale="none", max_rows=45)
    notes = [*table.notes, *expected.notes]
    assert json.loads(result.stdout) == expected.to_dict() | {"notes": notes}
    assert result.stderr.count("45 of the 60 rows") == 1


@pytest.mark.parametrize("command", ["analyze", "measure", "compare"])
def test_a_summary_is_short_and_shows_names_as_text(command, visits):
    result = run(command, visits, "--target", "kind")
    assert result.exit_code == 0
    assert "[bold]a" in result.stdout
    assert "\x1b" not in result.stdout
    assert len(result.stdout.splitlines()) <= 45


def test_analyze_writes_the_page_and_names_a_command_that_reads_the_same_columns(visits, tmp_path):
    page = tmp_path / "out.html"
    result = run("analyze", visits, "--target", "kind", "--group", "site", "--html", page)
    assert "my visits.csv" in page.read_text(encoding="utf-8")
    command = shlex.split(result.stdout.partition("Next: ")[2])
    assert command[:7] == ["woodgrain", "fit", str(visits), "--target", "kind", "--group", "site"]


@pytest.mark.parametrize(
    "flags",
    [
        "--target sold --scoring average_precision --positive no --time day",
        "--target price --task regression --scoring mae --group day",
    ],
)
def test_the_command_that_analyze_names_keeps_the_flags_and_runs(flags, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    size, noise = np.random.default_rng(0).normal(size=(2, 120))
    columns = {"size": size, "price": (9 * (size + noise)).round(), "day": np.arange(120) // 4}
    pd.DataFrame(columns | {"sold": np.where(size > noise, "yes", "no")}).to_csv(
        "t.csv", index=False
    )
    result = run("analyze", "t.csv", *flags.split())
    assert len(result.stdout.splitlines()) <= 45
    command = result.stdout.partition("Next: ")[2]
    assert command.startswith(f"woodgrain fit t.csv {flags} --method ")
    assert run(*shlex.split(command)[1:]).exit_code == 0


def test_the_command_that_advise_names_runs(visits, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run("advise", visits, "--target", "kind", "--group", "site")
    assert "\x1b" not in result.stdout
    assert run(*shlex.split(result.stdout.partition("Next: ")[2])[1:]).exit_code == 0
    model = wg.load("model.wg")
    assert model.feature_names_in_.tolist() == ["size", "mass"]
    assert model.evaluation_.expected.held_out == "On held-out groups"


def test_compare_takes_methods_and_groups(visits):
    flags = ["--target", "kind", "--methods", "tree", "--group", "site", "--json"]
    frame = pd.read_csv(visits)
    expected = wg.compare(frame[["size", "mass"]], frame.kind, methods=["tree"], groups=frame.site)
    assert json.loads(run("compare", visits, *flags).stdout)["errors"] == expected.errors


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["analyze", "absent.csv"], "absent.csv"),
        (["analyze", "demo:iris", "--scale", "log"], "Unknown scale"),
        (["analyze", "demo:iris", "--max-rows", 3], "too small"),
        (["analyze", "demo:iris", "--seed", -1], "seed"),
        (["measure", "demo:iris", "--measures", "fischer"], "Did you mean 'fisher'"),
        (["compare", "demo:iris", "--methods", "tree,forest"], "Unknown method 'forest'"),
        (["compare", "demo:iris", "--group", "site"], "site"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_file(arguments, message, tmp_path):
    page = ["--html", tmp_path / "out.html"] if arguments[0] == "analyze" else []
    result = run(*arguments, *page)
    assert (result.exit_code, result.stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert result.stderr.count("error: ") == 1
    assert message in result.stderr


def test_the_page_never_replaces_the_table(visits):
    before = visits.read_bytes()
    assert run("analyze", visits, "--html", visits).exit_code == 2
    assert visits.read_bytes() == before
