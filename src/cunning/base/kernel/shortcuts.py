"""Where we reach into Numba, mostly to compile sooner. They are why pyproject.toml fixes its release."""

import math
from collections.abc import Callable
from typing import Any

import numba
from numba.core.compiler import Compiler
from numba.extending import overload

if numba.version_info.short == (0, 62):  # the last for Intel Macs lacks `exp2`, which LLVM makes of this power
    overload(math.exp2)(lambda exponent: lambda exponent: 2.0**exponent)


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


def compile_once_for_all_constants(compiled: Any) -> None:
    """Or Numba compiles a function again for each constant that a kernel calls it with."""
    typed = compiled.get_call_template
    compiled.get_call_template = lambda kinds, named: typed(tuple(map(numba.types.unliteral, kinds)), named)
