"""How the engine's loops are declared to numba.

Kernels never allocate: the caller owns every array. That lets numba drop reference counting,
which would otherwise cost more than the arithmetic in small nodes.
"""

import ctypes
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import types
from numba.core.caching import FunctionCache
from numba.extending import lower_builtin, type_callable
from numpy.typing import NDArray

from dtgui.engine import compiler

Function = TypeVar("Function", bound=Callable[..., Any])
_njit: Any = numba.njit
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
# An index masked with this cannot be negative, so numba leaves out its test for that.
UINT32 = 0xFFFFFFFF
# numba compiles a function again for each literal or narrower integer that it is passed.
as_int = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    """A loop that Python calls, through `compiler.runnable`."""
    dispatcher = _njit(function, **_OPTIONS)
    dispatcher._cache = _CheckedCache(function)
    return dispatcher


def step(function: Function) -> Function:
    """A part of a kernel. Unless told, it would inherit `forceinline` from its caller."""
    return _njit(function, **_OPTIONS, no_cpython_wrapper=True, forceinline=False)


def inlined(function: Function) -> Function:
    """A part of a kernel that runs too often to pay for a call."""
    return _njit(function, **_OPTIONS, no_cpython_wrapper=True, forceinline=True)


class _CheckedCache(FunctionCache):
    """numba's cache with a checksum, since numba would run whatever a damaged file holds."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._folder = compiler.CACHE / function.__name__
        config: Any = numba.config
        users_folder, config.CACHE_DIR = config.CACHE_DIR, str(self._folder)
        super().__init__(function)
        config.CACHE_DIR = users_folder

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        if compiler.is_intact(self._folder):
            return super().load_overload(sig, target_context)
        for file in compiler.cached_files(self._folder):
            with suppress(OSError):
                file.unlink()
        return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # A full disk costs only time at the next launch.
            super().save_overload(sig, data)
            compiler.write_checksum(self._folder)


def array_at(address: int, length: int, dtype: type) -> NDArray:
    """A view of a contiguous array that the caller keeps alive.

    Columns are passed by address so that a table need not be copied into one matrix.
    """
    size = int(length) * np.dtype(dtype).itemsize
    return np.frombuffer(memoryview((ctypes.c_char * size).from_address(int(address))), dtype)


# The compiled form of `array_at`. `numba.carray` is not allowed without reference counting.
@type_callable(array_at)
def _type_array_at(context: Any) -> Any:
    return lambda address, length, dtype: types.Array(dtype.instance_type, 1, "C")


@lower_builtin(array_at, types.int64, types.int64, types.NumberClass)
def _lower_array_at(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.return_type)(context, builder)
    size = context.get_constant(types.intp, signature.return_type.dtype.bitwidth // 8)
    data = builder.inttoptr(arguments[0], array.data.type)
    layout = {"shape": [arguments[1]], "strides": [size], "itemsize": size}
    context.populate_array(array, data=data, meminfo=None, **layout)
    return array._getvalue()
