"""Calls through function pointers: from the grower to a split rule, and from a rule to the search.

So a new rule never recompiles the grower, a rule that is not used is never compiled, and the search
is compiled once, not again inside each rule. Numba's own first-class functions would do the same,
but cost milliseconds a call, which is more than a small forest takes to grow.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numba
import numpy as np
from numba import float64, int64, types, uint32, uint64
from numba.extending import intrinsic

from woodgrain._base.arrays import Floats
from woodgrain._kernels.jit import subroutine
from woodgrain._kernels.trees.structures import NODE, NODE_RECORD, SPLIT_RECORD, Node, Work

RuleKernel = Callable[[Node, Work, Floats], None]


def pointers(rules: Sequence[RuleKernel]) -> Any:
    """The rules as the grower takes them. Each is compiled on first use."""
    if numba.config.DISABLE_JIT:
        return rules
    return np.array([_compiled(rule, "rule")[1] for rule in rules], np.intp)


def search_pointer(search: Callable[..., bool]) -> Any:
    """What `Work.search` holds."""
    return search if numba.config.DISABLE_JIT else _compiled(search, "search")[1]


def _caller(kind: str) -> Any:
    """``call(pointer, arguments)``, for the functions that have one of the two signatures."""
    if numba.config.DISABLE_JIT:
        return lambda function, arguments: function(*arguments)

    def call(_typing, pointer, arguments):  # type: ignore[no-untyped-def]
        callee = _signatures()[kind]
        if tuple(arguments[:2]) != callee.args[:2]:
            raise numba.TypingError("Node or Work differs from the signature that rules are given.")

        def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
            """Call as one kernel calls another. A C callback could not pass an exception on."""
            convention, shape = context.call_conv, (callee.return_type, callee.args)
            function = builder.inttoptr(
                values[0], convention.get_function_type(*shape).as_pointer()
            )
            given = [
                context.cast(builder, builder.extract_value(values[1], place), *kinds)
                for place, kinds in enumerate(zip(arguments, callee.args, strict=True))
            ]
            status, result = convention.call_function(builder, function, *shape, given)
            with builder.if_then(status.is_error, likely=False):
                convention.return_status_propagate(builder, status)
            return result

        return callee.return_type(pointer, arguments), emit

    return intrinsic(call)


call_rule, call_search = _caller("rule"), _caller("search")


@cache
def _compiled(function: Any, kind: str) -> tuple[Any, int]:
    """The compiled function, which must stay alive, and its address."""
    own, signature = subroutine(function.py_func), _signatures()[kind]
    own.compile(signature)
    result = own.overloads[signature.args]
    return result, result.library.get_pointer_to_function(result.fndesc.llvm_func_name)


@cache
def _signatures() -> dict[str, Any]:
    floats, matrix, places = float64[::1], float64[:, ::1], uint32[::1]
    nodes, records, best = (
        numba.from_dtype(record)[::1] for record in (NODE, NODE_RECORD, SPLIT_RECORD)
    )
    node = [
        *(matrix, floats, places, places, floats),
        *(places, places, floats, floats, floats, places),
        *(int64, int64, int64, int64, float64),
    ]
    work = [
        *(uint64[::1], places, floats, floats),
        *(best, places, floats, floats),
        *(matrix, uint32[:, ::1], matrix),
        *(floats, int64[::1]),
        *(records, nodes, places, types.intp),
    ]
    given = types.NamedTuple(node, Node), types.NamedTuple(work, Work)
    return {
        "rule": types.void(*given, floats),
        "search": types.boolean(*given, int64, int64, int64, float64),
    }
