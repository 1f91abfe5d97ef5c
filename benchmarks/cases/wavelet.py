import warnings

import numpy as np
import pywt

from cases.fourier import largest, series_case


def cases(table):
    warnings.filterwarnings("ignore", "Level value")  # of going down to one value, as dbmine does

    def rebuild(series):
        levels = pywt.wavedec(series, "haar", "periodization", (table.rows - 1).bit_length())
        kept = np.hsplit(largest(np.hstack(levels)), np.cumsum([level.shape[1] for level in levels[:-1]]))
        return pywt.waverec(kept, "haar", "periodization")[:, : table.rows]

    yield series_case(table, "PyWavelets", rebuild)
