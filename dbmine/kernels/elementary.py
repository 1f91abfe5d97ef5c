"""The exponential and the logarithm as plain arithmetic, which vectorises where calls of the C library do not.

Both are right to a few units in the last place.
"""

import math
from collections.abc import Callable
from typing import Any

from numba.core import types
from numba.extending import intrinsic

from dbmine.kernels.compiling import inlined

LARGEST_POWER = 700.0
# ln(2) in two parts, of which the first times a small whole number is exact.
_LN2_LEADING = math.floor(math.log(2) * 2**32) / 2**32
_LN2_REST = 1.9082149292705877e-10
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13, -1, -1))
_ATANH_SERIES = tuple(2 / power for power in range(21, 0, -2))
_ROOT_OF_TWO = math.sqrt(2)
_BIAS, _FRACTION_BITS = 1023, 52


def _reinterpreting(source: Any, result: Any) -> Callable[[Any], Any]:
    def typed(_typing: Any, _value: Any) -> Any:
        return result(source), lambda context, builder, _, args: builder.bitcast(
            args[0], context.get_value_type(result)
        )

    function: Callable[[Any], Any] = intrinsic(typed)
    return function


_bits: Callable[[float], int] = _reinterpreting(types.float64, types.int64)
_from_bits: Callable[[int], float] = _reinterpreting(types.int64, types.float64)
# Adding this rounds to a whole number, and leaves that in the lowest bits.
_ROUNDER = 1.5 * (1 << _FRACTION_BITS)


@inlined
def exp(power: float) -> float:
    """Of a power that is first brought within `LARGEST_POWER` of 0."""
    power = min(max(power, -LARGEST_POWER), LARGEST_POWER)
    rounded = power * (1 / math.log(2)) + _ROUNDER
    doublings = rounded - _ROUNDER
    rest = power - doublings * _LN2_LEADING - doublings * _LN2_REST
    return _polynomial(_EXP_SERIES, rest) * _from_bits((_bits(rounded) + _BIAS) << _FRACTION_BITS)


@inlined
def log1p(value: float) -> float:
    """Of a finite value that is not negative."""
    exponent = _bits((1 + value) * _ROOT_OF_TWO) >> _FRACTION_BITS
    nearest = _from_bits(exponent << _FRACTION_BITS)  # the power of two that is nearest to 1 + value
    ratio = (value + (1 - nearest)) / (value + (1 + nearest))
    doublings = _from_bits(_bits(_ROUNDER) + exponent - _BIAS) - _ROUNDER
    return doublings * math.log(2) + ratio * _polynomial(_ATANH_SERIES, ratio * ratio)


@inlined
def _polynomial(factors: tuple[float, ...], x: float) -> float:
    total = 0.0
    for at in range(len(factors)):
        total = total * x + factors[at]
    return total
