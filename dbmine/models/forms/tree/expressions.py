"""A tree as SQL that scores.

A node is the sum of its children, each times the share of the row that it gets. So every node is written once, though
a row with a missing value goes down several branches, and a branch that gets nothing is not evaluated.
"""

from typing import NamedTuple

from dbmine.models.forms.tree.nodes import Nodes
from dbmine.models.spelling import Spelling

_LONGEST_NEST = 8  # of steps along one path, as parsers limit the depth of an expression


class _Step(NamedTuple):
    """From a node to its child with most descendants. The empty text stands for 0."""

    aside: str  # what the other children give
    shut: str  # the condition on which that child gets nothing
    share: str  # and otherwise how much


def expressions(nodes: Nodes, sql: Spelling) -> list[str]:
    sizes = [1] * len(nodes)
    for node, parent in reversed(list(enumerate(nodes.parents.tolist()))[1:]):
        sizes[parent] += sizes[node]
    writers = (_Writer(nodes, sql, sizes, outputs) for outputs in nodes.outputs.T.tolist())
    return [writer.subtree(0) or sql.constant(0) for writer in writers]


class _Writer:
    def __init__(self, nodes: Nodes, sql: Spelling, sizes: list[int], outputs: list[float]) -> None:
        self._nodes, self._sql, self._sizes, self._outputs = nodes, sql, sizes, outputs

    def subtree(self, node: int) -> str:
        """Only the lesser children take recursion, and each has at most half of the nodes."""
        steps = []
        while children := self._nodes.children(node):
            main = max(children, key=self._sizes.__getitem__)
            is_cut = self._nodes.features[node] < self._nodes.numbers
            steps.append(self._cut(node, main) if is_cut else self._choice(node, main))
            node = main
        while len(steps) > _LONGEST_NEST:
            steps = [self._merged(steps[at : at + _LONGEST_NEST]) for at in range(0, len(steps), _LONGEST_NEST)]
        return self._nested(steps, self._sql.constant(self._outputs[node]) if self._outputs[node] else "")

    def _cut(self, node: int, main: int) -> _Step:
        value = self._sql.number(self._nodes.features[node])
        threshold = self._sql.constant(self._nodes.thresholds[node])
        tests = dict(
            zip(self._nodes.children(node), (f"{value} <= {threshold}", f"{value} > {threshold}"), strict=True)
        )
        (other,) = tests.keys() - {main}
        aside = _unless(tests[main], self.subtree(other), self._share(tests[other], other))
        return _Step(aside, tests[other], self._share(tests[main], main))

    def _choice(self, node: int, main: int) -> _Step:
        nodes, sql, place = self._nodes, self._sql, self._nodes.features[node] - self._nodes.numbers
        value, codes = sql.category(place), dict(zip(nodes.children(node), nodes.codes(node), strict=True))

        def takes(children: list[int]) -> str:
            return f"{value} IN ({', '.join(sql.level(place, code) for child in children for code in codes[child])})"

        def among(children: list[int]) -> str:
            """For a row that takes one of these, or has no known value. Halving keeps the lists of levels short."""
            inner = [child for child in children if nodes.branches[child]]
            if not inner:
                outputs = {code: self._outputs[child] for child in children for code in codes[child]}
                blend = sum(nodes.shares[child] * self._outputs[child] for child in children)
                cases = (f"WHEN {sql.level(place, code)} THEN {sql.constant(own)}" for code, own in outputs.items())
                return f"CASE {value} {' '.join(cases)} ELSE {sql.constant(blend)} END" if any(outputs.values()) else ""
            if len(children) == 1:
                text = self.subtree(inner[0])
                return text and f"({self._share(takes(inner), inner[0])} * {text})"
            half = inner if len(inner) < len(children) else inner[: len(inner) // 2]
            rest = sorted(set(children) - set(half))
            return self._sum(_unless(takes(rest), among(half)), _unless(takes(half), among(rest)))

        others = [child for child in codes if child != main]
        return _Step(_unless(takes([main]), among(others)), takes(others), self._share(takes([main]), main))

    def _share(self, is_taken: str, child: int) -> str:
        return f"CASE WHEN {is_taken} THEN 1 ELSE {self._sql.constant(self._nodes.shares[child])} END"

    def _merged(self, steps: list[_Step]) -> _Step:
        shut, share = " OR ".join(step.shut for step in steps), " * ".join(step.share for step in steps)
        return _Step(self._nested(steps, ""), f"({shut})", f"({share})")

    def _nested(self, steps: list[_Step], text: str) -> str:
        for step in reversed(steps):
            text = self._sum(step.aside, _unless(step.shut, text, step.share))
        return text

    @staticmethod
    def _sum(first: str, second: str) -> str:
        return f"({first} + {second})" if first and second else first or second


def _unless(shut: str, text: str, share: str = "") -> str:
    return text and f"CASE WHEN {shut} THEN 0 ELSE {share and share + ' * '}{text} END"
