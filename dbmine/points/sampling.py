"""An order of the points that follows from their values, so that a sample is the same however the rows are sorted."""

import zlib

import numpy as np

from dbmine.points.points import Points
from dbmine.proximity.matrix import Ints
from dbmine.proximity.metric import Floats


def content_order(points: Points) -> Ints:
    """The points' places, by a hash of their values. Draw places in this order, as equal points stand together."""
    from dbmine.kernels.hashes import hash_rows

    points.job.require(24 * points.count, f"sampling {points.count:,} rows", "sample the source first")
    # A code depends on what levels other groups have, and its text does not.
    texts = [np.array([*(zlib.crc32(text.encode()) for text in levels), -1], float) for levels in points.levels]
    hashes = np.empty(points.count, np.uint64)

    def fill(start: int, block: Floats) -> None:
        hash_rows(points.recoded(block, texts), hashes[start : start + len(block)])

    points.raw.map(fill)
    # Sorting values is several times quicker than sorting by them, so a hash's low bits make way for its place.
    low = np.uint64((1 << points.count.bit_length()) - 1)
    hashes &= ~low
    hashes |= np.arange(points.count, dtype=np.uint64)
    hashes.sort()
    hashes &= low
    return hashes.view(np.int64)
