"""ROCK's neighbours, links and merges. A point's neighbours are a row of bits."""

import numpy as np
from numpy.typing import NDArray

from dbmine.kernels.compiling import Codes, Floats, Ints, Words, count_bits, inner, kernel

_TIE = 1 - 1e-12


@kernel
def mark_neighbours(columns: Codes, sizes: Codes, least_shared: Codes, start: int, out: NDArray[np.bool_]) -> None:
    """For the points from `start` on. A gap is -1, and `least_shared` goes by the number of values of both points."""
    shared = np.empty(columns.shape[1], np.int32)
    for row in range(len(out)):
        for other in range(len(shared)):
            shared[other] = 0
        for codes in columns:
            code = codes[start + row]
            for other in range(len(shared) if code >= 0 else 0):
                shared[other] += codes[other] == code
        for other in range(len(shared)):
            out[row, other] = shared[other] >= least_shared[sizes[start + row] + sizes[other]]


@kernel
def count_links(neighbours: Words, start: int, end: int, links: Floats, stop: Ints) -> None:
    """The common neighbours of these points and all earlier ones, both ways."""
    filled = np.empty((end - start, neighbours.shape[1]), np.int64)
    sizes = np.zeros(end - start, np.int64)
    for row in range(end - start):
        for word in range(neighbours.shape[1]):
            filled[row, sizes[row]] = word
            sizes[row] += neighbours[start + row, word] != 0
    for other in range(end):
        if stop[0]:
            return
        theirs = neighbours[other]
        for point in range(max(start, other + 1), end):
            own, words, common = neighbours[point], filled[point - start, : sizes[point - start]], 0
            if 4 * len(words) < len(own):
                for word in words:
                    common += count_bits(own[word] & theirs[word])
            else:
                for word in range(len(own)):
                    common += count_bits(own[word] & theirs[word])
            links[point, other] = links[other, point] = common
        if other >= start:
            links[other, other] = 0


@kernel
def merge_by_goodness(links: Floats, powers: Floats, stop: Ints) -> Ints:
    """The merges until no link is left, each under the first points of its sides. Uses `links` up.

    powers[n] is the number of links expected within n points.
    """
    count = len(links)
    pairs, sizes, goodness = np.empty((count, 2), np.int64), np.ones(count, np.int64), np.empty(count)
    ceilings = np.full(count, np.inf)  # of each cluster's best goodness, which is worked out only when it may lead
    for step in range(count):
        while True:
            ceiling = ceilings.max()
            if ceiling == 0 or stop[0]:
                return pairs[:step]
            leader = _first_near(ceilings, ceiling)
            best = ceilings[leader] = _rate(links[leader], sizes[leader], sizes, powers, goodness)
            if best >= ceiling * _TIE:
                break
        partner = _first_near(goodness, best)
        kept, gone = min(leader, partner), max(leader, partner)
        pairs[step, 0], pairs[step, 1] = kept, gone
        sizes[kept], sizes[gone], ceilings[gone] = sizes[kept] + sizes[gone], 0, 0
        links[kept, gone] = links[gone, kept] = 0
        for other in range(count):
            if links[gone, other] > 0:
                links[other, kept] = links[kept, other] = links[kept, other] + links[gone, other]
                links[other, gone] = 0
        ceilings[kept] = _rate(links[kept], sizes[kept], sizes, powers, goodness)
        for other in range(count):
            ceilings[other] = max(ceilings[other], goodness[other])
    return pairs[:0]


@inner
def _rate(links: Floats, size: int, sizes: Ints, powers: Floats, out: Floats) -> float:
    best = 0.0
    for other in range(len(links)):
        out[other] = 0.0
        if links[other] > 0:
            out[other] = links[other] / (powers[size + sizes[other]] - (powers[size] + powers[sizes[other]]))
            best = max(best, out[other])
    return best


@inner
def _first_near(values: Floats, best: float) -> int:
    place = 0
    while values[place] < best * _TIE:
        place += 1
    return place
