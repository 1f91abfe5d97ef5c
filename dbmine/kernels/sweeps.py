"""Least squares on subsets of columns, by sweeping their matrix of sums of products.

Column j has the terms from `bounds[j]` to `bounds[j + 1]`, and the target has those from `bounds[-1]` on.
A term that the swept ones already explain stays unswept, so collinear columns do no harm.
"""

import numpy as np

from dbmine.kernels.compiling import Codes, Flags, Floats, Ints, helper, kernel

# A term adds nothing if no more than this share of its variance is its own.
COLLINEAR = 1e-9
_LANES = 8  # separate sums, so that a row need not wait for the one before it


@kernel
def tally_levels(codes: Codes, numbers: Floats, sums: Floats, pairs: Floats) -> None:
    """For each row, add its numbers to the `sums` of its levels, and count each pair of its ascending levels."""
    for row in range(len(codes)):
        for first in range(codes.shape[1]):
            level = codes[row, first]
            for term in range(numbers.shape[1]):
                sums[level, term] += numbers[row, term]
            for second in range(first + 1):
                pairs[level, codes[row, second]] += 1


@kernel
def tally_number(values: Floats, center: float, unit: float, classes: Codes, target: Floats, totals: Floats) -> None:
    """`totals` has a row for the shifted values and one for the gaps' indicator.

    Each gets the term's sum in each class, then the sum of its squares, then that of its products with `target`.
    """
    shift, squares, products = center / unit, 0.0, 0.0
    sums = np.zeros((totals.shape[1] - 2, _LANES))
    for row in range(len(values)):
        if np.isfinite(values[row]):
            shifted = values[row] / unit - shift
            sums[np.uint32(classes[row]), row % _LANES] += shifted  # unsigned spares a check
            squares += shifted * shifted
            products += shifted * target[row]
        else:
            totals[1, classes[row]] += 1
            totals[1, -2] += 1
            totals[1, -1] += target[row]
    for label in range(len(sums)):
        totals[0, label] += sums[label].sum()
    totals[0, -2] += squares
    totals[0, -1] += products


@kernel
def sweep_to(matrix: Floats, swept: Flags, wanted: Flags, stop: Ints) -> int:
    """Sweep out the terms that are not wanted, and then sweep in those that are. Returns how many moved."""
    moved = 0
    for entering in (False, True):
        for term in range(len(swept)):
            if wanted[term] != entering or swept[term] == entering or stop[0]:
                continue
            pivot = matrix[term, term]
            if entering and pivot <= COLLINEAR:
                continue
            own = matrix[term].copy()
            for row in range(len(matrix)):
                factor = own[row] / pivot
                for other in range(len(own)):
                    matrix[row, other] -= factor * own[other]
            for other in range(len(own)):
                matrix[term, other] = matrix[other, term] = own[other] / abs(pivot)
            matrix[term, term] = -1 / pivot
            swept[term] = entering
            moved += 1
    return moved


@kernel
def residuals_after(matrix: Floats, swept: Flags, wanted: Flags, bounds: Ints, columns: Ints, stop: Ints) -> Floats:
    """The target's residual variance if just one of these columns were added, or dropped if it is wanted now."""
    idle = [term for term in range(len(swept)) if wanted[term] and not swept[term]]
    residuals = np.ones(len(columns))
    for at in range(len(columns)):
        if stop[0]:
            break
        start, end = bounds[columns[at]], bounds[columns[at] + 1]
        terms = [term for term in range(start, end) if swept[term] or not wanted[term]]
        if wanted[start]:  # others' terms may take over from those that leave
            for term in idle:
                if not start <= term < end:
                    terms.append(term)
        residuals[at] = _eliminated(matrix, terms, bounds[-1])
    return residuals


@helper
def _eliminated(matrix: Floats, terms: list[int], target: int) -> float:
    """Gaussian elimination of `terms` from a copy. A swept term has a pivot far below 0."""
    size, width = len(terms), len(terms) + len(matrix) - target
    part = np.empty((size, width))
    for row in range(size):
        for other in range(row, width):
            part[row, other] = matrix[terms[row], terms[other] if other < size else target + other - size]
    residual = 0.0
    for term in range(target, len(matrix)):
        residual += matrix[term, term]
    for at in range(size):
        pivot = part[at, at]
        if pivot > COLLINEAR or matrix[terms[at], terms[at]] < -0.5:
            for row in range(at + 1, size):
                factor, below, own = part[at, row] / pivot, part[row, row:], part[at, row:]
                for other in range(len(own)):
                    below[other] -= factor * own[other]
            for other in range(size, width):
                residual -= part[at, other] ** 2 / pivot
    return residual
