"""From a dataset to a C4.5 model."""

import sys
from collections.abc import Iterator

import numpy as np

from dbmine.core.errors import DbmineError, needs_rows
from dbmine.families.learners.trees.building import Builder
from dbmine.families.learners.trees.in_sql import grown_in_sql, load_rows
from dbmine.families.learners.trees.in_warehouse import built_in_warehouse
from dbmine.families.learners.trees.shapes import too_many_nodes
from dbmine.kernels.compiling import Floats
from dbmine.kernels.trees.layout import BRANCHES, COUNTS, FEATURE, MOST_ROWS, SLACK, THRESHOLD, Rules
from dbmine.kernels.trees.nodes import raise_floors
from dbmine.learning.blocks import Block
from dbmine.learning.dataset import Dataset
from dbmine.models.form import Fitted
from dbmine.models.forms.tree import Tree
from dbmine.models.forms.tree.nodes import Nodes

# A category with so many values for each row has a gain that says little, and stays out of the average.
_MANY_VALUES = 0.3


def fit_c45(
    data: Dataset, confidence: float | None, min_leaf: float, max_depth: int | None, purity: float, method: str
) -> Fitted:
    rules, numbers = _rules(data, min_leaf, max_depth, purity), len(data.schema.features.numbers)
    if not data.job.is_remote:
        nodes = _built(data, Builder(data.job, rules, numbers, confidence), method)
        nodes[:, THRESHOLD] = _thresholds(data, nodes)
    elif method == "memory":
        raise needs_rows("method := 'memory'")
    else:
        nodes = built_in_warehouse(data, rules, confidence)
    features, branches = nodes[:, FEATURE].astype(np.int64), nodes[:, BRANCHES].astype(np.int64)
    tree = Nodes.multiway(data.schema, features, nodes[:, THRESHOLD].copy(), branches, nodes[:, COUNTS:].copy())
    statistics = {"leaves": len(tree) - int(np.count_nonzero(branches)), "size": len(tree), "depth": tree.depth}
    warnings = []
    if len(tree) == 1 and max_depth != 0 and np.count_nonzero(data.class_counts) > 1:
        warnings.append(
            "no split was worth keeping, so every row gets the same class; "
            "try class_weight := 'balanced' if a class is rare, a lower min_leaf, or prune := false"
        )
    is_float = np.array([column.is_float for column in data.schema.features.numbers], bool)
    return Fitted(Tree(tree, data.class_weights, is_float), statistics, warnings)


def _built(data: Dataset, builder: Builder, method: str) -> Floats:
    pieces = data.readable_pieces()
    if method == "auto":
        return builder.built(pieces)
    if method == "sql":
        with data.job.tallies() as database:
            load_rows(database, data)
            nodes = grown_in_sql(database, data, builder.rules)
        data.job.hold(nodes, nodes.nbytes)
        return nodes if builder.confidence is None else builder.built(pieces, nodes)
    if data.count >= MOST_ROWS:
        raise DbmineError(f"method 'memory' takes fewer than {MOST_ROWS:,} rows; use method := 'auto'")
    data.job.require(data.count * builder.row_bytes, f"sorting {data.count:,} rows", "use method := 'auto'")
    if not (done := builder.at_once(pieces, 0, None, 1.0)):
        raise too_many_nodes(builder.most_nodes(data.count))
    return done.nodes


def _rules(data: Dataset, min_leaf: float, max_depth: int | None, purity: float) -> Rules:
    schema, numbers = data.schema, len(data.schema.features.numbers)
    many = _MANY_VALUES * float(data.class_counts @ data.class_weights) - SLACK
    is_averaged = [True] * numbers + [len(levels) < many for levels in schema.levels]
    return Rules(
        np.array([2] * numbers + [len(levels) for levels in schema.levels]),
        np.array(schema.order),
        np.array(is_averaged if any(is_averaged) else [True] * len(is_averaged)),
        len(schema.classes),
        float(min_leaf),
        sys.maxsize if max_depth is None else min(max_depth, sys.maxsize),
        float(purity),
    )


def _thresholds(data: Dataset, nodes: Floats) -> Floats:
    """Each is lowered to a value that occurs, which takes no training row another way."""

    def floors(blocks: Iterator[Block]) -> Floats:
        found = np.full(len(nodes), -np.inf)
        for block in blocks:
            raise_floors(nodes, np.sort(block.numbers), found)
        return found

    is_cut = (nodes[:, FEATURE] >= 0) & (nodes[:, FEATURE] < len(data.schema.features.numbers))
    return np.where(is_cut, np.maximum.reduce(data.map(floors)), 0.0) + 0.0 if is_cut.any() else nodes[:, THRESHOLD]
