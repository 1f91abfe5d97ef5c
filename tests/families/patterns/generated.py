"""Seeded baskets of many textures, and the ways to call a miner on them."""

import pytest

METHODS = pytest.mark.parametrize("method", ["eclat", "apriori"])


def random_baskets(chance):
    """From a few dense baskets to enough sparse ones for bitsets of many words, with copies and implied items."""
    count, items, longest = chance.choice(
        [(1, 5, 5), (12, 7, 7), (70, 9, 8), (400, 12, 6), (1500, 40, 5), (5000, 25, 4)]
    )
    weights = [1 / (rank + 1) ** chance.choice([0, 1]) for rank in range(items)]
    names = chance.sample(range(-5, 100), items)
    baskets = [chance.choices(names, weights, k=chance.randint(0, longest)) for _ in range(count)]
    baskets[0].append(names[0])
    if chance.random() < 0.5:
        baskets = [[*basket, names[2]] if names[3] in basket else basket for basket in baskets]
    if chance.random() < 0.3:
        baskets = [[*basket, names[1]] for basket in baskets]
    if chance.random() < 0.3:
        baskets += baskets[: count // 2]
    if chance.random() < 0.3:
        baskets.sort()
    return baskets, names


def some(chance, **offers):
    """About a third of the options."""
    return {name: value for name, value in offers.items() if chance.random() < 0.35}
