import itertools

import numpy as np
import pandas as pd
from scipy import stats

from cases import Case


def all_pairs(frame):
    """Each column is encoded once, which is many times faster than pd.crosstab."""
    codes = {name: pd.factorize(frame[name])[0] + 1 for name in frame}
    sizes = {name: own.max() + 1 for name, own in codes.items()}
    tests = []
    for x, y in itertools.combinations(frame, 2):
        counts = np.bincount(codes[x] * sizes[y] + codes[y], minlength=sizes[x] * sizes[y])
        test = stats.chi2_contingency(counts.reshape(sizes[x], sizes[y])[1:, 1:], correction=False)
        tests.append((x, y, test.statistic, test.dof, test.pvalue))
    return pd.DataFrame(tests, columns=["x", "y", "statistic", "df", "p_value"])


def cases(table):
    checks = ["statistic", "df", "p_value"]
    yield Case("all pairs", "", checks, "pandas, scipy", all_pairs, reads=[*table.categories, table.target])
    yield Case("one pair", ", 'c2', 'c3'", checks, "pandas, scipy", all_pairs, reads=["c2", "c3"])
