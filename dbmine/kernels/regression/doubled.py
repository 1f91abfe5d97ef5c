"""Arithmetic that has about 32 digits if an operand is doubled, and is the ordinary one otherwise.

A doubled number is the unevaluated sum of two doubles. It travels as a complex number, whose real part is the value
rounded to a double. So one kernel serves both precisions, and numpy can hold its arrays.
"""

from collections.abc import Callable
from typing import Any

from numba.core import types
from numba.extending import intrinsic, overload

_Operation = Callable[[Any, Any], Any]


def _fused(_typing: Any, _a: Any, _b: Any, _c: Any) -> Any:
    return types.float64(*[types.float64] * 3), lambda _context, builder, _signature, args: builder.fma(*args)


# a * b + c, rounded once.
_multiply_add: Callable[[float, float, float], float] = intrinsic(_fused)


def _or_plainly(plain: _Operation) -> Callable[[_Operation], _Operation]:
    def declare(doubled: _Operation) -> _Operation:
        def choose(a, b):  # type: ignore[no-untyped-def]  # numba wants the three signatures to be equal
            return doubled if types.complex128 in (a, b) else plain

        overload(doubled, jit_options={"error_model": "numpy"}, strict=False)(choose)
        return doubled

    return declare


@_or_plainly(lambda a, b: a + b)
def plus(a: Any, b: Any) -> Any:
    high = a.real + b.real
    share = high - a.real
    low = (a.real - (high - share)) + (b.real - share) + (a.imag + b.imag)
    rounded = high + low
    return complex(rounded, low - (rounded - high))


@_or_plainly(lambda a, b: a * b)
def times(a: Any, b: Any) -> Any:
    high = a.real * b.real
    low = _multiply_add(a.real, b.real, -high) + (a.real * b.imag + a.imag * b.real)
    rounded = high + low
    return complex(rounded, low - (rounded - high))


@_or_plainly(lambda a, b: a / b)
def over(a: Any, b: Any) -> Any:
    rough = complex(a.real / b.real)
    return plus(rough, plus(a, -times(rough, b)).real / b.real)
