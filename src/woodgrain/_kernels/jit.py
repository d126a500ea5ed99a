"""How every kernel is compiled: serial, without the GIL, on first use, and cached on disk."""

import gc
import hashlib
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba import types
from numba.core.caching import FunctionCache, NullCache
from numba.core.ccallback import CFunc

from woodgrain._kernels.compiler import LeanCompiler

F = TypeVar("F", bound=Callable[..., Any])

_HOME = Path(__file__).parent
_users_files: set[Path] = set()  # those in which a user has defined a kernel


@cache
def _our_digest(geometry: bool) -> bytes:
    """The geometry kernels and the others never call each other, so each set has its own."""
    files = (f for f in _HOME.glob("*/*.py") if (f.parent.name == "geometry") == geometry)
    return _digest({*_HOME.glob("*.py"), *files})


def _digest(files: set[Path]) -> bytes:
    return hashlib.sha256(b"".join(f.read_bytes() for f in sorted(files) if f.exists())).digest()


@cache
def _warn_of_no_cache() -> None:
    warnings.warn(
        "No folder is writable for woodgrain's compiled code, so every run compiles it again. "
        "Set NUMBA_CACHE_DIR to a writable folder.",
        stacklevel=2,
    )


class _Cache(FunctionCache):
    def save_overload(self, signature: Any, result: Any) -> None:
        """Numba renews the index first, which then names the old code until the new is written.

        Another process could load it in between, and all would if this one ended there.
        """
        files = self._cache_file
        if not files._load_index():
            with suppress(OSError):  # at the first number that has no file
                for number in count(1):
                    Path(files._data_path(files._data_name(number))).unlink()
        super().save_overload(signature, result)


def _disk_cache(function: Any) -> Any:
    """Numba's cache, keyed on every source that the function could call.

    Machine code includes that of its callees, but Numba looks only at the caller's own file.
    """
    file = Path(function.__code__.co_filename)
    try:
        found = _Cache(function)
    except RuntimeError:
        if file.exists():  # a rule typed at a prompt has no file, and is simply not cached
            _warn_of_no_cache()
        return NullCache()
    if file.is_relative_to(_HOME):
        key = _our_digest(file.parent.name == "geometry")
    else:
        _users_files.add(file)
        key = _our_digest(False) + _digest(_users_files)
    # Numba compares this before it unpickles an index, which may name types that are gone.
    found._cache_file._version = (numba.__version__, key)
    return found


def awaits_compiling(kernel: Any) -> bool:
    """Whether a kernel has a cache on disk, with nothing in it yet."""
    found = getattr(kernel, "_cache", None)
    return isinstance(found, FunctionCache) and not found._cache_file._load_index()


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Compiling makes millions of objects, and looking for cycles among them adds a tenth to it."""
    was_on = gc.isenabled()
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
            dispatcher._cache = _disk_cache(function)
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
        resolve = dispatcher.get_call_template
        dispatcher.get_call_template = lambda args, kws: resolve(tuple(map(_widened, args)), kws)
    if not (file := Path(function.__code__.co_filename)).is_relative_to(_HOME):
        _users_files.add(file)
    return dispatcher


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
    made._cache = _disk_cache(function)
    with _collector_paused():
        made.compile()
    return made
