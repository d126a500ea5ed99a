"""Describe the public interface as plain data, in the form of surface.json."""

import dataclasses
import inspect
import json

import pandas as pd
import typer

import woodgrain as wg
from tests.release.support import HERE, TABLE, leaves, run
from woodgrain.cli.app import app

JSON_COMMANDS = {
    "measure": [TABLE, "--shuffled", "--spread", "--curve", "--bayes", "--repeats", 2],
    "compare": [TABLE, "--methods", "tree,logistic"],
    "advise": [TABLE],
    "analyze": [TABLE],
    "study": [HERE / "study" / "tables", "--out", "out", "--methods", "tree,logistic"],
    "consistency": ["--method", "histogram", "--sizes", "40,80", "--test-rows", 200],
}


def arguments(function):
    """Each argument's position (None if it is given by name only) and default."""
    return {
        "**" if one.kind == one.VAR_KEYWORD else name: [
            place if one.kind == one.POSITIONAL_OR_KEYWORD else None,
            "required" if one.default is one.empty else repr(one.default),
        ]
        for place, (name, one) in enumerate(inspect.signature(function).parameters.items())
    }


def members(value):
    """Public attributes, and the arguments of woodgrain's own public methods."""
    found = {}
    for name in dir(value):
        if not name.startswith(("_", "set_")) and hasattr(value, name):
            member = getattr(value, name)
            ours = inspect.ismethod(member) and member.__module__.startswith("woodgrain")
            found[name] = arguments(member) if ours else None
    return found


def attributes(value, path=""):
    """The paths of a result's attributes, down through its parts to the columns of its frames."""
    if isinstance(value, pd.DataFrame):
        return {f"{path}[{column}]": None for column in value.columns}
    if isinstance(value, list | tuple) and not hasattr(value, "_fields"):
        return {key: item for one in value for key, item in attributes(one, f"{path}[]").items()}
    if not (dataclasses.is_dataclass(value) or hasattr(value, "_fields")):
        return {}
    found = {}
    for name, signature in members(value).items():
        found |= {f"{path}.{name}": signature, **attributes(getattr(value, name), f"{path}.{name}")}
    return found


def json_keys(text):
    paths = {
        ".".join(key for key in path[:length] if isinstance(key, str))
        for path, _ in leaves(json.loads(text))
        for length in range(1, len(path) + 1)
        if "undefined" not in path[: length - 1]  # what is undefined depends on the figures
    }
    return sorted(paths)


def printed_keys(command):
    return json_keys(run(command, *JSON_COMMANDS[command], "--json"))


def commands():
    """Each command's flags, and its arguments by position, with their defaults."""
    program = typer.main.get_command(app)
    return {
        name: {
            flag if flag.startswith("-") else f"argument {place}": (
                "required" if one.required else repr(one.default)
            )
            for place, one in enumerate(
                sorted(command.params, key=lambda one: one.opts[0].startswith("-"))
            )
            for flag in (*one.opts, *one.secondary_opts)
        }
        for name, command in {"": program, **program.commands}.items()
    }


def callables():
    """The functions and classes that users call. Results are made by woodgrain alone."""
    made = {"Advice", "Analysis", "Comparison", "Consistency", "InputError", "Profile", "Study"}
    made |= {"Drift", "DriftWarning", "Evaluation"}
    names = set(wg.__all__) - made - {"__version__"}
    return {name: arguments(getattr(wg, name)) for name in sorted(names)}
