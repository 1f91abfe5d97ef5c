"""Gives units clusters such that foes differ. A unit's foes are `foes[starts[unit] : starts[unit + 1]]`."""

import numpy as np

from dbmine.kernels.compiling import Codes, Floats, Ints, kernel

_WHIM = 0.03  # the share of steps that go anywhere, to leave a dead end


@kernel
def part_foes(costs: Floats, starts: Ints, foes: Ints, chances: Floats, labels: Codes) -> bool:
    """Moves one clashing unit after another to where it clashes least, a step for each pair of `chances`."""
    count, k = costs.shape
    clashes, suspects, is_suspect = np.zeros((count, k), np.int32), np.arange(count), np.ones(count, np.bool_)
    for unit in range(count):
        for place in range(starts[unit], starts[unit + 1]):
            clashes[unit, labels[foes[place]]] += 1
    step = 0
    while count and step < len(chances):
        drawn = int(chances[step, 0] * count)
        unit = suspects[drawn]
        old = new = labels[unit]
        if not clashes[unit, old]:
            suspects[drawn], is_suspect[unit], count = suspects[count - 1], False, count - 1
            continue
        for label in range(k):
            if (clashes[unit, label], new != old, costs[unit, label]) < (clashes[unit, new], True, costs[unit, new]):
                new = label if label != old else new
        if chances[step, 1] < _WHIM:
            new = int(chances[step, 1] / _WHIM * k)
        labels[unit], step = new, step + 1
        for place in range(starts[unit], starts[unit + 1]):
            foe = foes[place]
            clashes[foe, old] -= 1
            clashes[foe, new] += 1
            if labels[foe] == new and not is_suspect[foe]:
                suspects[count], is_suspect[foe], count = foe, True, count + 1
    return not count


@kernel
def improve(costs: Floats, starts: Ints, foes: Ints, labels: Codes) -> None:
    """Moves each unit to a cheaper cluster. Its foes there trade places with it, and theirs with them, if it pays."""
    count, k = costs.shape
    chain, is_in_chain, is_tried = np.empty(count, np.int64), np.zeros(count, np.bool_), np.zeros((count, k), np.bool_)
    for unit in range(count):
        for new in range(k):
            old = labels[unit]
            if costs[unit, new] >= costs[unit, old] or is_tried[unit, new]:
                continue
            chain[0], is_in_chain[unit], size, done, before, after = unit, True, 1, 0, 0.0, 0.0
            while done < size:
                own, done = chain[done], done + 1
                other = old + new - labels[own]
                before, after, is_tried[own, other] = before + costs[own, labels[own]], after + costs[own, other], True
                for place in range(starts[own], starts[own + 1]):
                    foe = foes[place]
                    if labels[foe] == other and not is_in_chain[foe]:
                        chain[size], is_in_chain[foe], size = foe, True, size + 1
            for place in range(size):
                is_in_chain[chain[place]] = False
                if after < before * (1 - 1e-12):
                    labels[chain[place]] = old + new - labels[chain[place]]
