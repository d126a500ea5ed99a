"""A digest of data, settings and classifiers that is the same in every process.

It errs towards telling things apart, which only costs a recomputation. Keys are part of the study
folder's format: `Fields` lets a thing keep its key when its class is moved or extended.
"""

import dataclasses
import hashlib
import json
import pickle
import secrets
from collections.abc import Mapping
from functools import partial
from types import CodeType, FunctionType
from typing import Any, NamedTuple

import joblib
import numpy as np
from sklearn.base import BaseEstimator

from woodgrain.research.study.user_code import contents, source_of, trusted_version

# A key of bytecode follows every path through the code, and its text doubles at each step down.
_MOST_CHARACTERS = 10_000_000


class Fields(NamedTuple):
    """Stands in a key for an object of the class so named, whatever has since become of it."""

    name: str
    values: dict[str, Any]


def digest(value: Any, *, bytecode: bool = False) -> str:
    """With `bytecode`, the key in the oldest folders. It differs only for a user's own code."""
    try:
        return _hashed(_Description(bytecode).of(value, ()))
    except RecursionError:
        return secrets.token_hex()  # it cannot be described, so its results are never reused


@dataclasses.dataclass
class _Description:
    bytecode: bool
    visited: list[Any] = dataclasses.field(default_factory=list)  # the user's classes and functions
    characters: int = 0

    def of(self, value: Any, within: tuple[int, ...]) -> Any:
        """`value` in JSON's types. `within` are the things that hold it, lest one hold itself."""
        if isinstance(value, str | int | float | None):
            return value
        if id(value) in within:
            return ["enclosing", within.index(id(value))]
        inner = partial(self.of, within=(*within, id(value)))
        if isinstance(value, np.ndarray | np.generic):
            return _array(np.asarray(value), inner)
        if isinstance(value, Fields):
            return [[value.name, None], inner(value.values)]
        if isinstance(value, list | tuple):
            return [type(value).__name__, *map(inner, value)]
        if isinstance(value, set | frozenset):
            return ["set", *sorted(self._text(inner(item)) for item in value)]
        if isinstance(value, Mapping):
            return ["mapping", *sorted(self._text(inner(pair)) for pair in value.items())]
        if isinstance(value, type | FunctionType):
            return [f"{value.__module__}.{value.__qualname__}", self._behaviour(value, inner)]
        if isinstance(value, CodeType):
            source = None if self.bytecode else source_of(value)
            return source or inner((value.co_code.hex(), value.co_consts, value.co_names))
        if isinstance(value, partial):
            return ["partial", inner((value.func, value.args, value.keywords))]
        if isinstance(value, BaseEstimator):
            return [inner(type(value)), inner(vars(value))]
        if dataclasses.is_dataclass(value):
            fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
            return [inner(type(value)), inner(fields)]
        try:
            return [inner(type(value)), joblib.hash(value)]
        except (pickle.PicklingError, TypeError, AttributeError):
            return secrets.token_hex()

    def _behaviour(self, thing: type | FunctionType, inner: Any) -> Any:
        """What decides how a class or function behaves: its package's version, or else its code."""
        if (version := trusted_version(str(thing.__module__))) is not None:
            return version or None
        if self.bytecode:
            return inner(contents(thing))
        if thing in self.visited:
            return self.visited.index(thing)
        self.visited.append(thing)
        return _hashed(inner(contents(thing)))

    def _text(self, described: Any) -> str:
        text = json.dumps(described)
        self.characters += len(text)
        if self.bytecode and self.characters > _MOST_CHARACTERS:
            raise RecursionError
        return text


def _hashed(described: Any) -> str:
    return hashlib.sha256(json.dumps(described).encode()).hexdigest()


def _array(array: Any, inner: Any) -> Any:
    if array.dtype.kind not in "biuf":
        return inner(array.tolist())
    cells = hashlib.sha256(np.ascontiguousarray(array).data).hexdigest()
    return [array.dtype.str, list(array.shape), cells]
