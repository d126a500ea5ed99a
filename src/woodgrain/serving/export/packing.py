"""Store an array in few bytes, with the operators that unpack it exactly.

A model file is compressed and an ONNX file is not, so its tables would be many times as large.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from onnx import TensorProto
from onnx.helper import np_dtype_to_tensor_dtype

from woodgrain._base.arrays import Array
from woodgrain.serving.export.builder import BOOL, Graph, Value

_OVERHEAD = 300  # about the bytes of the operators for one way of packing
_NARROW = (np.uint8, np.int8, np.uint16, np.int16, np.int32, np.float32)


class _Packing(NamedTuple):
    size: int  # in bytes
    unpacked: Callable[[Graph], Value]  # flat, and of the array's type


def packed(graph: Graph, array: Array) -> Value:
    """`array`, of doubles, int64 or booleans, as a constant of the graph."""
    if array.nbytes <= _OVERHEAD:
        return graph.constant(array)
    flat = _smallest(array.ravel()).unpacked(graph)
    return flat if array.ndim == 1 else flat.reshape(*array.shape)


def _smallest(array: Array, depth: int = 3) -> _Packing:
    if array.dtype == bool:
        return _bits(array, depth)
    ways = [_narrowed(array)]
    if depth and ways[0].size > 2 * _OVERHEAD:
        values, places, times = np.unique(array, return_inverse=True, return_counts=True)
        if 3 * times.max() > len(array):
            ways.append(_sparse(array, places != times.argmax(), values[times.argmax()], depth - 1))
        if 2 * len(values) < len(array):
            ways.append(_coded(values, places))
    return min(ways, key=lambda way: way.size)


def _narrowed(array: Array) -> _Packing:
    """In the narrowest type that holds every value."""
    kind = np_dtype_to_tensor_dtype(array.dtype)
    with np.errstate(all="ignore"):
        for narrow in (array.astype(dtype) for dtype in _NARROW):
            if narrow.nbytes < array.nbytes and np.array_equal(narrow, array, equal_nan=True):
                break
        else:
            return _Packing(array.nbytes, lambda graph: graph.constant(array))
    return _Packing(narrow.nbytes, lambda graph: graph.constant(narrow).to(kind))


def _coded(values: Array, places: Array) -> _Packing:
    """As its distinct values, and each element's place among them."""
    table, codes = _narrowed(values), _narrowed(places)
    size = table.size + codes.size + _OVERHEAD // 3
    return _Packing(size, lambda graph: table.unpacked(graph).at(codes.unpacked(graph)))


def _sparse(array: Array, differs: Array, usual: Array, depth: int) -> _Packing:
    """As its usual value, a bit for each element that differs, and those elements."""
    mask, others = _bits(differs, depth), _smallest(array[differs], depth)

    def unpacked(graph: Graph) -> Value:
        if not differs.any():
            return graph("Expand", usual, [len(array)])
        # NonZero would be plainer, but ONNX Runtime would then unpack the array at every call.
        marks = mask.unpacked(graph).to(TensorProto.INT32)
        values = graph("Concat", usual[None], others.unpacked(graph), axis=0)
        return values.at(graph("CumSum", marks, 0) * marks)

    return _Packing(mask.size + others.size + _OVERHEAD, unpacked)


def _bits(array: Array, depth: int) -> _Packing:
    """Eight booleans to a byte."""
    octets = _smallest(np.packbits(array), depth)

    def unpacked(graph: Graph) -> Value:
        powers = 1 << np.arange(7, -1, -1, dtype=np.uint8)
        bits = graph("BitwiseAnd", octets.unpacked(graph).reshape(-1, 1), powers).to(BOOL)
        return graph("Slice", bits.reshape(-1), [0], [len(array)])

    return _Packing(octets.size + _OVERHEAD, unpacked)
