"""The examples of a page of the manual, as steps that can be run."""

import re
import runpy
import shlex
import sys
from pathlib import Path

from typer.testing import CliRunner

import woodgrain as wg
from woodgrain.cli.app import app

ROOT = Path(__file__).parents[1]


def blocks(page):
    """Each fenced block's language and text."""
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def steps(page):
    """Each Python block as a string, and each line of a shell block as a list of words."""
    found = []
    for language, code in blocks(page):
        if language == "python":
            found.append(code)
        elif language == "sh":
            found += [shlex.split(line, comments=True) for line in code.splitlines()]
    return found


def run_steps(chosen, folder, monkeypatch):
    """Run them in turn, as a reader would, in `folder`. Returns what the commands printed."""
    monkeypatch.chdir(folder)
    monkeypatch.setitem(sys.modules, "example", sys.modules[__name__])
    names, printed = {}, ""
    for number, step in enumerate(chosen):
        if isinstance(step, str):
            (script := folder / f"example_{number}.py").write_text(step, "utf-8")
            names = runpy.run_path(str(script), names, "example")
            continue
        assert step[0] == "woodgrain", step
        if "FOLDER" in step:
            _write_tables(folder / "FOLDER")
        done = CliRunner().invoke(app, step[1:], catch_exceptions=False)
        assert done.exit_code == 0, (step, done.output)
        printed += done.stdout
    return printed


def _write_tables(folder):
    """A small stand-in for the reader's own folder of tables."""
    folder.mkdir(exist_ok=True)
    table = wg.read_table("demo:iris")
    table.X.join(table.y).to_csv(folder / "iris.csv", index=False)
