"""The one way in which a function becomes a kernel."""

import math
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload, register_jitable

from cunning.base.kernel.cache import KernelCache
from cunning.base.kernel.part_compiler import PartCompiler

F = TypeVar("F", bound=Callable[..., Any])

# Kernels never allocate, so they need no reference counts (`_nrt`), which cost an atomic operation for each
# array at each call. There is no fastmath: NaN marks a missing sense, and one seed must give one result.
_OPTIONS = {"nogil": True, "boundscheck": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

if numba.version_info.short == (0, 62):  # the last for Intel Macs lacks `exp2`, which LLVM makes of this power
    overload(math.exp2)(lambda exponent: lambda exponent: 2.0**exponent)


def jit(function: F) -> F:
    """A kernel that Python may call. Its first call waits until it is compiled, or loaded from the cache."""
    kernel = numba.njit(function, **_OPTIONS)
    if not numba.config.DISABLE_JIT:
        kernel._cache = KernelCache(kernel)
    return cast(F, kernel)


def direct(kernel: F, *sample: Any) -> F:
    """The kernel, compiled now for arguments like these, and called without a look at their types.

    That look costs more than a whole decision. Arguments of any other type would crash the process.
    """
    if not hasattr(kernel, "overloads"):  # NUMBA_DISABLE_JIT is set
        return kernel
    return cast(F, cast(Any, kernel).compile(tuple(map(numba.typeof, sample))))


def part(function: F) -> F:
    """A part of a kernel: compiled into the kernels that call it, and plain Python when Python calls it."""
    return _as_part(function, forceinline=False)


def inline(function: F) -> F:
    """A part that is small and hot enough to be copied into each caller."""
    return _as_part(function, forceinline=True)


def spliced(function: F) -> F:
    """A part that is compiled only within its caller.

    For one that joins large parts, which each level would optimise again, or that returns a tuple with a record.
    """
    return _as_part(function, inline="always")


def peek(function: F) -> F:
    """An inlined part that checks no bounds, as its indices come from our own tables.

    It writes only where it has been checked to fit, as by `put`.
    """
    return _as_part(function, forceinline=True, boundscheck=False)


def sweep(function: F) -> F:
    """An inlined loop that checks no bounds, and so is vectorised. It must stop at the shortest of its arrays."""
    return _as_part(function, forceinline=True, boundscheck=False)


def _as_part(function: F, **options: object) -> F:
    cast(Any, function).part_options = options  # for the digest
    return cast(F, register_jitable(pipeline_class=PartCompiler, **(_OPTIONS | options))(function))


@inline
def put(grid: Any, row: int, column: int, value: float) -> None:
    grid[row, column] = value
