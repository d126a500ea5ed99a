"""64 float32 values as one SIMD value, and the 64-bit masks that comparing them gives."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from woodgrain._base.arrays import Array
from woodgrain._kernels import vectors
from woodgrain._kernels.vectors import WIDTH as WIDTH
from woodgrain._kernels.vectors import native

_MASK = ir.IntType(WIDTH)
_LANES = vectors.Vector("Lanes", ir.FloatType())
_FLOATS = _LANES.llvm


def _llvm(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _pick(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


def _packed(flags: Array) -> int:
    return int(np.packbits(flags, bitorder="little").view("<i8")[0])


_TWO = (_LANES, _LANES)
native(_LANES, _TWO, lambda builder, a, b: builder.fadd(a, b, flags=["contract"]))(operator.add)
native(_LANES, _TWO, lambda builder, a, b: builder.fsub(a, b))(operator.sub)
native(_LANES, _TWO, lambda builder, a, b: builder.fmul(a, b, flags=["contract"]))(operator.mul)
native(_LANES, _TWO, lambda builder, a, b: builder.fdiv(a, b))(operator.truediv)


@native(_LANES, (types.Array, types.int64), partial(vectors.load, _FLOATS.element))
def load(values: Array, start: int) -> Array:
    """64 entries of a flat float32 array."""
    return values[start : start + WIDTH].copy()


@native(types.none, (types.Array, types.int64, _LANES), vectors.store)
def store(values: Array, start: int, lanes: Array) -> None:
    values[start : start + WIDTH] = lanes


@native(_LANES, (types.float32,), vectors.broadcast)
def broadcast(value: float | np.float32) -> Array:
    return np.full(WIDTH, value, np.float32)


@native(_LANES, (_LANES,), lambda builder, a: _llvm(builder, "llvm.fabs.v64f32", _FLOATS, a))
def absolute(a: Array) -> Array:
    return np.abs(a)


@native(_LANES, _TWO, _pick(">"))
def larger(a: Array, b: Array) -> Array:
    """The larger in each lane, and `b` where either is NaN."""
    return np.where(a > b, a, b)


@native(_LANES, _TWO, _pick("<"))
def smaller(a: Array, b: Array) -> Array:
    """The smaller in each lane, and `b` where either is NaN."""
    return np.where(a < b, a, b)


@native(types.float64, (types.float64, types.float64), _pick(">"))
def greater(a: float, b: float) -> float:
    """As `max`, which Numba would compile as a function of its own."""
    return a if a > b else b


def _at_most(builder: Any, a: Any, b: Any) -> Any:
    return builder.bitcast(builder.fcmp_ordered("<=", a, b), _MASK)


@native(types.int64, _TWO, _at_most)
def at_most(a: Array, b: Array) -> int:
    """The mask of lanes where a <= b."""
    return _packed(a <= b)


def _differing(builder: Any, data: Any, start: Any, value: Any) -> Any:
    entries = vectors.load(value.type, builder, data, start)
    return builder.bitcast(
        builder.icmp_signed("!=", entries, vectors.broadcast(builder, value)), _MASK
    )


@native(types.int64, (types.Array, types.int64, types.int32), _differing)
def differing(values: Array, start: int, value: int) -> int:
    """The mask of those among 64 entries of a flat int32 array that are not `value`."""
    return _packed(values[start : start + WIDTH] != value)


@native(types.int64, (types.int64,), lambda builder, mask: builder.ctpop(mask))
def count(mask: int) -> int:
    return (int(mask) % 2**WIDTH).bit_count()


@native(types.int64, (types.int64,), lambda builder, mask: builder.cttz(mask, cgutils.true_bit))
def lowest(mask: int) -> int:
    """The first lane of a mask that is not empty."""
    return (int(mask) & -int(mask)).bit_length() - 1


@native(types.int64, (types.int64,), lambda builder, m: builder.and_(m, builder.sub(m, _MASK(1))))
def rest(mask: int) -> int:
    """A mask without its first lane."""
    return int(mask) ^ only(lowest(mask))


@native(types.int64, (types.int64,), lambda builder, lane: builder.shl(_MASK(1), lane))
def only(lane: int) -> int:
    """The mask of one lane."""
    return _packed(np.arange(WIDTH) == lane)


def _packed_distances(
    squared: bool, builder: Any, own: Any, at: Any, tiles: Any, start: Any, size: Any
) -> Any:
    word, half = ir.IntType(32), ir.IntType(16)
    words, halves, wide = (
        ir.VectorType(*kind) for kind in [(word, WIDTH), (half, 128), (word, 128)]
    )

    def operands(offset: Any) -> tuple[Any, Any]:
        cell = builder.load(builder.gep(own, [builder.add(at, offset)]))
        return vectors.broadcast(builder, cell), vectors.load(
            word, builder, tiles, builder.add(start, offset)
        )

    def pair_sums(values: Any) -> Any:
        picks = (ir.Constant(words, list(range(odd, 2 * WIDTH, 2))) for odd in (0, 1))
        return builder.add(*(builder.shuffle_vector(values, values, pick) for pick in picks))

    total = cgutils.alloca_once_value(builder, ir.Constant(words if squared else halves, None))
    with cgutils.for_range_slice(builder, _MASK(WIDTH), size, _MASK(WIDTH)) as (offset, _):
        a, b = (builder.bitcast(value, halves) for value in operands(offset))
        if squared:
            term = pair_sums(builder.mul(builder.sext(a, wide), builder.sext(b, wide)))
        else:
            term = builder.select(builder.icmp_signed("<", a, b), a, b)
        builder.store(builder.add(builder.load(total), term), total)
    shared = builder.load(total)
    if not squared:  # sign-extend each half of a word in place
        shared, shift = builder.bitcast(shared, words), ir.Constant(words, [16] * WIDTH)
        shared = builder.add(
            *(builder.ashr(v, shift) for v in (shared, builder.shl(shared, shift)))
        )
    norms = builder.add(*operands(_MASK(0)))
    return builder.sitofp(builder.sub(norms, builder.add(shared, shared)), _FLOATS)


def _unpacked_steps(own: Array, at: int, tiles: Array, start: int, size: int) -> Array:
    own, tiles = own.ravel(), tiles.ravel()
    cells = own[at + WIDTH : at + size : WIDTH].copy().view(np.int16).reshape(-1, 1, 2)
    rows = tiles[start + WIDTH : start + size].view(np.int16).reshape(-1, WIDTH, 2)
    return rows.astype(np.int64) - cells


_PACKED = (types.Array, types.int64, types.Array, types.int64, types.int64)


@native(_LANES, _PACKED, partial(_packed_distances, True))
def packed_squares(own: Array, at: int, tiles: Array, start: int, size: int) -> Array:
    """Squared Euclidean distances from the lane of a packed tile `at` to the one at `start`.

    A packed tile has `size` int32s: 64 norms, then 64 pairs of int16 cells for each two columns.
    In a kernel this is norm + norm − 2 × product, which in whole numbers is exact.
    """
    return np.square(_unpacked_steps(own, at, tiles, start, size)).sum(axis=(0, 2)).astype("f4")


@native(_LANES, _PACKED, partial(_packed_distances, False))
def packed_lengths(own: Array, at: int, tiles: Array, start: int, size: int) -> Array:
    """As `packed_squares`, for the Manhattan distance. Here a norm is the sum of the cells."""
    return np.abs(_unpacked_steps(own, at, tiles, start, size)).sum(axis=(0, 2)).astype("f4")


def _common_bits(builder: Any, data: Any, these: Any, those: Any, words: Any) -> Any:
    vector = ir.VectorType(_MASK, 4)
    total = cgutils.alloca_once_value(builder, ir.Constant(vector, None))
    with cgutils.for_range_slice(builder, _MASK(0), words, _MASK(4)) as (word, _):
        starts = (builder.gep(data, [builder.add(row, word)]) for row in (these, those))
        a, b = (
            builder.load(builder.bitcast(start, vector.as_pointer()), align=8, typ=vector)
            for start in starts
        )
        counts = _llvm(builder, "llvm.ctpop.v4i64", vector, builder.and_(a, b))
        builder.store(builder.add(builder.load(total), counts), total)
    return _llvm(builder, "llvm.vector.reduce.add.v4i64", _MASK, builder.load(total))


@native(types.int64, (types.Array, types.int64, types.int64, types.int64), _common_bits)
def common_bits(masks: Array, these: int, those: int, words: int) -> int:
    """How many bits are set in both of two runs of masks. `words` is a multiple of 4."""
    flat = masks.ravel().view(np.uint64)
    return int(np.bitwise_count(flat[these:][:words] & flat[those:][:words]).sum())
