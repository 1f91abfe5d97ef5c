"""Itemsets, rules and recommendations by their definitions, in exact arithmetic."""

import itertools
import math
from collections import Counter
from fractions import Fraction


def subsets(items, largest=None):
    sizes = range(1, (len(items) if largest is None else min(largest, len(items))) + 1)
    return itertools.chain.from_iterable(itertools.combinations(sorted(items), size) for size in sizes)


def count_all(baskets):
    return Counter(subset for basket in baskets for subset in subsets(set(basket)))


def itemsets(baskets, min_count, kind="all", max_length=None, must_contain=(), top=None):
    frequent = {items: count for items, count in count_all(baskets).items() if count >= min_count}
    universe = {item for items in frequent for item in items}
    found = []
    for items, count in frequent.items():
        wider = [frequent.get(tuple(sorted({*items, extra}))) for extra in universe.difference(items)]
        is_kind = {"all": True, "closed": count not in wider, "maximal": not any(wider)}[kind]
        if is_kind and len(items) <= (max_length or len(items)) and set(must_contain) <= set(items):
            found.append((list(items), len(items), count, count / len(baskets)))
    return sorted(found, key=lambda row: (-row[2], row[1], row[0]))[:top]


def rules(
    baskets,
    min_count,
    min_confidence=0.5,
    min_lift=0,
    max_length=None,
    max_consequent=1,
    must_contain=(),
    antecedent_in=None,
    consequent_in=None,
    drop_redundant=False,
    top=None,
):
    counts, n = count_all(baskets), len(baskets)
    kept = {}
    for items, _, both, _ in itemsets(baskets, min_count, "all", max_length, must_contain):
        for right in subsets(items, min(max_consequent, len(items) - 1)):
            left = tuple(item for item in items if item not in right)
            confidence = Fraction(both, counts[left])
            lift = confidence * n / counts[right]
            sides = ((left, antecedent_in), (right, consequent_in))
            allowed = all(only is None or set(side) <= set(only) for side, only in sides)
            if allowed and confidence >= Fraction(str(min_confidence)) and lift >= Fraction(str(min_lift)):
                kept[left, right] = (lift, confidence, both)
    found = []
    for (left, right), (lift, confidence, both) in kept.items():
        simpler = (Fraction(counts[tuple(sorted(x + right))], counts[x]) for x in subsets(left, len(left) - 1))
        if not (drop_redundant and any(rival >= confidence for rival in simpler)):
            order = (-lift, -confidence, -both, len(left), left, len(right), right)
            found.append((order, (list(left), list(right), both, *measures(both, counts[left], counts[right], n))))
    return [row for _, row in sorted(found)][:top]


def measures(both, a, c, n):
    support, confidence, p_a, p_c = Fraction(both, n), Fraction(both, a), Fraction(a, n), Fraction(c, n)
    conviction = float((1 - p_c) / (1 - confidence)) if confidence < 1 else math.inf if c < n else None
    tail = sum(math.comb(a, k) * math.comb(n - a, c - k) for k in range(both, min(a, c) + 1))
    return (
        *map(float, (support, confidence, confidence / p_c, support - p_a * p_c)),
        conviction,
        float((confidence + Fraction(both, c)) / 2),
        float(abs(p_a - p_c) / (p_a + p_c - support)),
        float(Fraction(tail, math.comb(n, c))),
    )


def recommend(rule_rows, baskets, top):
    """`rule_rows` are antecedent, consequent, confidence and lift."""
    found = []
    for number, basket in enumerate(baskets):
        offers = sorted(
            (-confidence, -lift, item, len(left), left)
            for left, right, confidence, lift in rule_rows
            if set(left) <= set(basket)
            for item in right
            if item not in basket
        )
        best = {}
        for confidence, lift, item, _, left in offers:
            best.setdefault(item, (item, -confidence, -lift, left))
        found += [(number, rank, *offer) for rank, offer in enumerate(list(best.values())[:top], 1)]
    return found
