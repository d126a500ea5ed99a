"""How every kernel is compiled: serial, without the GIL, on first use, and cached on disk."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numba
import numpy as np
from numba import types
from numba.core.registry import CPUDispatcher

from woodgrain._kernels.disk_cache import cached

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F, **options: Any) -> F:
    """A function that Numba compiles. Division follows NumPy: it never raises."""
    if numba.config.DISABLE_JIT:
        return function
    jit = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    dispatcher = cached(jit, function)
    dispatcher.compile = _collector_paused()(dispatcher.compile)
    return dispatcher


def entry(function: F) -> F:
    """A kernel that Python calls. It allocates nothing, and is compiled without reference counts.

    Counting references is an atomic write to each array passed. At small nodes that costs more
    than the work, and threads that share `X` would wait on each other.
    """
    return kernel(function, _nrt=False)


def subroutine(function: F, **options: Any) -> F:
    """A kernel that only other kernels call, such as a split rule. It may not allocate.

    It is compiled for one signature: Numba would compile it anew for each constant and each width
    of integer that it is given.
    """
    options.setdefault("forceinline", False)  # or it would follow its first caller
    dispatcher: Any = kernel(function, _nrt=False, no_cpython_wrapper=True, **options)
    if dispatcher is not function:
        dispatcher.__class__ = _Subroutine
    return dispatcher


def helper(function: F) -> F:
    """A subroutine in a hot loop. It is compiled once, and LLVM then inlines it in each caller."""
    return subroutine(function, forceinline=True)


def reordering(function: F) -> F:
    """A subroutine whose sums may be added in any order, so that they vectorise."""
    return subroutine(function, fastmath={"reassoc"})


def inline(function: F) -> F:
    """A subroutine that is copied into its callers before they are compiled.

    Numba optimises and assembles each function together with all that it calls. So a thin layer
    over a large callee compiles that callee once more, unless the layer is inlined.
    """
    return subroutine(function, inline="always")


class _Subroutine(CPUDispatcher):
    def get_call_template(self, args: Any, kws: Any) -> Any:
        return super().get_call_template(tuple(map(_widened, args)), kws)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        """Python has no way into its machine code, so it runs the source."""
        with np.errstate(all="ignore"):
            return self.py_func(*args, **kwargs)


def _widened(given: Any) -> Any:
    given = types.unliteral(given)
    return types.int64 if isinstance(given, types.Integer) and given.bitwidth < 64 else given


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Compiling makes millions of objects, and looking for cycles among them adds a tenth to it."""
    if was_on := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
