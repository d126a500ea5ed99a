"""The examples of the release's manual run as they stood."""

import re
import runpy
import shlex
import sys

import pytest

from tests.release.support import HERE, run

ROOT = HERE.parents[1]
YOURS = {"FOLDER", "visits.csv", "claims.csv", "reviews.csv"}  # the reader's own files


def blocks(path):
    return re.findall(r"^```(python|sh)\n(.*?)^```", path.read_text("utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", sorted(HERE.glob("examples/*.txt")), ids=lambda page: page.stem)
def test_the_examples_run(page, tmp_path, monkeypatch):
    today = ROOT / ("README.md" if page.stem == "README" else f"docs/{page.stem}.md")
    if today.exists() and all(block in blocks(today) for block in blocks(page)):
        pytest.skip("today's page has the same examples, and tests/test_docs.py runs them")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "example", sys.modules[__name__])
    names = {}
    for number, (language, code) in enumerate(blocks(page)):
        if language == "python":
            (script := tmp_path / f"example_{number}.py").write_text(code, "utf-8")
            names = runpy.run_path(str(script), names, "example")
        else:
            for words in (shlex.split(line, comments=True) for line in code.splitlines()):
                if words[:1] == ["woodgrain"] and not YOURS & set(words):
                    run(*words[1:])
