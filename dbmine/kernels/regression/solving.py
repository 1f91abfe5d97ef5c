"""Solves normal equations, in the precision of their sums, and passes over the terms that add nothing."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from dbmine.kernels.compiling import Floats, Ints, helper, kernel
from dbmine.kernels.regression.doubled import over, plus, times

Numbers: TypeAlias = NDArray[Any]  # doubles, or doubled numbers


@kernel
def solve(
    sums: Numbers, order: Ints, centers: Floats, degree: int, grains: Floats, tolerance: float, stop: Ints
) -> tuple[Floats, float, float, float, int]:
    """Fit the target to the terms `order`. sums[a, b] has the products of the terms of the outputs a and b <= a.

    A term is redundant if what the earlier ones leave of its squares is within `tolerance` of the squares that went
    into that, or within the rounding of the data, of which `grains` has each number's relative size.

    Gives figures[kind, output, term], whose kinds are those of `Solution`; the squares left of the target, and those
    that went into them; the greatest factor by which a term's squares cancelled; and the rank.
    """
    outputs, terms, count = len(sums), sums.shape[2] - 1, len(order)
    size = outputs * count
    work, squares, noise = _arranged(sums, order), np.zeros(size + 1), np.zeros(size + 1)
    for at in range(size + 1):
        squares[at] = work[at, at].real
    for at in range(size):
        number, power = divmod(order[at % count] - 1, degree)
        noise[at] = tolerance * squares[at]
        if 0 <= number < len(grains) and power == 0:
            offset = grains[number] * centers[number]
            noise[at] += grains[number] ** 2 * squares[at] + offset * offset * sums[0, 0, 0, 0].real
    figures, is_kept = np.zeros((4, outputs, terms)), np.zeros(size + 1, np.bool_)
    bases = np.zeros((size + 1, outputs, terms), sums.dtype)
    left, gross, cancelled, rank = 0.0, 0.0, 1.0, 0
    for at in range(size + 1):
        if stop[0]:
            break
        _eliminate(work, is_kept, at)
        left, gross, floor = work[at, at].real, squares[at], noise[at] + 1e-300
        for other in range(at):
            share = work[at, other].real
            gross, floor = gross + share * share * squares[other], floor + share * share * noise[other]
            bases[at, other // count, order[other % count]] = work[at, other]
        if at < size:
            bases[at, at // count, order[at % count]] = 1.0
            is_kept[at] = left > floor
            rank += is_kept[at]
            cancelled = max(cancelled, gross / max(left, floor))
        for output in range(outputs):
            basis = bases[at, output]
            if at == size:
                basis[0] = plus(basis[0], -centers[-1])
                for term in range(terms):
                    figures[0, output, term] = 0.0 - basis[term].real
            _uncenter(basis, centers, degree)
            # A redundant power can come back by way of a higher one.
            for other in range(at - 1 if degree > 1 else -1, -1, -1):
                if not is_kept[other] and basis[order[other]].real != 0:
                    _add_multiple(basis, bases[other, 0], -basis[order[other]])
            for term in range(terms):
                value = basis[term].real
                if at == size:
                    figures[1, output, term] = 0.0 - value
                else:
                    figures[2 if is_kept[at] else 3, output, term] += value * (value / max(left, floor))
    for at in range(size):
        if not is_kept[at]:
            figures[1, at // count, order[at % count]] = np.nan
    return figures, left, gross, cancelled, rank


@kernel
def accumulate(totals: Numbers, more: Numbers) -> None:
    """For flat arrays."""
    _add_multiple(totals, more, 1.0)


@helper
def _arranged(sums: Numbers, order: Ints) -> Numbers:
    """The upper triangle of the products of the chosen terms, one output after another, and the target."""
    count, target = len(order), sums.shape[2] - 1
    size = len(sums) * count
    work = np.zeros((size + 1, size + 1), sums.dtype)
    for at in range(size):
        output, term = at // count, order[at % count]
        for later in range(at, size):
            other = order[later % count]
            work[at, later] = sums[later // count, output, max(term, other), min(term, other)]
        work[at, size] = sums[output, output, target, term]
    work[size, size] = sums[0, 0, target, target]
    return work


@helper
def _eliminate(work: Numbers, is_kept: Numbers, at: int) -> None:
    """Take the earlier terms out of one. Left of the diagonal, its row then says how much of each was added."""
    row = work[at]
    for other in range(at):
        if is_kept[other] and work[other, at].real != 0:
            factor = -over(work[other, at], work[other, other])
            _add_multiple(row[:other], work[other], factor)
            row[other] = factor
            _add_multiple(row[at:], work[other, at:], factor)


@helper
def _add_multiple(totals: Numbers, values: Numbers, factor: Any) -> None:
    for at in range(len(totals)):
        totals[at] = plus(totals[at], times(values[at], factor))


@helper
def _uncenter(slopes: Numbers, centers: Floats, degree: int) -> None:
    """From slopes of the powers of x - centre to those of the powers of x, by Horner's scheme."""
    for number in range(len(centers) - 1):
        first = number * degree
        for done in range(degree):
            for power in range(degree - 1, done - 1, -1):
                term = first + power if power else 0
                slopes[term] = plus(slopes[term], times(slopes[first + power + 1], -centers[number]))
