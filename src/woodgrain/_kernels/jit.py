"""How every kernel is compiled: serial, without the GIL, on first use, and cached on disk."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import numba
import numpy as np
from numba import types
from numba.core.ccallback import CFunc
from numba.core.registry import CPUDispatcher

from woodgrain._kernels.compiler import LeanCompiler
from woodgrain._kernels.disk_cache import DiskCache, disk_cache

F = TypeVar("F", bound=Callable[..., Any])


def awaits_compiling(kernel: Any) -> bool:
    """Whether a kernel has a cache on disk, with nothing in it yet."""
    found = getattr(kernel, "_cache", None)
    return isinstance(found, DiskCache) and found.is_empty()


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


def compiled(**options: Any) -> Callable[[F], F]:
    """A kernel decorator with further Numba options. Division follows NumPy: it never raises."""

    def decorate(function: F) -> F:
        dispatcher = numba.njit(nogil=True, error_model="numpy", **options)(function)
        if dispatcher is not function:  # as it is under NUMBA_DISABLE_JIT
            dispatcher._cache = disk_cache(function)
            dispatcher.compile = _collector_paused()(dispatcher.compile)
        return dispatcher

    return decorate


def kernel(function: F) -> F:
    return compiled()(function)


def entry(function: F) -> F:
    """A kernel that Python calls. It allocates nothing, and is compiled without reference counts.

    Counting references is an atomic write to each array passed. At small nodes that costs more
    than the work, and threads that share `X` would wait on each other.
    """
    return compiled(_nrt=False, no_cfunc_wrapper=True, pipeline_class=LeanCompiler)(function)


def subroutine(function: F, **options: Any) -> F:
    """A kernel that only other kernels call, such as a split rule. It may not allocate.

    It becomes machine code only as part of its callers, and for one signature: Numba would compile
    it anew for each constant and each width of integer that it is given.
    """
    no_wrappers = {"no_cfunc_wrapper": True, "no_cpython_wrapper": True}
    options |= {"error_model": "numpy", "_nrt": False, "pipeline_class": LeanCompiler}
    dispatcher = numba.njit(**no_wrappers, **options)(function)
    if dispatcher is not function:
        dispatcher.__class__ = _Subroutine
    return dispatcher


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


def reordering(function: F) -> F:
    """A subroutine whose sums may be added in any order, so that they vectorise."""
    return subroutine(function, fastmath={"reassoc"})


def inline(function: F) -> F:
    """A small helper, compiled into each kernel that calls it."""
    return compiled(inline="always")(function)


def callback(function: Any, signature: Any) -> Any:
    """Compile a function now, to be called from kernels through its `address`."""
    options = {"error_model": "numpy", "_nrt": False}
    made = CFunc(function, (signature.args, signature.return_type), {}, options, LeanCompiler)
    made._cache = disk_cache(function)
    with _collector_paused():
        made.compile()
    return made
