"""Everything that the release offered is still there. Additions pass, and removals fail."""

import re

import pytest

import woodgrain as wg
from tests.release import surface
from tests.release.support import SURFACE, fitted, result

# The breaks that CHANGELOG.md announces. Each pattern covers a field and all that lies inside it.
GONE = {
    "analyze": r"advice|cross_validation|trial|standings|giveaways|.*comparison\.spreads"
    r"|verdict\.(method|error|confirmed|doubling_gain)",
    "compare": r"spreads",
    "advise": r"errors\.[\w-]+",
}
CHANGED_COMMANDS = [" fit --method: 'oblique-forest' is now None", " atlas", " wide-atlas"]


def unannounced(name, paths):
    gone = re.compile(rf" ?\.?({GONE.get(name, '(?!)')})($|[.\[])")
    return sorted(path for path in paths if not gone.match(path))


def lost(released, now, path=""):
    """What `now` lacks or has changed. An argument that was required may gain a default."""
    if isinstance(released, dict):
        return [
            fault
            for key, item in released.items()
            for fault in (
                lost(item, now[key], f"{path} {key}") if key in (now or ()) else [f"{path} {key}"]
            )
        ]
    if isinstance(released, list):
        return lost(dict(enumerate(released)), dict(enumerate(now)), path)
    return [] if released in (None, "required", now) else [f"{path}: {released} is now {now}"]


def test_a_removal_or_a_change_is_noticed_and_an_addition_is_not():
    released = {"f": {"x": [0, "required"], "k": [None, "5"]}}
    assert not lost(released, {"f": {"x": [0, "None"], "k": [1, "5"], "new": [2, "0"]}, "g": {}})
    assert len(lost(released, {"f": {"x": [1, "required"], "k": [None, "6"]}})) == 2
    assert lost(released, {"f": {"x": [0, "required"]}}) == [" f k"]


def keys_of_absent_rows(name):
    """This table has no suspect rows, so only the frame shows the keys that each would have."""
    return [f"hard_rows.{key}" for key in result(name).hard_rows] if name == "analyze" else []


def test_names():
    assert not set(SURFACE["names"]) - set(wg.__all__)
    assert all(hasattr(wg, name) for name in SURFACE["names"])
    assert issubclass(wg.InputError, ValueError)


def test_arguments_keep_their_places_and_defaults():
    assert not lost(SURFACE["callables"], surface.callables())


def test_commands_keep_their_flags_and_defaults():
    assert lost(SURFACE["commands"], surface.commands()) == CHANGED_COMMANDS


@pytest.mark.parametrize("method", SURFACE["methods"])
def test_methods_keep_their_parameters_and_fitted_attributes(method):
    released = SURFACE["methods"][method]
    params = {name: repr(value) for name, value in wg.make_classifier(method).get_params().items()}
    assert not lost(released["params"], params)
    assert not lost(released["members"], surface.members(fitted(method)))


@pytest.mark.parametrize("name", SURFACE["attributes"])
def test_results_keep_their_attributes(name):
    assert not unannounced(
        name, lost(SURFACE["attributes"][name], surface.attributes(result(name)))
    )


@pytest.mark.parametrize("name", SURFACE["json"])
def test_results_keep_their_json_keys(name):
    found = {*surface.json_keys(result(name).to_json()), *keys_of_absent_rows(name)}
    assert not unannounced(name, set(SURFACE["json"][name]) - found)


@pytest.mark.parametrize("command", SURFACE["printed_json"])
def test_commands_keep_their_json_keys(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = {*surface.printed_keys(command), *keys_of_absent_rows(command)}
    assert not unannounced(command, set(SURFACE["printed_json"][command]) - found)
