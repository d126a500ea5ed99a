"""What a user's class or function is made of, so that an edit to it changes a study's keys."""

import ast
import dis
import hashlib
import inspect
import linecache
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from woodgrain._base import version as release


def trusted_version(module: str) -> str | None:
    """None for code that may be edited, and "" for code whose version the key need not hold.

    A researcher edits a classifier far more often than they renumber it, so only the version of
    an installed package is trusted.
    """
    package = module.partition(".")[0]
    if package == "woodgrain":
        return release.__version__
    if package in sys.stdlib_module_names:
        return ""
    home = sys.modules.get(package)
    version, path = getattr(home, "__version__", None), str(getattr(home, "__file__", ""))
    installed = "site-packages" in path or "dist-packages" in path
    return str(version) if installed and version is not None else None


def contents(thing: type | FunctionType) -> list[Any]:
    """A function's code and all that it uses, or a class's bases, methods and settings."""
    if isinstance(thing, FunctionType):
        return [thing.__code__, thing.__defaults__, thing.__kwdefaults__, _used(thing)]
    members = {name: _unbound(member) for name, member in vars(thing).items()}
    own = {
        name: member
        for name, member in members.items()
        if (isinstance(member, FunctionType) and not name.startswith("__annotate"))
        or (_is_setting(member) and not name.startswith(("__", "_abc_")))
    }
    return [thing.__bases__, own]


def source_of(code: CodeType) -> str | None:
    """A function's text without comments or layout, which every version of Python reads alike.

    None if it has no file, or if the file has been edited and is no longer what will run.
    """
    linecache.checkcache(code.co_filename)
    compiled, functions = _parsed("".join(linecache.getlines(code.co_filename)))
    there = functions.get(code.co_firstlineno, [])
    # Of two lambdas on a line, the text cannot say which this is.
    return ast.unparse(there[0]) if len(there) == 1 and code in compiled else None


@lru_cache(maxsize=64)
def _parsed(text: str) -> tuple[list[CodeType], dict[int, list[ast.AST]]]:
    """A file's compiled code, and its functions by their first line."""
    try:
        tree = ast.parse(text)
        compiled = _nested(compile(tree, "", "exec", dont_inherit=True))
    except SyntaxError:
        return [], {}
    functions: dict[int, list[ast.AST]] = {}
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.Lambda):
            first = [*getattr(node, "decorator_list", ()), node][0]
            functions.setdefault(first.lineno, []).append(node)
    return compiled, functions


def _nested(code: CodeType) -> list[CodeType]:
    parts = [part for part in code.co_consts if isinstance(part, CodeType)]
    return [code, *(inner for part in parts for inner in _nested(part))]


def _unbound(member: Any) -> Any:
    """The function behind a property, a static method or a class method."""
    return member.fget if isinstance(member, property) else getattr(member, "__func__", member)


def _used(function: FunctionType) -> dict[str, Any]:
    """The settings, functions, classes and modules that a function takes from around it."""
    codes = _nested(function.__code__)
    names = {name for code in codes for name in code.co_names}
    used = {name: function.__globals__[name] for name in names & function.__globals__.keys()}
    with suppress(ValueError):  # a cell that is not yet filled
        used |= inspect.getclosurevars(function).nonlocals
    for code in codes:
        used |= _imported(code, function.__globals__)
    return _settings(used, names, ())


def _imported(code: CodeType, scope: dict[str, Any]) -> dict[str, ModuleType]:
    """The modules of the import statements inside a function."""
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    found = {}
    for level, wanted, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            with suppress(ImportError):  # if it matters, the fit will report it
                module = __import__(step.argval, scope, None, wanted.argval, level.argval)
                found[f"import {module.__name__}"] = module
    return found


def _settings(
    used: Mapping[str, Any], names: set[str], within: tuple[ModuleType, ...]
) -> dict[str, Any]:
    """What can be described of `used`, for a function whose code mentions `names`."""
    found = {}
    for name, value in sorted(used.items()):
        if not isinstance(value, ModuleType):
            # Numba keeps a compiled function's source as `py_func`.
            if _is_setting(plain := getattr(value, "__dict__", {}).get("py_func", value)):
                found[name] = plain
        elif value not in within:
            found[name] = _module(value, names, (*within, value))
    return found


def _module(module: ModuleType, names: set[str], within: tuple[ModuleType, ...]) -> Any:
    """A module's version, or else its file and the members that a function mentions.

    The file covers what is reached in other ways. The members are what will run, even if the file
    has been edited since it was imported.
    """
    if (version := trusted_version(module.__name__)) is not None:
        return [module.__name__, version]
    members, source = vars(module), None
    with suppress(OSError):
        source = hashlib.sha256(Path(members.get("__file__") or "").read_bytes()).hexdigest()
    mentioned = {name: members[name] for name in names & members.keys()}
    return [module.__name__, source, _settings(mentioned, names, within)]


def _is_setting(value: Any) -> bool:
    data = isinstance(value, str | int | float | tuple | list | dict | np.ndarray | np.generic)
    return data or value is None or isinstance(value, type | FunctionType | BaseEstimator)
