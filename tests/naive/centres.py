"""Lloyd's rounds for rows of numbers and categories, where None is missing."""

from collections import Counter


def cost(row, centre, gamma):
    pairs = [(value, own) for value, own in zip(row, centre, strict=True) if value is not None]
    return sum(gamma * (value != own) if isinstance(own, str) else (value - own) ** 2 for value, own in pairs)


def middle(values, old):
    values = [value for value in values if value is not None]
    if not values:
        return old
    if isinstance(old, str):
        return min(Counter(values).items(), key=lambda item: (-item[1], item[0]))[0]
    return sum(values) / len(values)


def lloyd(rows, centres, gamma=1):
    """The labels, the centres and the cost at the end."""
    labels = None
    while True:
        new = [min(range(len(centres)), key=lambda label: cost(row, centres[label], gamma)) for row in rows]
        if new == labels:
            return labels, centres, sum(cost(row, centres[own], gamma) for row, own in zip(rows, labels, strict=True))
        labels = new
        members = [[row for row, own in zip(rows, labels, strict=True) if own == c] for c in range(len(centres))]
        centres = [list(map(middle, zip(*own, strict=True), old)) for own, old in zip(members, centres, strict=True)]
