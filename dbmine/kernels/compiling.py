"""How kernels are compiled, and the few machine instructions that numba does not offer."""

import functools
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Codes: TypeAlias = NDArray[np.int32]
Words: TypeAlias = NDArray[np.uint64]
Floats: TypeAlias = NDArray[np.float64]
Flags: TypeAlias = NDArray[np.bool_]

_F = TypeVar("_F", bound=Callable[..., Any])
_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
_SHARED = [Path(__file__).with_name(name) for name in ("elementary.py", "lanes.py", "tiles.py")]  # by subpackages


def kernel(function: _F, **options: object) -> _F:
    """For a function that Python calls. numba's own threading stays out, as DuckDB calls from many threads."""
    compiled: Any = numba.njit(cache=True, **_OPTIONS, **options)(function)
    if (folder := Path(function.__code__.co_filename).parent) != Path(__file__).parent:
        compiled._cache._cache_file._source_stamp = _stamp(folder)  # numba itself watches only the kernel's file
    return cast(_F, compiled)


def lean_kernel(function: _F) -> _F:
    """A `kernel` that allocates nothing and returns no array. It is spared the counting of references to arrays."""
    return kernel(function, _nrt=False)


def helper(function: _F, **options: object) -> _F:
    """For a function that only kernels of the same file or subpackage call: the cache notices no other changes."""
    return cast(_F, numba.njit(no_cpython_wrapper=True, **_OPTIONS, **options)(function))


def summing(function: _F) -> _F:
    """A `helper` whose sums may be taken in any order, so that they vectorise. NaN and infinities are kept."""
    return helper(function, fastmath={"reassoc", "contract"})


def inner(function: _F) -> _F:
    """A `helper` that allocates nothing and returns no array. It is spared the counting of references to arrays."""
    return helper(function, _nrt=False)


def embedded(function: _F) -> _F:
    """An `inner` helper that becomes part of its caller, so that tuples of arrays cost nothing to pass."""
    return helper(function, _nrt=False, forceinline=True)


def inlined(function: _F) -> _F:
    """A `helper` that becomes part of the loop that calls it, so that the loop can vectorise."""
    return helper(function, forceinline=True, fastmath={"contract"})


@functools.cache
def _stamp(folder: Path) -> int:
    return zlib.crc32(b"".join(path.read_bytes() for path in [*sorted(folder.glob("*.py")), *_SHARED]))


def _count_bits(_typing: Any, _word: Any) -> Any:
    return types.int64(types.uint64), lambda _context, builder, _signature, args: builder.ctpop(args[0])


def _take_ticket(_typing: Any, counter: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        first = context.make_array(counter)(context, builder, args[0]).data
        return builder.atomic_rmw("add", first, context.get_constant(types.int64, 1), "monotonic")

    return types.int64(counter), generate


def _replace_if(_typing: Any, array: Any, _index: Any, _old: Any, _new: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        entry = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        return builder.extract_value(builder.cmpxchg(entry, args[2], args[3], "seq_cst"), 1)

    return types.boolean(array, types.int64, types.int64, types.int64), generate


def _lowest_bit(_typing: Any, _word: Any) -> Any:
    return types.int64(types.int64), lambda _context, builder, _signature, args: builder.cttz(args[0], cgutils.true_bit)


def _prefetch(_typing: Any, array: Any, _index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> None:
        entry = builder.gep(context.make_array(array)(context, builder, args[0]).data, [args[1]])
        signature = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        fetch = builder.module.declare_intrinsic("llvm.prefetch", [cgutils.voidptr_t], signature)
        builder.call(fetch, [builder.bitcast(entry, cgutils.voidptr_t), *map(cgutils.int32_t, (0, 3, 1))])

    return types.void(array, types.int64), generate


# Keeps numba from compiling a helper again for a literal argument, and from mixing signed with unsigned.
int64 = cast(Callable[[Any], int], np.int64)
count_bits: Callable[[Any], int] = intrinsic(_count_bits)
# Starts to bring array[index] into the cache.
prefetch: Callable[[NDArray[Any], int], None] = intrinsic(_prefetch)
# Adds one to the counter's first entry, atomically, and returns what it held.
take_ticket: Callable[[Ints], int] = intrinsic(_take_ticket)
# Sets array[index] to a new value if it has the old one, atomically, and returns whether it did.
replace_if: Callable[[Ints, int, int, int], bool] = intrinsic(_replace_if)
# The place of the lowest bit that is set. There must be one.
lowest_bit: Callable[[int], int] = intrinsic(_lowest_bit)
