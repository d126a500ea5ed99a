# mypy: allow-untyped-decorators
"""Arrays as the geometry kernels see them: a pointer and a shape.

The time that Numba takes to compile a kernel follows the size of the code that it emits, and most
of that code handles strides, negative indices and the other fields of each array. A buffer has
none of them. It is C-contiguous, and offers only `a[i]`, `a[i, j]`, `len(a)` and `a.shape`, which
mean what they do in NumPy. So the kernels are still plain Python.
"""

import operator
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import (
    NativeValue,
    lower_builtin,
    lower_getattr,
    models,
    register_model,
    type_callable,
    unbox,
)

from woodgrain._kernels import jit

F = TypeVar("F", bound=Callable[..., Any])


def entry(function: F) -> F:
    """A kernel that Python calls with arrays, or named tuples of them, and that sees buffers."""
    if numba.config.DISABLE_JIT:
        vars(function)["kernel"] = function
        return function
    kernel: Any = jit.entry(function)
    by_layout: dict[Any, Any] = {}

    @wraps(function)
    def call(*arguments: Any) -> Any:
        layout = _layout(arguments)
        if layout not in by_layout:
            by_layout[layout] = kernel.compile(tuple(map(_type, arguments)))
        return by_layout[layout](*arguments)

    vars(call)["kernel"] = kernel  # which other kernels can call
    return cast(F, call)


def _layout(values: tuple[Any, ...]) -> tuple[Any, ...]:
    """All that decides the Numba types of some values, found far faster than the types are."""
    layout: list[Any] = []
    for value in values:
        if (kind := type(value)) is np.ndarray:
            layout += value.dtype, value.ndim, value.flags.c_contiguous
        else:
            layout.append(_layout(value) if issubclass(kind, tuple) else kind)
    return tuple(layout)


def _type(value: Any) -> Any:
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([_type(part) for part in value], type(value))
    if type(value) is not np.ndarray:
        return numba.typeof(value)
    if not value.flags.c_contiguous:
        raise TypeError("A geometry kernel takes only C-contiguous arrays.")
    return Buffer(numba.from_dtype(value.dtype), value.ndim)


class Buffer(types.Type):
    def __init__(self, dtype: Any, ndim: int) -> None:
        self.dtype, self.ndim = dtype, ndim
        self.shape = types.UniTuple(types.int64, ndim)
        super().__init__(f"woodgrain.Buffer({dtype}, {ndim})")


@register_model(Buffer)
class _Model(models.StructModel):
    def __init__(self, manager: Any, kind: Buffer) -> None:
        super().__init__(
            manager, kind, [("data", types.CPointer(kind.dtype)), ("shape", kind.shape)]
        )


@unbox(Buffer)
def _unbox(kind: Buffer, value: Any, c: Any) -> Any:
    """`entry` has checked the array, so this cannot fail."""
    array = c.context.make_array(types.Array(kind.dtype, kind.ndim, "C"))(c.context, c.builder)
    c.pyapi.numba_array_adaptor(value, c.builder.bitcast(array._getpointer(), c.pyapi.voidptr))
    return NativeValue(cgutils.make_anonymous_struct(c.builder, [array.data, array.shape]))


@infer_getattr
class _Attributes(AttributeTemplate):
    key = Buffer

    def resolve_shape(self, kind: Buffer) -> Any:
        return kind.shape


@lower_getattr(Buffer, "shape")
def _shape(_context: Any, builder: Any, _kind: Buffer, buffer: Any) -> Any:
    return builder.extract_value(buffer, 1)


def _takes(kind: Any, index: Any) -> bool:
    indices = index if isinstance(index, types.BaseTuple) else [index]
    whole = all(isinstance(one, types.Integer) for one in indices)
    return isinstance(kind, Buffer) and whole and len(indices) == kind.ndim


type_callable(len)(lambda _: lambda a: types.int64 if isinstance(a, Buffer) else None)
type_callable(operator.getitem)(lambda _: lambda a, i: a.dtype if _takes(a, i) else None)
type_callable(operator.setitem)(lambda _: lambda a, i, _v: types.none if _takes(a, i) else None)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    buffer, indices, kinds = values[0], [values[1]], [signature.args[1]]
    if isinstance(kinds[0], types.BaseTuple):
        indices, kinds = cgutils.unpack_tuple(builder, values[1]), kinds[0]
    offset, *others = (
        context.cast(builder, index, kind, types.int64)
        for index, kind in zip(indices, kinds, strict=True)
    )
    for axis, index in enumerate(others, 1):
        start = builder.mul(offset, builder.extract_value(buffer, [1, axis]), flags=["nsw"])
        offset = builder.add(start, index, flags=["nsw"])
    return builder.gep(builder.extract_value(buffer, 0), [offset], inbounds=True)


@lower_builtin(len, Buffer)
def _len(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
    return builder.extract_value(values[0], [1, 0])


@lower_builtin(operator.getitem, Buffer, types.Any)
def _get(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    address = _address(context, builder, signature, values)
    return context.unpack_value(builder, signature.return_type, address)


@lower_builtin(operator.setitem, Buffer, types.Any, types.Any)
def _set(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    dtype = signature.args[0].dtype
    value = context.cast(builder, values[2], signature.args[2], dtype)
    context.pack_value(builder, dtype, value, _address(context, builder, signature, values))
    return context.get_dummy_value()
