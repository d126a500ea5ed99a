"""How the LLVM code of kernels becomes machine code: optimised once, in the entry that calls it.

Numba would link, optimise and assemble each function with all its callees, at every level.
"""

from typing import Any

import numba
from llvmlite.binding import Linkage
from numba.core.codegen import JITCodeLibrary


class EntryLibrary(JITCodeLibrary):
    """It skips Numba's two early rounds of optimising, which serve to prune reference counts."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        if numba.version_info.short < (0, 62):  # which has LLVM's older pass managers
            super()._optimize_final_module()
        else:
            manager, builder = self._codegen._module_pass_manager()
            manager.run(self._final_module, builder)


class SubroutineLibrary(EntryLibrary):
    """It holds one function as it was lowered, and gathers its callees only when an entry asks."""

    def finalize(self) -> None:
        self._own = self._final_module.clone()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = Linkage.available_externally  # so it is not assembled here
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
            if not function.is_declaration and function.linkage == Linkage.external:
                function.linkage = Linkage.linkonce_odr  # another callee may bring it too
        return module
