"""How the engine's loops are declared and run.

Kernels never allocate: the caller owns every array. That lets numba drop reference counting,
which would otherwise cost more than the arithmetic in small nodes.
"""

import ctypes
import time
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import types
from numba.extending import is_jitted, lower_builtin, type_callable
from numpy.typing import NDArray

from dtgui.engine import compiled
from dtgui.feedback import Progress, no_progress

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "_nrt": False,
    "no_cfunc_wrapper": True,
}
_PART: dict[str, Any] = {**_OPTIONS, "no_cpython_wrapper": True}
# Up to this many cells, plain Python gives a tree sooner than waiting for the compiler would.
INTERPRETED_CELLS = 50_000
# numba compiles a function again for each literal or narrower integer that it is passed.
as_int = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    """A loop that Python calls, through `runnable`."""
    config: Any = numba.config
    users_folder, config.CACHE_DIR = config.CACHE_DIR, str(compiled.CACHE)
    dispatcher = numba.njit(**_OPTIONS, cache=True)(function)
    config.CACHE_DIR = users_folder
    return cast(Function, dispatcher)


def step(function: Function) -> Function:
    """A part of a kernel. Unless told, it would inherit `forceinline` from its caller."""
    return cast(Function, numba.njit(**_PART, forceinline=False)(function))


def inlined(function: Function) -> Function:
    """A part of a kernel that runs too often to pay for a call."""
    return cast(Function, numba.njit(**_PART, forceinline=True)(function))


def runnable(function: Function) -> Function:
    """The compiled kernel or, while that is not to be had, the same source as plain Python."""
    return function if compiled.ready() else cast(Function, interpreted(function))


def wait_if_large(cells: int, progress: Progress = no_progress) -> None:
    while cells > INTERPRETED_CELLS and not compiled.ready():
        progress(0.0)
        time.sleep(0.05)


@cache
def interpreted(dispatcher: Any) -> Callable[..., Any]:
    source = dispatcher.py_func
    names = dict(source.__globals__)
    for name in source.__code__.co_names:
        if name in names and is_jitted(names[name]):
            names[name] = interpreted(names[name])
    return FunctionType(source.__code__, names)


def address(array: NDArray) -> int:
    return array.ctypes.data


def array_at(start: int, length: int, dtype: type) -> NDArray:
    """A view of a contiguous array that the caller keeps alive.

    Columns are passed by address so that a table need not be copied into one matrix.
    """
    size = int(length) * np.dtype(dtype).itemsize
    return np.frombuffer(memoryview((ctypes.c_char * size).from_address(int(start))), dtype)


# The compiled form of `array_at`. `numba.carray` is not allowed without reference counting.
@type_callable(array_at)
def _type_array_at(context: Any) -> Any:
    return lambda start, length, dtype: types.Array(dtype.instance_type, 1, "C")


@lower_builtin(array_at, types.int64, types.int64, types.NumberClass)
def _lower_array_at(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.return_type)(context, builder)
    size = context.get_constant(types.intp, signature.return_type.dtype.bitwidth // 8)
    data = builder.inttoptr(arguments[0], array.data.type)
    shape = [arguments[1]]
    context.populate_array(
        array, data=data, shape=shape, strides=[size], itemsize=size, meminfo=None
    )
    return array._getvalue()
