"""Seeded results change only on purpose.

To write one again, run its test with WOODGRAIN_REWRITE_SNAPSHOTS=1, and give the reason in the
commit. If a method's answers moved, raise its `_revision` too, or stored studies would keep the old
ones. A result may gain keys. Its sentences are left out, so that they can be reworded.
"""

import json
import os

import pytest

from tests.release.support import HERE, RESULTS, SURFACE, fitted, leaves, result, table


def check(name, document, within=1e-3):
    found = {".".join(map(str, path)): value for path, value in leaves(document)}
    path = HERE / "snapshots" / f"{name}.json"
    if os.environ.get("WOODGRAIN_REWRITE_SNAPSHOTS"):
        kept = {
            key: float(f"{value:.7g}") if isinstance(value, float) else value
            for key, value in found.items()
            if isinstance(value, int | float) or (isinstance(value, str) and " " not in value)
        }
        path.write_text(json.dumps(kept, indent=0) + "\n", "utf-8")
    # Loose enough for the solvers, whose last steps depend on the processor's arithmetic.
    expected = {
        key: pytest.approx(value, rel=1e-3, abs=within) if isinstance(value, float) else value
        for key, value in json.loads(path.read_text("utf-8")).items()
    }
    assert {key: found.get(key) for key in expected} == expected


@pytest.mark.parametrize("method", [name for name in SURFACE["methods"] if "boosted" not in name])
def test_predictions(method):
    model, new = fitted(method), table()[0][75:]
    found = {"label": model.predict(new).tolist(), "proba": model.predict_proba(new).tolist()}
    # A net's loss is not convex, so its solver magnifies the rounding of wider vector units.
    check(f"method-{method}", found, 0.02 if method == "neural-net" else 1e-3)


@pytest.mark.parametrize(
    "name", [name for name in RESULTS if name not in ("read_table", "evaluate", "drift")]
)
def test_results(name):
    found = result(name)
    check(name, json.loads((found[:20] if name == "hardness" else found).to_json()))
