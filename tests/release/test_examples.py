"""The examples of the release's manual run as they stood."""

import pytest

from tests.examples import ROOT, run_steps, steps
from tests.release.support import HERE

YOURS = {"FOLDER", "visits.csv", "claims.csv", "reviews.csv"}  # the reader's own files


def runs(step):
    return isinstance(step, str) or (step[:1] == ["woodgrain"] and not YOURS & set(step))


@pytest.mark.parametrize("page", sorted(HERE.glob("examples/*.txt")), ids=lambda page: page.stem)
@pytest.mark.filterwarnings("ignore::woodgrain.DriftWarning")
def test_the_examples_run(page, tmp_path, monkeypatch):
    released = list(filter(runs, steps(page)))
    today = ROOT / ("README.md" if page.stem == "README" else f"docs/{page.stem}.md")
    if today.exists() and all(step in steps(today) for step in released):
        pytest.skip("today's page has the same examples, and tests/test_docs.py runs them")
    run_steps(released, tmp_path, monkeypatch)
