"""COBWEB and CLASSIT with concepts that keep their rows. A value is a text, a number or None."""

import math
import statistics
from collections import Counter
from dataclasses import dataclass, field

TIE = 1e-9


@dataclass(eq=False)
class Concept:
    rows: list
    children: list = field(default_factory=list)


def utility(parts, acuity, whole=None):
    whole = whole or [row for part in parts for row in part]

    def guesses(rows, column):
        values = [row[column] for row in rows if row[column] is not None]
        if not values:
            return 0
        if isinstance(values[0], str):
            return sum(count**2 for count in Counter(values).values()) / len(values)
        mean = statistics.fmean(values)
        deviation = math.sqrt(statistics.fmean((value - mean) ** 2 for value in values))
        return len(values) / (2 * math.sqrt(math.pi) * max(deviation, acuity))

    known = [sum(value is not None for value in column) for column in zip(*whole, strict=True)]
    gains = (sum(guesses(part, at) for part in parts) - guesses(whole, at) for at in range(len(known)))
    return sum(gain / max(count, 1) for gain, count in zip(gains, known, strict=True)) / len(parts)


def best_fit(candidates, siblings, row, acuity):
    def fit(values, value):
        if isinstance(value, str):
            return 2 * values.count(value) / len(values) - sum(values.count(own) for own in values) / len(values) ** 2
        deviation = max(statistics.pstdev(values), acuity)
        return (3 - ((value - statistics.fmean(values)) / deviation) ** 2) / (4 * math.sqrt(math.pi) * deviation)

    def total(concept):
        own = [[other[at] for other in concept.rows if other[at] is not None] for at in range(len(row))]
        known = [1 + sum(other[at] is not None for one in siblings for other in one.rows) for at in range(len(row))]
        return sum(fit(own[at], value) / known[at] for at, value in enumerate(row) if own[at] and value is not None)

    scores = [total(concept) for concept in candidates]
    return next(concept for concept, score in zip(candidates, scores, strict=True) if score >= max(scores) - TIE)


def best_host(children, row, acuity, left_out=None):
    scores = {
        host: utility([child.rows + [row] * (child is host) for child in children], acuity)
        for host in children
        if host is not left_out
    }
    best = max(scores.values())
    return best_fit([host for host, score in scores.items() if score >= best - TIE], children, row, acuity), best


def add(node, row, acuity, cutoff, operators):
    if not node.children:
        if node.rows and utility([node.rows, [row]], acuity) > cutoff + TIE:
            node.children = [Concept(list(node.rows)), Concept([row])]
        node.rows.append(row)
        return
    host, hosting = best_host(node.children, row, acuity)
    second, _ = best_host(node.children, row, acuity, host)
    others = [child for child in node.children if child not in (host, second)]
    promoted = [child for child in node.children if child is not host] + host.children
    scores = {"host": hosting, "create": utility([*(child.rows for child in node.children), [row]], acuity)}
    if others:
        scores["merge"] = utility([*(child.rows for child in others), [*host.rows, *second.rows, row]], acuity)
    if host.children:
        scores["split"] = best_host(promoted, row, acuity)[1]
    operator = next(name for name, score in scores.items() if score >= max(scores.values()) - TIE)
    operators[operator] += 1
    if operator == "split":
        node.children = promoted
        add(node, row, acuity, cutoff, operators)
        return
    node.rows.append(row)
    if operator == "create":
        node.children.append(Concept([row]))
        return
    if operator == "merge":
        host = Concept(host.rows + second.rows, [host, second])
        node.children = [*others, host]
    add(host, row, acuity, cutoff, operators)


def grown(rows, acuity, cutoff=0):
    """The root, and how often each operator was applied."""
    root, operators = Concept([]), Counter()
    for row in rows:
        add(root, row, acuity, cutoff, operators)
    return root, operators


def by_level(root):
    """Each concept's parent, as a place in this list, and its size."""
    nodes = [(None, root)]
    for place, (_, node) in enumerate(nodes):
        nodes.extend((place, child) for child in node.children)
    return [(parent, len(node.rows)) for parent, node in nodes]


def sorted_down(node, row, acuity, depth):
    for _ in range(depth):
        node = best_fit(node.children, node.children, row, acuity) if node.children else node
    return node
