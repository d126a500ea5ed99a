"""The manual's examples run, and its links, flags and benchmarks exist."""

import csv
import re
from pathlib import Path

import pytest
from typer.main import get_command

import woodgrain as wg
from tests.examples import ROOT, blocks, run_steps, steps
from woodgrain.cli.app import app

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EVIDENCE = ROOT / "docs/evidence.md"
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)

INSTALL = ["pip", "install", "."]  # `make test-wheel` does this


def code_spans(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)
    return re.findall(r"`([^`]+)`", prose)


@every_page
def test_every_example_runs_and_prints_what_the_page_shows(page, tmp_path, monkeypatch):
    printed = run_steps([step for step in steps(page) if step != INSTALL], tmp_path, monkeypatch)
    for language, shown in blocks(page):
        assert language in ("python", "sh", "text")
        if language == "text":
            words = [" ".join(text.replace("─", "").split()) for text in (shown, printed)]
            assert words[0] in words[1]


def test_the_flags_in_the_prose_exist():
    options = [
        option for command in get_command(app).commands.values() for option in command.params
    ]
    known = {flag for option in options for flag in (*option.opts, *option.secondary_opts)}
    for page in {*PAGES, ROOT / "CHANGELOG.md"} - {EVIDENCE}:
        for span in code_spans(page):
            if not span.startswith("python "):
                assert set(re.findall(r"--[a-z-]+", span)) <= {*known, "--help"}, (page.name, span)


def test_the_benchmarks_and_scripts_exist_with_their_flags():
    spans = [span.split() for page in PAGES for span in code_spans(page)]
    commands = [words[1:] for words in spans if words[0] == "python"]
    tabled = re.findall(r"\| `(\w+[^`]*)` \|$", EVIDENCE.read_text("utf-8"), re.M)
    commands += [f"-m benchmarks.{span}".split() for span in tabled if "python" not in span]
    assert len(commands) > 20
    for words in commands:
        if words != ["-m", "benchmarks."]:
            path = words[1].replace(".", "/") + ".py" if words[0] == "-m" else words[0]
            source = (ROOT / path).read_text("utf-8")
            for name in re.findall(r"^from benchmarks\.(\w+)", source, re.M):  # a shared parser
                source += (ROOT / f"benchmarks/{name}.py").read_text("utf-8")
            assert all(f'"{word}"' in source for word in words if word.startswith("--")), words


def test_the_evidence_credits_every_table():
    page = EVIDENCE.read_text("utf-8").partition("## The tables")[2]
    with (ROOT / "benchmarks/sources.csv").open(encoding="utf-8") as sources:
        names = {row["name"] for row in csv.DictReader(sources) if row["folder"] != "wide"}
    assert names and names <= set(re.findall(r"\w+", page))


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_a_file_and_a_heading(page):
    for target, heading in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8").lower(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]


def test_the_reference_has_every_public_name_and_the_readme_every_page():
    reference, readme = (path.read_text("utf-8") for path in (ROOT / "docs/reference.md", PAGES[0]))
    typed = re.findall(r"(\w+) as \1\b", Path(wg.__file__).read_text("utf-8"))
    assert sorted(typed) == wg.__all__  # as a type checker sees them
    for name in set(wg.__all__) - {"__version__"}:
        assert f"`{getattr(wg, name).__name__}`" in reference
    for page in PAGES[1:]:
        assert f"docs/{page.name}" in readme
