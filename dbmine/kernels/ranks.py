"""Average ranks. They are doubled, which makes them whole numbers, and 0 stands for a missing value."""

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, Ints, helper, kernel


@kernel
def assign_ranks(ordered: Floats, places: Ints, ranks: Codes) -> None:
    """Give the row at each of `places` the rank of its value among the `ordered` ones."""
    start = 0
    for end in range(1, len(ordered) + 1):
        if end == len(ordered) or ordered[end] != ordered[start]:
            for tied in range(start, end):
                ranks[places[tied]] = start + end + 1
            start = end


@kernel
def pair_sums(ranks: Codes, pairs: Ints, stop: Ints) -> Floats:
    """Rank each pair of rows of `ranks` anew among the places that both have.

    Gives per pair the sums of the first's squared deviations, of the second's, and of their products, undoubled.
    """
    sums = np.zeros((len(pairs), 3))
    x_table, y_table = np.empty(ranks.shape[1] + 1, np.int32), np.empty(ranks.shape[1] + 1, np.int32)
    for pair in range(len(pairs)):
        if stop[0]:
            break
        x, y = ranks[pairs[pair, 0]], ranks[pairs[pair, 1]]
        x_table[:] = 0
        y_table[:] = 0
        # Half a rank, rounded down, is still different for different values.
        for row in range(len(x)):
            both = (x[row] > 0) & (y[row] > 0)
            x_table[np.uint32(x[row]) >> 1] += both
            y_table[np.uint32(y[row]) >> 1] += both
        x_squares, y_squares, products = _to_deviations(x_table), _to_deviations(y_table), 0.0
        for row in range(len(x)):
            products += np.int64(x_table[np.uint32(x[row]) >> 1]) * y_table[np.uint32(y[row]) >> 1]
        sums[pair, 0], sums[pair, 1], sums[pair, 2] = x_squares / 4, y_squares / 4, products / 4
    return sums


@helper
def _to_deviations(table: Codes) -> float:
    """Turn each value's count into its doubled rank less the mean one, and return the rows' sum of squares.

    The entry of the missing values stays 0.
    """
    passed, squares = -table.sum(), 0.0
    for slot in range(1, len(table)):
        count = table[slot]
        table[slot] = deviation = passed + count
        squares += float(deviation * deviation) * count
        passed += 2 * count
    return squares
