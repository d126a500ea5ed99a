"""How a class says what it stores: one function, which serves both saving and loading.

    @form.register
    def _layered(model: LayeredNeighboursClassifier, file: Fields) -> None:
        rows = file.array("_rows", None, model._encoder.width)
        counts = file.array("_counts", len(rows), len(model.classes_))
        require((counts >= 0).all(), "a row has an impossible weight")

Each call on `file` names an attribute. Saving copies it to the file. Loading checks what the file
holds, and sets the attribute. Either way the call returns the value, for later lines to use. A form
stands beside its class. Kernels follow indices blindly, so it leaves none unchecked.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import singledispatch
from types import SimpleNamespace
from typing import Any

import numpy as np

from woodgrain._base.arrays import Array, Ints

Stored = dict[str, Any]


class Damage(Exception):
    """The file is not as `save` wrote it."""


def require(holds: Any, fault: str) -> None:
    if not holds:
        raise Damage(fault)


def checked_array(
    value: Any, what: str, dtype: Any, *shape: int | None, finite: bool = True
) -> Array:
    """`value`, if it is an array of this type and shape. None is any length."""
    require(
        isinstance(value, np.ndarray)
        and np.can_cast(value.dtype, dtype, "equiv")
        and value.ndim == len(shape)
        and all(wanted in (None, size) for wanted, size in zip(shape, value.shape, strict=True)),
        f"the array {what!r} has the wrong type or shape",
    )
    require(not finite or np.isfinite(value).all(), f"the array {what!r} is not finite")
    return np.require(value, dtype, ["C", "W"])


def checked_texts(value: Any) -> tuple[str, ...]:
    require(
        isinstance(value, list)
        and all(isinstance(text, str) for text in value)
        and len(set(value)) == len(value),
        "some names or values are not distinct texts",
    )
    return tuple(value)


@singledispatch
def form(owner: Any, file: "Fields", *context: Any) -> None:
    """Save or load the attributes of `owner`, by the form of its class or of the nearest base."""
    raise NotImplementedError(f"{type(owner).__name__} has no stored form")


@dataclass(frozen=True)
class Fields:
    """An object, and its entry in the model file."""

    owner: Any
    stored: Stored
    loading: bool
    # For a model made of models, the functions that store each of them whole.
    dump_model: Any = None
    read_model: Any = None

    def field(
        self,
        name: str,
        read: Callable[[Any], Any],
        write: Callable[[Any], Any] = lambda value: value,
        *,
        key: str | None = None,
        optional: bool = False,
    ) -> Any:
        """`write` turns the attribute into JSON values and arrays. `read` checks and undoes that.

        The `key` in the file is by default the name without its outer underscores. An `optional`
        attribute may be absent or None, and a file without it leaves the class's default. So a
        field that is added to a released form must be optional.
        """
        key = key or name.strip("_")
        if not self.loading:
            if not optional or getattr(self.owner, name, None) is not None:
                self.stored[key] = write(getattr(self.owner, name))
        elif not optional or self.stored.get(key) is not None:
            setattr(self.owner, name, read(self.stored[key]))
        return getattr(self.owner, name, None)

    def number(self, name: str) -> float:
        """One that may be infinite, which JSON cannot hold, so it is stored as text."""
        return self.field(name, float, lambda value: repr(float(value)))

    def array(
        self, name: str, *shape: int | None, dtype: Any = float, finite: bool = True, **options: Any
    ) -> Array:
        """An array of this shape, in which None is any length. The options are `field`'s."""

        def checked(value: Any) -> Array:
            return checked_array(value, name.strip("_"), dtype, *shape, finite=finite)

        return self.field(name, checked, lambda own: checked(np.asarray(own, dtype)), **options)

    def part(self, name: str, kind: type, *context: Any, **options: Any) -> Any:
        """A dataclass or named tuple with a form of its own, which also gets the `context`."""
        return self.field(
            name,
            lambda stored: read_part(kind, stored, *context),
            lambda part: dump_part(part, *context),
            **options,
        )


def dump_part(part: Any, *context: Any) -> Stored:
    form(part, file := Fields(part, {}, loading=False), *context)
    return file.stored


def read_part(kind: type, stored: Stored, *context: Any) -> Any:
    found = SimpleNamespace()  # the class itself may be frozen
    form.dispatch(kind)(found, Fields(found, stored, loading=True), *context)
    return kind(**vars(found))


def check_scores(scores: Array) -> None:
    """Only a class that had no rows may have a score of −inf."""
    require(np.isfinite(scores.max()), "it has an impossible score")


def positions(value: Any, count: int) -> Ints:
    """Some of the numbers below `count`, rising: a model's classes or columns."""
    found = checked_array(value, "positions", np.int64, None)
    known = np.intersect1d(found, np.arange(count))
    require(len(found) and np.array_equal(found, known), "it names a class or column that it lacks")
    return found


def check_weights(weights: Array) -> None:
    """Along the last axis they can be divided by their sum."""
    possible = ((weights >= 0) & (weights < 1e300)).all() and weights.sum(axis=-1).all()
    require(weights.size and possible, "it has an impossible weight")
