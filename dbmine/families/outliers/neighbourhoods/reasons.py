"""Tells how a row differs from its neighbours."""

import numpy as np

from dbmine.points.outliers import contrasts
from dbmine.points.points import Points
from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import Floats

_MOST_NEIGHBOURS = 20
_VALUES_AT_ONCE = 1 << 20


def against_neighbours(points: Points, history: Points, rows: Ints, places: Ints) -> list[str]:
    """Against the medians and modes of each row's `places` in the history, of which -1 is none."""
    places, texts = places[:, :_MOST_NEIGHBOURS], []
    step = max(_VALUES_AT_ONCE // (_MOST_NEIGHBOURS * history.raw.width), 1)
    for start in range(0, len(rows), step):
        own = places[start : start + step]
        values = history.raw.take(own.clip(0).ravel()).reshape(*own.shape, -1)
        values[own < 0] = np.nan
        texts += contrasts(points, history, rows[start : start + step], _usual(values, len(points.space.numbers)))
    return texts


def _usual(values: Floats, numbers: int) -> Floats:
    """Along the second axis. Of two middle values or modes the lesser, so that it is a value of the data."""
    values = np.sort(values, axis=1)
    chosen = np.maximum((~np.isnan(values)).sum(axis=1) - 1, 0) // 2
    codes = values[:, :, numbers:]
    chosen[:, numbers:] = (codes[:, :, None] == codes[:, None]).sum(axis=2).argmax(axis=1)
    return np.take_along_axis(values, chosen[:, None], axis=1)[:, 0]
