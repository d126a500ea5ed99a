"""Where a kernel's machine code is kept between runs.

Numba's own cache does not suit a library. It misses an edit to a callee in another file, will not
read a folder that it cannot write, and has an index over which two processes can race. Here each
kernel, signature and processor has one file, which says what sources it was made from.
"""

import hashlib
import pickle
import sys
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numba.misc.appdirs import AppDirs

from woodgrain._base.errors import InputError
from woodgrain._base.files import replacing

_HOME = Path(__file__).parent


class NotKeptWarning(UserWarning, InputError):
    """Where it is made an error, as in `warmup`, it is the user's to put right."""


def disk_cache(function: Any) -> Any:
    """A user's kernel gets none, since we cannot know all that it calls."""
    file = Path(function.__code__.co_filename)
    return DiskCache(file, function.__qualname__) if file.is_relative_to(_HOME) else NullCache()


class DiskCache(NullCache):
    def __init__(self, file: Path, name: str) -> None:
        self.file, self.name = file, name

    def load_overload(self, signature: Any, context: Any) -> Any:
        for stored in self._current(_digest(repr(signature).encode())):
            rtsys.initialize(context)  # the rest of Numba's start-up is needed only to compile
            return CompileResult._rebuild(context, *pickle.loads(stored))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        stored, name = dumps(result._reduce()), self._file_name(_digest(repr(signature).encode()))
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
        return _digest(_sources(self.file.parent.name == "geometry") + stored).encode()

    def _file_name(self, signature: str) -> str:
        """A later version overwrites the same file, so the folder does not grow."""
        processor = cpu_target.target_context.codegen().magic_tuple()
        owner = _digest(repr((str(self.file), sys.implementation.cache_tag, processor)).encode())
        return f"{self.name}.{owner}.{signature}.kernel"

    def _folders(self) -> list[Path]:
        if numba.config.CACHE_DIR:
            return [Path(numba.config.CACHE_DIR, "woodgrain")]
        return [_HOME / "__pycache__", Path(AppDirs("numba", False).user_cache_dir, "woodgrain")]


@cache
def _sources(geometry: bool) -> bytes:
    """The geometry kernels and the others never call each other, so each set has its own."""
    files = (f for f in _HOME.glob("*/*.py") if (f.parent.name == "geometry") == geometry)
    text = b"".join(f.read_bytes() for f in sorted({*_HOME.glob("*.py"), *files}))
    return _digest(numba.__version__.encode() + text).encode()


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
