"""Where a kernel's machine code is kept between runs.

Numba's own cache misses an edit to a callee in another file, will not read a folder that it cannot
write, and has an index over which two processes can race. In `DiskCache` each kernel, signature and
processor has one file, which says what sources it was made from. That needs Numba's private form
of a compiled function, so a Numba that is newer than `NEWEST_TESTED` keeps its own cache.
"""

import hashlib
import pickle
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba

from woodgrain._base.errors import InputError
from woodgrain._base.files import replacing

NEWEST_TESTED = (0, 68)  # raise it once tests/test_jit.py passes with the higher value
_HOME = Path(__file__).parent


class NotKeptWarning(UserWarning, InputError):
    """Where it is made an error, as in `warmup`, it is the user's to put right."""


def cached(jit: Callable[[Any], Any], function: Any) -> Any:
    """`jit(function)`, with a cache. A user's kernel gets none, since its callees are unknown."""
    file = Path(function.__code__.co_filename)
    if not file.is_relative_to(_HOME):
        return jit(function)
    if numba.version_info.short <= NEWEST_TESTED:
        dispatcher = jit(function)
        dispatcher._cache = DiskCache(file, function.__qualname__, dispatcher.targetctx)
        return dispatcher
    # Numba names its files after the function, so other sources never find this code.
    function.__qualname__ = f"{function.__name__}_{_sources(file)}"
    dispatcher = jit(function)
    try:
        dispatcher.enable_caching()
    except RuntimeError:  # no folder is writable
        _warn_once()
    return dispatcher


def awaits_compiling(kernel: Any) -> bool:
    """Whether a kernel has a `DiskCache`, with nothing in it yet."""
    found = getattr(kernel, "_cache", None)
    return isinstance(found, DiskCache) and found.is_empty()


class DiskCache:
    cache_path = None  # Numba shows it in a kernel's `stats`

    def __init__(self, file: Path, name: str, context: Any) -> None:
        self.file, self.name, self.context = file, name, context

    def load_overload(self, signature: Any, context: Any) -> Any:
        from numba.core.compiler import CompileResult
        from numba.core.runtime import rtsys

        for stored in self._current(_digest(repr(signature).encode())):
            rtsys.initialize(context)  # the rest of Numba's start-up is needed only to compile
            return CompileResult._rebuild(context, *pickle.loads(stored))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        from numba.core.serialize import dumps

        # The annotated source takes long to write out, and serves only `inspect_types`.
        stored = dumps(result._replace(type_annotation="")._reduce())
        name = self._file_name(_digest(repr(signature).encode()))
        for folder in self._folders():
            with suppress(OSError, InputError):
                folder.mkdir(parents=True, exist_ok=True)
                with replacing(folder / name) as stream:
                    stream.write(self._seal(stored) + b"\n" + stored)
                return
        _warn_once()

    def is_empty(self) -> bool:
        """Whether no signature is stored for this processor and these sources."""
        return next(self._current("*"), None) is None

    def _current(self, signature: str) -> Iterator[bytes]:
        """What is stored whole, from today's sources. Any other file is as good as absent."""
        for folder in self._folders():
            with suppress(OSError):
                for path in folder.glob(self._file_name(signature)):
                    seal, _, stored = path.read_bytes().partition(b"\n")
                    if seal == self._seal(stored):
                        yield stored

    def _seal(self, stored: bytes) -> bytes:
        return _digest(_sources(self.file).encode() + stored).encode()

    def _file_name(self, signature: str) -> str:
        """A later version overwrites the same file, so the folder does not grow."""
        processor = self.context.codegen().magic_tuple()
        owner = _digest(repr((str(self.file), sys.implementation.cache_tag, processor)).encode())
        return f"{self.name}.{owner}.{signature}.kernel"

    def _folders(self) -> list[Path]:
        from numba.misc.appdirs import AppDirs

        if numba.config.CACHE_DIR:
            return [Path(numba.config.CACHE_DIR, "woodgrain")]
        return [_HOME / "__pycache__", Path(AppDirs("numba", False).user_cache_dir, "woodgrain")]


def _sources(file: Path) -> str:
    """A digest of all the code that a kernel in `file` could call, and of its compiler."""
    return _sources_of(geometry=file.parent.name == "geometry")


@cache
def _sources_of(geometry: bool) -> str:
    """The geometry kernels and the others never call each other, so each set has its own."""
    files = (f for f in _HOME.glob("*/*.py") if (f.parent.name == "geometry") == geometry)
    text = b"".join(f.read_bytes() for f in sorted({*_HOME.glob("*.py"), *files}))
    return _digest(f"{numba.__version__} {llvmlite.__version__}".encode() + text)


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


@cache
def _warn_once() -> None:
    warnings.warn(
        "woodgrain cannot store its compiled code, so every run compiles it again. "
        "Set NUMBA_CACHE_DIR to a writable folder with some free space.",
        NotKeptWarning,
        stacklevel=2,
    )
