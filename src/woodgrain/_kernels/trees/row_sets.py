"""A set of up to 512 rows as one SIMD value: row r is bit r // 64 of byte r % 64."""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from woodgrain._base.arrays import Array
from woodgrain._kernels import vectors
from woodgrain._kernels.vectors import WIDTH, native

ROWS = 8 * WIDTH

_SET = vectors.Vector("RowSet", ir.IntType(8))
_EMPTY = ir.Constant(_SET.llvm, None)

native(_SET, (_SET, _SET), lambda builder, a, b: builder.and_(a, b))(operator.and_)
native(_SET, (_SET, _SET), lambda builder, a, b: builder.or_(a, b))(operator.or_)
native(_SET, (_SET, _SET), lambda builder, a, b: builder.xor(a, b))(operator.xor)


def _load(builder: Any, data: Any, place: Any) -> Any:
    return vectors.load(_SET.llvm.element, builder, data, builder.mul(place, place.type(WIDTH)))


@native(_SET, (types.Array, types.int64), _load)
def load(sets: Array, place: int) -> Array:
    """One row of a C-ordered uint8 array with 64 columns."""
    return sets[place].copy()


def _store(builder: Any, data: Any, place: Any, rows: Any) -> None:
    vectors.store(builder, data, builder.mul(place, place.type(WIDTH)), rows)


@native(types.none, (types.Array, types.int64, _SET), _store)
def store(sets: Array, place: int, rows: Array) -> None:
    sets[place] = rows


@native(_SET, (types.uint8,), vectors.broadcast)
def filled(byte: int) -> Array:
    """With 0 no row, and with 255 every row."""
    return np.full(WIDTH, byte, np.uint8)


def _shifted_in(builder: Any, numbers: Any, rows: Any, bit: Any) -> Any:
    held = builder.icmp_unsigned("!=", builder.and_(rows, vectors.broadcast(builder, bit)), _EMPTY)
    return builder.add(builder.add(numbers, numbers), builder.zext(held, _SET.llvm))


@native(_SET, (_SET, _SET, types.uint8), _shifted_in)
def shifted_in(numbers: Array, rows: Array, bit: int) -> Array:
    """64 bytes, each doubled, plus 1 where the same byte of `rows` has this bit."""
    return numbers + numbers + (rows & bit != 0)
