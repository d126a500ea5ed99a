import importlib
import json
import os
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path
from types import CodeType

import numpy as np
import pytest
from sklearn.base import BaseEstimator
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from woodgrain import AutoForestClassifier, make_classifier
from woodgrain.research.study import keys
from woodgrain.research.study.keys import digest
from woodgrain.research.study.steps import CompareStep, settings_of

SCRIPT = """
from sklearn.base import BaseEstimator

LIMIT = 3

def helper(x):
    return x + 1

class Mine(BaseEstimator):
    depth = 2

    def fit(self, X, y):
        super().__init__()
        return [helper(v) for v in X if v < LIMIT and y in {"a", "b", "c"}]
"""


def defined(script):
    """As in a notebook, where a class has no file."""
    exec(script, scope := {"__name__": "notebook"})
    return scope["Mine"]()


def test_every_difference_between_classifiers_changes_the_key():
    def scaled(factor):
        return make_pipeline(FunctionTransformer(lambda X: X * factor), KNeighborsClassifier())

    def models():
        return [
            RandomForestClassifier(),
            ExtraTreesClassifier(),
            RandomForestClassifier(max_features=1),
            RandomForestClassifier(max_features=1.0),
            RandomForestClassifier(class_weight={1: 2}),
            RandomForestClassifier(class_weight={"1": 2}),
            RandomForestClassifier(random_state=np.random.RandomState(0)),
            RandomForestClassifier(random_state=np.random.RandomState(1)),
            # These two print alike.
            KNeighborsClassifier(metric_params={"w": np.ones(5000)}),
            KNeighborsClassifier(metric_params={"w": np.insert(np.ones(4999), 2500, 2)}),
            KNeighborsClassifier(weights=lambda d: d + 1),
            KNeighborsClassifier(weights=lambda d: d + 2),
            KNeighborsClassifier(weights=partial(np.add, 1)),
            KNeighborsClassifier(weights=partial(np.subtract, 1)),
            scaled(2),
            scaled(3),
        ]

    found = list(map(digest, models()))
    assert len(set(found)) == len(found)
    assert list(map(digest, models())) == found


def test_an_edit_to_a_classifiers_code_changes_the_key_but_a_comment_does_not():
    key = digest(defined(SCRIPT))
    assert digest(defined("# a remark\n" + SCRIPT)) == key
    for old, new in [("v <", "v >"), ("= 3", "= 4"), ("x + 1", "x + 2"), ("= 2", "= 5")]:
        assert digest(defined(SCRIPT.replace(old, new))) != key, new


def test_a_key_is_the_same_in_another_process():
    code = (
        f"from woodgrain.research.study.keys import digest\nexec({SCRIPT!r}, s := "
        "{'__name__': 'notebook'})\nprint(digest(s['Mine']()))"
    )
    env = os.environ | {"PYTHONHASHSEED": "7"}
    other = subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)
    assert other.stdout.strip() == digest(defined(SCRIPT)), other.stderr


def test_what_cannot_be_described_is_never_taken_for_the_same():
    model = BaseEstimator()
    model.lock = threading.Lock()
    assert digest(model) != digest(model)


@pytest.mark.parametrize(
    ("above", "inside"),
    [
        ("import own.helper as helper", "return helper.k()"),
        ("import own.helper", "return own.helper.k()"),
        ("import own.helper as helper", "return helper.deeper.K"),
        ("import own.deeper as deeper", "return getattr(deeper, 'K')"),
        ("", "from own import helper; return helper.k()"),
        ("", "from own.helper import k; return k()"),
    ],
)
def test_an_edit_to_a_helper_module_changes_the_key(above, inside, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (own := tmp_path / "own").mkdir()
    (own / "__init__.py").touch()
    (own / "helper.py").write_text("from own import deeper\ndef k(): return deeper.K")

    def key(k):
        (own / "deeper.py").write_text(f"K = {k}")
        try:
            return digest(defined(f"{above}\nclass Mine:\n def fit(self): {inside}").fit.__func__)
        finally:
            for name in ("own", "own.helper", "own.deeper"):
                sys.modules.pop(name, None)

    assert key(1) == key(1) != key(9)


@pytest.fixture
def imported(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def load(text, folder="own"):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "my_models.py").write_text(text)
        monkeypatch.syspath_prepend(tmp_path / folder)
        monkeypatch.delitem(sys.modules, "my_models", raising=False)
        return importlib.import_module("my_models")

    yield load
    sys.modules.pop("my_models", None)


def test_code_in_a_file_is_known_by_its_text_and_not_its_bytecode(imported, monkeypatch):
    seen, describe = [], keys._Description.of
    monkeypatch.setattr(
        keys._Description, "of", lambda s, v, within: seen.append(v) or describe(s, v, within)
    )
    key = digest(imported(SCRIPT).Mine())
    compiled = [value.co_code.hex() for value in seen if isinstance(value, CodeType)]
    assert len(compiled) == 2 and not any(code in map(str, seen) for code in compiled)
    assert digest(imported("# a remark\n" + SCRIPT.replace("x + 1", "(x+1)")).Mine()) == key
    assert digest(imported(SCRIPT.replace("x + 1", "x - 1")).Mine()) != key


def test_code_edited_since_it_was_imported_does_not_pass_for_the_new_text(imported):
    running = imported(SCRIPT).Mine()
    edited = imported(SCRIPT.replace("x + 1", "x + 22")).Mine()
    assert digest(running) != digest(edited)


@pytest.mark.parametrize("folder", ["dist-packages", "site-packages"])
def test_an_installed_package_is_known_by_its_version(imported, folder):
    def key(text, version):
        return digest(imported(f"__version__ = {version!r}\n{text}", folder).Mine())

    assert key(SCRIPT, "1") == key(SCRIPT.replace("x + 1", "x"), "1") != key(SCRIPT, "2")


def test_functions_that_all_call_each_other_are_described_in_good_time(imported):
    calls = " + ".join(f"f{i}()" for i in range(25))
    module = imported("".join(f"def f{i}(): return {calls}\n" for i in range(25)))
    assert digest(module.f0) == digest(module.f0) != digest(module.f0, bytecode=True)


def key(method):
    return digest(settings_of(CompareStep(method, "range", True, 0)))


def test_a_key_follows_a_methods_revision(monkeypatch):
    changed = ["auto", "auto:n_estimators=5", AutoForestClassifier()]
    same = ["tree", "cart:max_features=auto", make_classifier("bagging"), ExtraTreesClassifier()]
    before = list(map(key, changed + same))
    monkeypatch.setattr(AutoForestClassifier, "_revision", 99)
    kept = [key(method) == old for method, old in zip(changed + same, before, strict=True)]
    assert kept == [False] * len(changed) + [True] * len(same)


def test_an_upgrade_changes_only_the_keys_of_code_that_wraps_ours(monkeypatch):
    tree = make_classifier("tree")
    calling = defined("import woodgrain as wg\nclass Mine:\n def fit(self): wg.measure")
    changed = [make_pipeline(tree), make_classifier("bagging", estimator=tree), calling]
    same = ["tree", "auto", tree, ExtraTreesClassifier(), defined(SCRIPT)]
    before = list(map(key, changed + same))
    monkeypatch.setattr("woodgrain._base.version.__version__", "99.0")
    kept = [key(method) == old for method, old in zip(changed + same, before, strict=True)]
    assert kept == [False] * len(changed) + [True] * len(same)


def test_a_later_parameter_counts_once_it_is_set():
    assert key(make_classifier("oblique-forest", scoring="f1")) != key(
        make_classifier("oblique-forest")
    )


def test_each_released_classifier_keeps_its_key_unless_its_results_changed():
    """A class that moves or gains a parameter needs an entry in `steps.py`."""
    released = json.loads((Path(__file__).parent / "format_1" / "method_keys.json").read_text())
    for name, old in released.items():
        _, step, *revision = settings_of(CompareStep(make_classifier(name), "range", True, 0))
        assert bool(revision) == (name in ("auto", "cart"))
        assert revision or digest(step.values["method"])[:16] == old, name
