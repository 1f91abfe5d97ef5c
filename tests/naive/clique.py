"""CLIQUE by trying every subspace."""

import itertools
from collections import defaultdict


def clusters(cells_of_rows, least):
    """From each row's interval, or None, in each column. Gives (subspace, its rows) for every cluster."""
    width, found = len(cells_of_rows[0]), set()
    for subspace in (own for size in range(1, width + 1) for own in itertools.combinations(range(width), size)):
        members = defaultdict(set)
        for number, row in enumerate(cells_of_rows):
            members[tuple(row[axis] for axis in subspace)].add(number)
        dense = {cell for cell, rows in members.items() if None not in cell and len(rows) >= least}
        while dense:
            cluster = [dense.pop()]
            for cell in cluster:
                touching = {other for other in dense if sum(abs(a - b) for a, b in zip(cell, other, strict=True)) == 1}
                dense -= touching
                cluster.extend(touching)
            found.add((subspace, frozenset().union(*(members[cell] for cell in cluster))))
    return found
