"""Eight doubles that are worked on at once, for loops whose sums must stay in registers.

LLVM cuts them to the machine's own vectors. They have +, - and *, and a product fuses with a sum.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, overload, register_model

from dbmine.kernels.compiling import Floats

LANES = 8
Lanes: TypeAlias = Any

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_PLACES = ir.VectorType(cgutils.int32_t, LANES)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_TYPE = _LanesType("Lanes")
register_model(_LanesType)(lambda manager, own: models.PrimitiveModel(manager, own, _VECTOR))


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    first = context.make_array(signature.args[0])(context, builder, args[0]).data
    return builder.bitcast(builder.gep(first, [args[1]]), _VECTOR.as_pointer())


def _load(_typing: Any, array: Any, _place: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=8)

    return _TYPE(array, types.int64), generate


def _load_some(_typing: Any, array: Any, _place: Any, _count: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = ir.VectorType(ir.IntType(64), LANES)
        count = builder.insert_element(wide(None), args[2], cgutils.int32_t(0))
        mask = builder.icmp_signed("<", wide([*range(LANES)]), builder.shuffle_vector(count, count, _PLACES(None)))
        values = [_address(context, builder, signature, args), cgutils.int32_t(8), mask, _VECTOR(None)]
        kind = ir.FunctionType(_VECTOR, [value.type for value in values])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.masked.load.v8f64.p0"), values)

    return _TYPE(array, types.int64, types.int64), generate


def _store(_typing: Any, array: Any, _place: Any, _lanes: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=8)

    return types.void(array, types.int64, _TYPE), generate


def _spread(_typing: Any, _value: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), args[0], cgutils.int32_t(0))
        return builder.shuffle_vector(first, first, _PLACES(None))

    return _TYPE(types.float64), generate


def _folding(join: Callable[[Any, Any, Any], Any]) -> Callable[[Lanes], float]:
    def fold(_typing: Any, _lanes: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            lanes, half = args[0], LANES // 2
            while half:
                others = builder.shuffle_vector(lanes, lanes, _PLACES([place ^ half for place in range(LANES)]))
                lanes, half = join(builder, lanes, others), half // 2
            return builder.extract_element(lanes, cgutils.int32_t(0))

        return types.float64(_TYPE), generate

    folded: Callable[[Lanes], float] = intrinsic(fold)
    return folded


def _choice(comparison: str) -> Callable[[Lanes, Lanes, Lanes, Lanes], Lanes]:
    def choose(_typing: Any, _left: Any, _right: Any, _then: Any, _otherwise: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            return builder.select(builder.fcmp_ordered(comparison, *args[:2]), *args[2:])

        return _TYPE(_TYPE, _TYPE, _TYPE, _TYPE), generate

    chosen: Callable[[Lanes, Lanes, Lanes, Lanes], Lanes] = intrinsic(choose)
    return chosen


def _define(operation: Any, instruction: str) -> None:
    def typed(_typing: Any, _left: Any, _right: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, args: Any) -> Any:
            return getattr(builder, instruction)(*args, flags=["contract"])

        return _TYPE(_TYPE, _TYPE), generate

    apply = intrinsic(typed)
    overload(operation)(
        lambda left, right: (lambda left, right: apply(left, right)) if left == right == _TYPE else None
    )


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")

# The place counts through a C-contiguous array as if it were flat, and is not checked.
load: Callable[[Floats, int], Lanes] = intrinsic(_load)
# Reads no more than so many values, and has 0 in the other lanes.
load_some: Callable[[Floats, int, int], Lanes] = intrinsic(_load_some)
store: Callable[[Floats, int, Lanes], None] = intrinsic(_store)
spread: Callable[[float], Lanes] = intrinsic(_spread)
least = _folding(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
sum_of = _folding(lambda builder, a, b: builder.fadd(a, b))
# Lane by lane, the third argument where the first two compare so, and else the fourth. With NaN no comparison holds.
if_less, if_equal, if_unequal = _choice("<"), _choice("=="), _choice("!=")
