"""Monotone constraints: the columns with which a model's answer may only rise, or only fall."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from woodgrain._base.arrays import Floats
from woodgrain._base.errors import InputError
from woodgrain._base.words import counted, listed
from woodgrain.data.encoder import Encoder
from woodgrain.data.row_arguments import RowArguments
from woodgrain.data.schema import Schema
from woodgrain.data.steps import Missing, Number, Step

Constraints = dict[int, int]  # 1 or −1, by the position of the user's column
MonotonicCst = Mapping[Any, int] | Sequence[int] | None  # as the user gives them


def constraints_of(given: Any, schema: Schema, classes: int = 0) -> Constraints:
    """From {name or position: 1 or −1}, or from a 1, 0 or −1 for every column."""
    if given is None:
        return {}
    if not hasattr(given, "items"):
        if np.ndim(given) != 1 or len(given) != len(schema.names):
            raise InputError(
                "monotonic_cst must be {column: 1 or -1}, or have a 1, 0 or -1 for each of the "
                f"{counted(len(schema.names), 'column')}, not {given!r:.80}."
            )
        given = dict(zip(schema.names, given, strict=True))
    found = {}
    for column, sign in given.items():
        if not isinstance(sign, Real) or sign not in (-1, 0, 1):
            raise InputError(f"monotonic_cst must give {column!r} 1, 0 or -1, not {sign!r}.")
        j = _position(column, schema)
        if sign and schema.levels[j]:
            raise InputError(
                f"Column {schema.names[j]!r} is a {schema.types[j]} column, whose values have no "
                "order, so it cannot have a monotone constraint. Write its values as numbers."
            )
        if sign:
            found[j] = 1 if float(sign) > 0 else -1
    if found and classes > 2:
        raise InputError(
            f"Monotone constraints need two classes or a number, but the target has {classes}."
        )
    return found


def _position(column: Any, schema: Schema) -> int:
    if str(column) in schema.names:
        return schema.names.index(str(column))
    if isinstance(column, Integral) and 0 <= int(column) < len(schema.names):
        return int(column)
    raise InputError(
        f"A monotone constraint names {column!r}, but the model learns from {listed(schema.names)}."
    )


def keeps_order(step: Step, constraints: Constraints) -> bool:
    """Whether a model may use it. A constrained column must reach the model only as itself."""
    return isinstance(step, Number | Missing) or constraints.keys().isdisjoint(step.sources)


def sign_of(step: Step, constraints: Constraints) -> int:
    return constraints.get(step.source, 0) if isinstance(step, Number) else 0


def signs(encoder: Encoder, constraints: Constraints) -> Floats:
    """The constraint on each encoded column."""
    return np.array([sign_of(step, constraints) for step in encoder.step_of], float)


def bounds(signs: Floats) -> tuple[Floats, Floats]:
    """The least and the greatest weight that each column may have in a linear model."""
    return np.where(signs > 0, 0, -np.inf), np.where(signs < 0, 0, np.inf)


def constrained(encoder: Encoder, constraints: Constraints) -> Encoder:
    """Without the steps that would break them, such as the weekday of a constrained date."""
    if not constraints:
        return encoder
    kept = [keeps_order(step, constraints) for step in encoder.step_of]
    steps = tuple(step for step in encoder.steps if keeps_order(step, constraints))
    return Encoder(encoder.schema, steps, encoder.coded_offset[kept], encoder.coded_unit[kept])


def check_named(given: Any, arguments: RowArguments) -> None:
    """Positions would shift when the named columns of groups, weights or exposure leave `X`."""
    keys = [key for key, _ in given.items()] if hasattr(given, "items") else [0]
    by_name = given is None or all(isinstance(key, str) for key in keys)
    named = (arguments.groups, arguments.sample_weight, arguments.exposure)
    if not by_name and (leaving := [name for name in named if isinstance(name, str)]):
        raise InputError(
            f"The model does not learn from {listed(leaving)}, so a position in monotonic_cst is "
            "ambiguous. Give it as {column's name: 1 or -1}."
        )
