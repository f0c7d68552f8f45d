"""Where we reach into Numba, to compile and start sooner. An untested release goes without the riskier ones."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numba
from numba.core.compiler import Compiler
from numba.core.serialize import dumps

from cunning.base.kernel.cache import CheckedFiles

_IS_TESTED = numba.version_info.short == (0, 68)


class _LinkOnly(Compiler):  # type: ignore[misc]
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


PartCompiler = _LinkOnly if _IS_TESTED else Compiler


def compile_once_for_all_constants(compiled: Any) -> None:
    """Or Numba compiles a function again for each constant that a kernel calls it with."""
    typed = compiled.get_call_template
    compiled.get_call_template = lambda kinds, named: typed(tuple(map(numba.types.unliteral, kinds)), named)


def take_over_cache(kernel: Any) -> None:
    cache: Any = getattr(kernel, "_cache", None)
    if not hasattr(cache, "_cache_file"):
        return
    cache._cache_file = CheckedFiles(cache._cache_file, dumps)
    cache.save_overload = _unless_the_disk_fails()(cache.save_overload)
    if _IS_TESTED:  # Numba would first import all that compiling needs, which is a third of a warm start
        cache.load_overload = _unless_the_disk_fails()(cache._load_overload)


@contextmanager
def _unless_the_disk_fails() -> Iterator[None]:
    """A kernel that cannot be saved or loaded still runs."""
    with suppress(OSError):
        yield
