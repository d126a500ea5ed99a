"""How the LLVM code of kernels becomes machine code: optimised once, in the entry that calls it.

Numba would link, optimise and assemble each function with all its callees, at every level.
"""

from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core.codegen import JITCodeLibrary


class EntryLibrary(JITCodeLibrary):
    """It skips Numba's two early rounds of optimising, which serve to prune reference counts."""

    unrolls = False  # unrolling loops adds half to LLVM's time

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        if numba.version_info.short < (0, 62):  # which has LLVM's older pass managers
            super()._optimize_final_module()
            return
        tuning = llvm.create_pipeline_tuning_options(speed_level=int(numba.config.OPT))
        tuning.loop_vectorization = bool(numba.config.LOOP_VECTORIZE)
        tuning.slp_vectorization = bool(numba.config.SLP_VECTORIZE)
        tuning.loop_unrolling = self.unrolls
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class CallbackLibrary(EntryLibrary):
    unrolls = True  # split rules, unlike the other kernels, are a few percent faster for it


class SubroutineLibrary(EntryLibrary):
    """It holds one function as it was lowered, and gathers its callees only when an entry asks."""

    def finalize(self) -> None:
        self._own = self._final_module.clone()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = llvm.Linkage.available_externally  # so it is not assembled here
        self._finalize_final_module()

    def _verify_declare_only_symbols(self) -> None:
        """Its callees are missing on purpose. The entry checks for them."""

    def _get_module_for_linking(self) -> Any:
        self._ensure_finalized()
        ours, others = [self], {}
        for library in ours:
            for callee in library._linking_libraries:
                if not isinstance(callee, SubroutineLibrary):
                    others[callee] = callee._get_module_for_linking()
                elif callee not in ours:
                    ours.append(callee)
        module = self._own.clone()
        # The others come last, since the linker takes from them only what is already called.
        for part in (*(library._own for library in ours[1:]), *others.values()):
            module.link_in(part, preserve=True)
        for function in module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = llvm.Linkage.linkonce_odr  # another callee may bring it too
        return module
