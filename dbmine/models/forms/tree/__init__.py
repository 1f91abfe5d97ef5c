"""A decision tree, whichever way it was grown."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.models.form import Codes, Floats, Form, Scoring
from dbmine.models.forms.tree import conditions, expressions, prose
from dbmine.models.forms.tree.nodes import Nodes
from dbmine.models.schema import Schema
from dbmine.models.spelling import Spelling
from dbmine.models.stored import Stored
from dbmine.tallies.splits import TIE, information

_ROUNDING = 1e-10  # by which a whole count may be off once its class weight is taken out


class Tree(Form):
    name = "tree"

    def __init__(self, nodes: Nodes, class_weights: Floats, is_float: NDArray[np.bool_]) -> None:
        self.schema, self.nodes = nodes.schema, nodes
        self.class_weights = class_weights  # which the nodes' counts include
        self.is_float = is_float  # whether each numeric feature's type has NaN, which a stored schema does not tell

    @classmethod
    def load(cls, schema: Schema, stored: Stored) -> Self:
        is_float = stored.integers("is_float", len(schema.features.numbers), low=0, high=1) > 0
        return cls(Nodes.load(schema, stored), stored.floats("class_weights", schema.outputs, low=0), is_float)

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        return {**self.nodes.arrays(), "class_weights": self.class_weights, "is_float": self.is_float}

    @classmethod
    def scoring(cls, forms: Sequence[Self]) -> Scoring:
        from dbmine.kernels.trees.scoring import Forest, blended_leaves

        def places(arrays: Iterable[NDArray[np.int64]]) -> Codes:
            return np.concatenate(list(arrays)).astype(np.int32)

        trees = [form.nodes for form in forms]
        roots, starts = np.cumsum([0, *map(len, trees)]), np.cumsum([0, *(len(tree.routes) for tree in trees)])
        outputs = np.zeros((roots[-1], max(form.schema.outputs for form in forms)))
        for root, tree in zip(roots, trees, strict=False):
            outputs[root : root + len(tree), : tree.schema.outputs] = tree.outputs
        forest = Forest(
            places(tree.features for tree in trees),
            np.concatenate([tree.thresholds for tree in trees]),
            places(root + tree.firsts for root, tree in zip(roots, trees, strict=False)),
            places(tree.branches for tree in trees),
            places(start + tree.route_starts for start, tree in zip(starts, trees, strict=False)),
            places(tree.routes for tree in trees),
            np.concatenate([tree.shares for tree in trees]),
            outputs,
        )
        return lambda numbers, codes, which: blended_leaves(numbers, codes, roots[which], forest)

    def description(self) -> str:
        return prose.description(self.nodes)

    def reasons(self, numbers: Floats, codes: Codes, predicted: Codes) -> list[str]:
        return prose.paths(self.nodes, numbers, codes)

    def importance(self) -> Floats:
        """The information that each feature's splits gain, or in a regression the squares that they explain."""
        nodes, parents = self.nodes, self.nodes.parents[1:]
        if self.schema.classes:
            bits = information(nodes.counts)
            gained = bits - np.bincount(parents, bits[1:], len(nodes))
        else:
            gained = np.bincount(parents, nodes.weights[1:] * (nodes.means[1:] - nodes.means[parents]) ** 2, len(nodes))
        inner = nodes.features >= 0
        by_feature = np.bincount(
            nodes.features[inner], np.where(gained > TIE * gained.max(), gained, 0)[inner], len(nodes.columns)
        )
        return by_feature[self.schema.order].astype(np.float64)

    def expressions(self, sql: Spelling) -> list[str]:
        return expressions.expressions(self.nodes, sql)

    def rules(self, sql: Spelling) -> pa.Table:
        found = conditions.conditions(self.nodes, sql, self.is_float)
        return pa.table({"condition": list(found.values()), **self._counted(np.array(list(found), np.int64))})

    def branches(self) -> pa.Table:
        nodes, reached = self.nodes, np.flatnonzero(self.nodes.weights)
        tests, depths = [None, *prose.branch_tests(nodes)], np.zeros(len(nodes), np.int32)
        for node, parent in enumerate(nodes.parents[1:].tolist(), 1):
            depths[node] = depths[parent] + 1
        places = {
            "node": reached,
            "parent": pa.array(nodes.parents[reached], mask=reached == 0),
            "depth": depths[reached],
        }
        return pa.table({**places, "test": pa.array(tests, pa.string()).take(reached), **self._counted(reached)})

    def _counted(self, places: NDArray[np.int64]) -> dict[str, NDArray[Any]]:
        counts = self.nodes.counts[places] / np.where(self.class_weights > 0, self.class_weights, 1)
        counts = np.where(abs(counts - counts.round()) < _ROUNDING * counts, counts.round(), counts)
        labels = self.nodes.labels[places]
        return {"label": labels, "covered": counts.sum(axis=1), "right": counts[np.arange(len(places)), labels]}


FORM = Tree
