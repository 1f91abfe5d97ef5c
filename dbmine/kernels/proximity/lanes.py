"""Tries four queries against sixteen points in single precision, with all 64 sums in vector registers.

It works on differences, not on dot products, so its error grows with the points' size and not with its square, and
it can give up as soon as all sums are too great.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

# How the gaps of the columns add up. But for the first, each gap has a cap, and is 0 where a value is missing.
PLAIN_SQUARES, SQUARES, SUM, LARGEST = range(4)
QUERIES, LANES = 4, 16

_COLUMNS_BETWEEN_CHECKS = 16
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_ZEROS = ir.Constant(_VECTOR, None)
_WORD = ir.IntType(64)


def _spread(builder: Any, pointer: Any, index: Any) -> Any:
    first = builder.insert_element(_ZEROS, builder.load(builder.gep(pointer, [index])), cgutils.int32_t(0))
    return builder.shuffle_vector(first, _ZEROS, ir.Constant(ir.VectorType(cgutils.int32_t, LANES), None))


def _added(builder: Any, norm: int, total: Any, gap: Any, cap: Any) -> Any:
    def chosen(comparison: str, a: Any, b: Any) -> Any:
        return builder.select(builder.fcmp_ordered(comparison, a, b), a, b)

    if norm != PLAIN_SQUARES:
        size = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_VECTOR, [_VECTOR]), "llvm.fabs.v16f32")
        gap = chosen("<", chosen(">", builder.call(size, [gap]), _ZEROS), cap)
    if norm == LARGEST:
        return chosen(">", gap, total)
    part = gap if norm == SUM else builder.fmul(gap, gap, flags=["contract"])
    return builder.fadd(total, part, flags=["contract"])


def _emit(builder: Any, norm: int, arrays: list[Any], first: Any, stride: Any, width: Any, result: Any) -> None:
    queries, limits, chosen, caps, lanes = arrays
    rows = [builder.load(builder.gep(chosen, [_WORD(at)])) for at in range(QUERIES)]
    totals = [cgutils.alloca_once(builder, _VECTOR) for _ in rows]
    for total in totals:
        builder.store(_ZEROS, total)
    step = _WORD(_COLUMNS_BETWEEN_CHECKS)
    done = builder.append_basic_block()
    with cgutils.for_range_slice(builder, _WORD(0), width, step) as (start, _):
        stop = builder.add(start, step)
        stop = builder.select(builder.icmp_signed("<", stop, width), stop, width)
        with cgutils.for_range_slice(builder, start, stop, _WORD(1)) as (column, _):
            place = builder.gep(lanes, [builder.add(first, builder.mul(column, stride))])
            values = builder.load(builder.bitcast(place, _VECTOR.as_pointer()), align=4)
            cap = _spread(builder, caps, column)
            for row, total in zip(rows, totals, strict=True):
                gap = builder.fsub(values, _spread(builder, builder.gep(queries, [builder.mul(row, width)]), column))
                builder.store(_added(builder, norm, builder.load(total), gap, cap), total)
        bits = _WORD(0)
        for at, (row, total) in enumerate(zip(rows, totals, strict=True)):
            is_near = builder.fcmp_ordered("<=", builder.load(total), _spread(builder, limits, row))
            own = builder.zext(builder.bitcast(is_near, ir.IntType(LANES)), _WORD)
            bits = builder.or_(bits, builder.shl(own, _WORD(LANES * at)))
        builder.store(bits, result)
        with builder.if_then(builder.icmp_signed("==", bits, _WORD(0))):
            builder.branch(done)
    builder.branch(done)
    builder.position_at_end(done)


def _near_lanes(
    _typing: Any, _norm: Any, queries: Any, limits: Any, chosen: Any, caps: Any, lanes: Any, _first: Any, _stride: Any
) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        arrays = [context.make_array(signature.args[at])(context, builder, args[at]) for at in range(1, 6)]
        result = cgutils.alloca_once_value(builder, _WORD(0))
        for norm in (PLAIN_SQUARES, SQUARES, SUM, LARGEST):
            with builder.if_then(builder.icmp_signed("==", args[0], _WORD(norm))):
                _emit(builder, norm, [array.data for array in arrays], args[6], args[7], arrays[3].nitems, result)
        return builder.load(result)

    return types.int64(types.int64, queries, limits, chosen, caps, lanes, types.int64, types.int64), generate


# (norm, queries, limits, chosen, caps, lanes, first, stride): sixteen bits for each of the first four `chosen` queries,
# set for the points within its limit. Their values in a column start at lanes[first + column * stride].
near_lanes: Callable[..., int] = intrinsic(_near_lanes)
