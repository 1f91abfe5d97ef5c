import numpy as np
import pandas as pd
from scipy.special import entr

from cases import Case


def bits(counts):
    return (entr(counts).sum(0) - entr(counts.sum(0))) / np.log(2)


def cases(table):
    def peer(frame):
        """Sorting and running counts, which is several times faster than a scikit-learn stump for each column."""
        is_yes, gains = (frame[table.target] == "yes").to_numpy(), {}
        for name in table.numbers:
            x = frame[name].to_numpy(float)
            known = ~np.isnan(x)
            order = np.argsort(x[known])
            x, yes = x[known][order], np.cumsum(is_yes[known][order])
            ends = np.flatnonzero(np.append(x[1:] != x[:-1], True))
            left = np.array([yes[ends], ends + 1 - yes[ends]])
            gains[name] = bits(left[:, -1]) - (bits(left) + bits(left[:, -1:] - left)).min()
        for name in table.categories:
            counts = frame.groupby([table.target, name]).size().unstack(fill_value=0).to_numpy()
            gains[name] = bits(counts.sum(1)) - bits(counts).sum()
        return pd.DataFrame({"column_name": list(gains), "gain": np.array(list(gains.values())) / len(frame)})

    yield Case("", f", '{table.target}'", ["gain"], "pandas, scipy", peer)
