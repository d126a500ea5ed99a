"""SIMD values of 64 items, and functions on them.

A `native` function's Python body says what it does. In a kernel it is replaced by LLVM vector
instructions, which LLVM fits to whatever registers the processor has.
"""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar

from llvmlite import ir
from numba import types
from numba.extending import lower_builtin, models, register_model, type_callable

F = TypeVar("F", bound=Callable[..., Any])

WIDTH = 64


class Vector(types.Type):
    def __init__(self, name: str, item: Any) -> None:
        super().__init__(f"woodgrain.{name}")
        self.llvm = ir.VectorType(item, WIDTH)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def native(result: Any, takes: tuple[Any, ...], emit: Callable[..., Any]) -> Callable[[F], F]:
    """Compile calls of a function as `emit(builder, *arguments)`. An array is its data pointer."""
    matched = [kind if isinstance(kind, Vector) else types.Any for kind in takes]

    def typer(*given: Any) -> Any:
        fits = all(kind in (types.Any, got) for kind, got in zip(matched, given, strict=True))
        return result if fits else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = [
            context.make_helper(builder, got, value).data
            if kind is types.Array
            else context.cast(builder, value, got, kind)
            for kind, got, value in zip(takes, signature.args, values, strict=True)
        ]
        value = emit(builder, *arguments)
        return context.get_dummy_value() if value is None else value

    def register(function: F) -> F:
        # Numba reads the number of arguments from the typer's signature.
        vars(typer)["__signature__"] = inspect.signature(function)
        type_callable(function)(lambda _context: typer)
        lower_builtin(function, *matched)(lower)
        return function

    return register


def load(item: Any, builder: Any, data: Any, start: Any) -> Any:
    vector = ir.VectorType(item, WIDTH)
    address = builder.bitcast(builder.gep(data, [start]), vector.as_pointer())
    return builder.load(address, align=1, typ=vector)


def store(builder: Any, data: Any, start: Any, vector: Any) -> None:
    address = builder.bitcast(builder.gep(data, [start]), vector.type.as_pointer())
    builder.store(vector, address, align=1)


def broadcast(builder: Any, value: Any) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, WIDTH), None)
    first = builder.insert_element(empty, value, ir.IntType(32)(0))
    return builder.shuffle_vector(
        first, empty, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), None)
    )
