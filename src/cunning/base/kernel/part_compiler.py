"""A patch to Numba's private parts, with which a world compiles a quarter sooner."""

from collections.abc import Callable
from typing import Any

from numba.core.compiler import Compiler


class PartCompiler(Compiler):  # type: ignore[misc]
    """Leaves a part as LLVM code, which the kernels that link it optimise.

    Numba would optimise it, with all that it calls, and make machine code of it that nothing ever runs.
    """

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        library = self.state.library = self.state.targetctx.codegen().create_library(function.__qualname__)

        def keep_for_linking() -> None:
            library._finalized = True
            library._get_module_for_linking()  # it keeps a copy
            for each in library._final_module.functions:
                if not each.is_declaration:
                    each.linkage = "available_externally"

        library._optimize_final_module = keep_for_linking
        return super().compile_extra(function)
