"""Numba's compiler, less the work that is wasted on kernels which count no references."""

from collections.abc import Iterator
from contextlib import contextmanager
from inspect import iscode
from typing import Any

from numba import types
from numba.core.compiler import Compiler
from numba.core.typed_passes import IRLegalization, NativeLowering, NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes

from woodgrain._kernels.libraries import CallbackLibrary, EntryLibrary, SubroutineLibrary
from woodgrain._kernels.lowering import LeanLowering

# They inline closures, fuse expressions on whole arrays, and release each variable after its use.
_RARELY_NEEDED = (InlineClosureLikes, NopythonRewrites, IRLegalization)


class LeanCompiler(Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        state, codegen = self.state, self.state.targetctx.codegen()
        if state.flags.no_cpython_wrapper and state.flags.no_cfunc_wrapper:
            state.library = SubroutineLibrary(codegen, "subroutine")
        else:
            kind = CallbackLibrary if state.flags.no_cpython_wrapper else EntryLibrary
            state.library = kind(codegen, "entry")
            state.library.enable_object_caching()

    def compile_extra(self, function: Any) -> Any:
        with _signatures_remembered():
            return super().compile_extra(function)

    def define_pipelines(self) -> list[Any]:
        [manager] = super().define_pipelines()
        function = self.state.func_id
        plain = not function.is_generator and not any(map(iscode, function.code.co_consts))
        manager.passes = [
            (LeanLowering if step is NativeLowering else step, description)
            for step, description in manager.passes
            if not (plain and step in _RARELY_NEEDED)
        ]
        manager.finalize()
        return [manager]


@contextmanager
def _signatures_remembered() -> Iterator[None]:
    """Numba tries dozens of templates for each `+` and `[]`, again in each round of inference.

    The stand-in lasts for one entry and its callees. Numba's lock is held for all that time, so no
    other thread compiles with it.
    """
    if "get_call_type" in vars(types.Function):  # a caller has put it there
        yield
        return
    resolve = types.Function.get_call_type  # which it inherits
    known: dict[tuple[Any, ...], Any] = {}

    def remembered(function: Any, context: Any, args: Any, kws: Any) -> Any:
        if kws:
            return resolve(function, context, args, kws)
        key = (function, *args)
        if (found := known.get(key)) is None:
            found = known[key] = resolve(function, context, args, kws)
        return found

    types.Function.get_call_type = remembered
    try:
        yield
    finally:
        del types.Function.get_call_type
