"""Loops over the codes of categories. An entry is a code plus the start of its column; -1 is missing."""

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, Ints, kernel


@kernel
def tally_cells(codes: Codes, starts: Ints, labels: Codes, weights: Floats, cells: Floats) -> None:
    """Add each row's weight to cells[entry, label] for each column, and to the last row of `cells`."""
    for row in range(len(labels)):
        cells[-1, labels[row]] += weights[row]
    for column in range(len(codes)):
        own, counts = codes[column], cells[starts[column] :]
        for row in range(len(labels)):
            if own[row] >= 0:
                counts[own[row], labels[row]] += weights[row]


@kernel
def recoded(codes: Codes, starts: Ints, table: Codes) -> Codes:
    """What `table` has for each code's entry."""
    result = np.empty_like(codes)
    for column in range(len(codes)):
        own, known, out = codes[column], table[starts[column] :], result[column]
        for row in range(len(own)):
            out[row] = known[own[row]] if own[row] >= 0 else -1
    return result


@kernel
def recoded_by_row(codes: Codes, starts: Ints, tables: Codes, which: Codes) -> Codes:
    """The same, where `which` says for each row which of the `tables` is its own."""
    result = np.empty_like(codes)
    for column in range(len(codes)):
        own, out = codes[column], result[column]
        for row in range(len(own)):
            out[row] = tables[which[row], starts[column] + own[row]] if own[row] >= 0 else -1
    return result
