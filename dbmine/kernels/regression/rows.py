"""What a regression needs of its rows beside their products, and the scoring of new ones."""

import math

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, Ints, kernel

_SAMPLED = 15
_TABULATED = 64
_FARTHEST = 1e280


@kernel
def typical_values(numbers: Floats, target: Floats, centers: Floats) -> bool:
    """Fill each NaN of `centers` with a median of a few finite values, and tell whether none is left.

    Being one of the column's own values, it shifts equal ones to exactly 0, and an outlier does not move it.
    """
    found, stride, is_done = np.zeros(_SAMPLED), max(len(target) // _SAMPLED, 1), True
    for column in range(len(centers)):
        values, count, row = numbers[column] if column < len(numbers) else target, 0, 0
        while np.isnan(centers[column]) and row < len(values) and count < _SAMPLED:
            if abs(values[row]) < np.inf:
                place = count
                while place and found[place - 1] > values[row]:
                    found[place], place = found[place - 1], place - 1
                found[place], count, row = values[row], count + 1, row + stride - 1
            row += 1
        if count:
            centers[column] = found[count // 2]
        is_done &= not np.isnan(centers[column])
    return is_done


@kernel
def count_constants(counts: Floats, weights: Floats) -> Floats:
    """The weighted sums of y ln(y) - y and of ln(y!), and the number of negative counts."""
    sums, frequencies = np.zeros(3), np.zeros(_TABULATED)
    for at in range(len(counts) + _TABULATED):
        if at >= len(counts):
            count, weight = float(at - len(counts)), frequencies[at - len(counts)]
        elif 0 <= counts[at] < _TABULATED and counts[at] == int(counts[at]):
            frequencies[int(counts[at])] += weights[at]
            continue
        else:
            count, weight = counts[at], weights[at]
        sums[2] += count < 0
        if count > 0 and weight > 0:
            sums[0] += weight * count * (math.log(count) - 1)
            sums[1] += weight * math.lgamma(count + 1)
    return sums


@kernel
def linear_predictors(
    numbers: Floats,
    codes: Codes,
    which: Codes,
    intercepts: Floats,
    curves: Floats,
    starts: Ints,
    tables: Floats,
) -> Floats:
    """A row for each output. Every part is finite, however far out a value lies.

    `intercepts` is [output, model]. `curves` is [output, column, model] with the centre, the part of a missing value,
    and the slopes from the first power up. `tables` is [output, entry], where a model's entries for a column begin at
    starts[column, model], after that of a missing value.
    """
    result, last = np.empty((len(intercepts), len(which))), curves.shape[3] - 1
    for output in range(len(intercepts)):
        out, table = result[output], tables[output]
        for row in range(len(out)):
            out[row] = intercepts[output, which[row]]
        for column in range(len(numbers)):
            values, own = numbers[column], curves[output, column]
            if len(own) == 1 and last == 2:  # the usual case, which vectorises
                center, usual, slope = own[0, 0], own[0, 1], own[0, 2]
                for row in range(len(out)):
                    part = min(max((values[row] - center) * slope, -_FARTHEST), _FARTHEST)
                    out[row] += part if abs(values[row]) < np.inf else usual
                continue
            for row in range(len(out)):
                model, part = which[row], 0.0
                for power in range(last, 1, -1):
                    part = (part + own[model, power]) * (values[row] - own[model, 0])
                out[row] += min(max(part, -_FARTHEST), _FARTHEST) if abs(values[row]) < np.inf else own[model, 1]
        for column in range(len(codes)):
            for row in range(len(out)):
                out[row] += table[starts[column, which[row]] + codes[column, row]]
    return result
