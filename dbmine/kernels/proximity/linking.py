"""Joins the points that lie within a reach of each other, in a forest that all threads share."""

from dbmine.kernels.compiling import Flags, Ints, embedded, inner, int64, lean_kernel, lowest_bit, replace_if
from dbmine.kernels.proximity import walking
from dbmine.kernels.proximity.building import CHILD, START, STOP
from dbmine.kernels.proximity.distances import Measure, distance
from dbmine.kernels.proximity.walking import Bound, Tree, Walk

# A node's lead is a point to which all its members are joined, or one of these.
UNKNOWN, _NO_MEMBERS = -1, -2


@lean_kernel
def link_within(
    walk: Walk,
    measure: Measure,
    bound: Bound,
    tree: Tree,
    _queries: Tree,
    leaves: Ints,
    stop: Ints,
    reach: float,
    is_member: Flags,
    parents: Ints,
    leads: Ints,
) -> None:
    """Joins the members in `leaves` to earlier ones. A node that is joined to the whole leaf is passed over."""
    for leaf in leaves:
        first, count = walking.begin(walk, tree, leaf)
        for query in range(count):
            walking.set_limit(walk, measure, bound, tree, first, query, reach)
            walk.limits[query] = walk.limits[query] if is_member[first + query] else -1.0
        if walking.span(bound, tree, leaf, tree, leaf) <= walking.sure_limit(walk, measure, bound, count, reach):
            _join_all(parents, is_member, first, first + count)
        own = _lead(tree.nodes, is_member, parents, leads, leaf)
        height, widest = int64(1), walking.widest_limit(walk, count)
        while height and not stop[0]:
            height -= 1
            node = walk.waiting[height]
            start = tree.nodes[node, START]
            if walk.waiting_gaps[height] > widest or start > first:
                continue
            lead = _lead(tree.nodes, is_member, parents, leads, node)
            if lead == _NO_MEMBERS or (min(lead, own) >= 0 and _root(parents, lead) == _root(parents, own)):
                continue
            if tree.nodes[node, CHILD]:
                height = walking.descend(walk, bound, tree, node, tree, leaf, height)
                continue
            for at in range(walking.sift(walk, bound, tree, node, count)):
                query, hits = first + walk.chosen[at], walk.hits[at]
                root = _root(parents, query)
                while hits:
                    point, hits = start + lowest_bit(hits), hits & (hits - 1)
                    if point >= query:
                        break
                    if is_member[point]:
                        other = _root(parents, point)
                        if other != root and distance(measure, tree.points, query, tree.points, point) <= reach:
                            root = other = _join(parents, root, other)
                        if other == root and lead >= 0:
                            break
            own = _lead(tree.nodes, is_member, parents, leads, leaf)


@lean_kernel
def number_sets(parents: Ints, is_member: Flags) -> int:
    """Replaces each parent, which is never a later point, by the number of its set or -1. Returns their count."""
    count = 0
    for point in range(len(parents)):
        if parents[point] != point:
            parents[point] = parents[parents[point]]
        else:
            parents[point] = count if is_member[point] else -1
            count += int(is_member[point])
    return count


@embedded
def _root(parents: Ints, point: int) -> int:
    """Shortening a path is safe beside other threads: whatever was an ancestor stays one."""
    while parents[point] != point:
        parent, above = parents[point], parents[parents[point]]
        if above == parent:
            return int64(parent)
        parents[point], point = above, above
    return point


@inner
def _join(parents: Ints, a: int, b: int) -> int:
    while True:
        a, b = _root(parents, a), _root(parents, b)
        if a == b or replace_if(parents, max(a, b), max(a, b), min(a, b)):
            return min(a, b)


@embedded
def _join_all(parents: Ints, is_member: Flags, start: int, stop: int) -> None:
    root = int64(-1)
    for point in range(start, stop):
        if is_member[point]:
            root = point if root < 0 else _join(parents, root, point)


@embedded
def _lead(nodes: Ints, is_member: Flags, parents: Ints, leads: Ints, node: int) -> int:
    """An inner node learns its lead from those that its children have by now."""
    lead, child = int64(leads[node]), nodes[node, CHILD]
    if lead != UNKNOWN:
        return lead
    lead = _NO_MEMBERS
    for part in range(child, child + 2) if child else range(nodes[node, START], nodes[node, STOP]):
        point = leads[part] if child else part if is_member[part] else _NO_MEMBERS
        if point == UNKNOWN or (point >= 0 and lead >= 0 and _root(parents, point) != lead):
            return UNKNOWN
        if point >= 0 and lead < 0:
            lead = _root(parents, point)
    leads[node] = lead
    return lead
