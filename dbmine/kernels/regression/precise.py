"""The sums of `products.cross_products` with twice the digits."""

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, Ints, kernel
from dbmine.kernels.regression.doubled import plus, times
from dbmine.kernels.regression.solving import Numbers


@kernel
def precise_products(
    numbers: Floats,
    codes: Codes,
    target: Floats,
    weights: Floats,
    centers: Floats,
    degree: int,
    starts: Ints,
    stop: Ints,
) -> tuple[Numbers, int]:
    dense, last, complete = starts[0], starts[-1], 0
    result = np.zeros((1, 1, last + 1, last + 1), np.complex128)
    sums, values = result[0, 0], np.zeros(dense, np.complex128)
    values[0] = 1.0
    for row in range(len(target)):
        if stop[0]:
            break
        is_complete = True
        for column in range(len(numbers)):
            is_complete &= abs(numbers[column, row]) < np.inf
            first = 1 + column * degree
            values[first] = plus(complex(numbers[column, row]), -centers[column])
            for term in range(first + 1, first + degree):
                values[term] = times(values[term - 1], values[first])
        for column in range(len(codes)):
            is_complete &= codes[column, row] >= 0
        if not is_complete:
            continue
        complete += 1
        weight, shifted = complex(weights[row]), plus(complex(target[row]), -centers[-1])
        for term in range(dense):
            weighted = times(values[term], weight)
            for other in range(term + 1):
                sums[term, other] = plus(sums[term, other], times(weighted, values[other]))
            sums[last, term] = plus(sums[last, term], times(weighted, shifted))
            for column in range(len(codes)):
                entry = starts[column] + codes[column, row]
                sums[entry, term] = plus(sums[entry, term], weighted)
        weighted = times(shifted, weight)
        sums[last, last] = plus(sums[last, last], times(weighted, shifted))
        for column in range(len(codes)):
            entry = starts[column] + codes[column, row]
            sums[last, entry] = plus(sums[last, entry], weighted)
            for earlier in range(column + 1):
                other = starts[earlier] + codes[earlier, row]
                sums[entry, other] = plus(sums[entry, other], weight)
    return result, complete
