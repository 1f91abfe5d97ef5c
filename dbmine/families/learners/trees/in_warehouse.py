"""Builds a tree on rows that stay in a warehouse."""

import numpy as np
import pyarrow as pa

from dbmine.core.jobs import Tallies
from dbmine.families.learners.trees.in_sql import grown_in_sql
from dbmine.families.learners.trees.sql_pruning import pruned_in_sql
from dbmine.kernels.compiling import Floats
from dbmine.kernels.trees.layout import FEATURE, THRESHOLD, Rules
from dbmine.learning.dataset import Dataset

_MOST_LISTED = 32  # the values of a category that are tried one by one; more are coded by a join


def built_in_warehouse(data: Dataset, rules: Rules, confidence: float | None) -> Floats:
    with data.job.tallies() as database:
        _store_rows(database, data)
        nodes = grown_in_sql(database, data, rules)
        if confidence is not None:
            nodes = pruned_in_sql(database, data, nodes, confidence)
        _lower_thresholds(database, data.schema.features.number_names, nodes)
    return nodes


def _store_rows(database: Tallies, data: Dataset) -> None:
    schema = data.schema
    texts = {"target": schema.classes, **dict(zip(schema.features.category_names, schema.levels, strict=True))}
    joined = [name for name, own in texts.items() if len(own) > _MOST_LISTED]
    for name in joined:
        database.load(f"{name}_codes", pa.table({"spelling": texts[name], "code": np.arange(len(texts[name]))}))
    costs = None if data.costs is None else data.costs.tolist()
    context = {**data.problem.context, "texts": texts, "joined": joined, "costs": costs}
    database.store("level_0", "tallies/tree_rows.sql", context)


def _lower_thresholds(database: Tallies, numbers: list[str], nodes: Floats) -> None:
    if len(cut := np.flatnonzero((nodes[:, FEATURE] >= 0) & (nodes[:, FEATURE] < len(numbers)))):
        names = [numbers[int(feature)] for feature in nodes[cut, FEATURE]]
        cuts = pa.table({"node": cut, "name": names, "threshold": nodes[cut, THRESHOLD]})
        floors = database.fetch("tallies/tree_floors.sql", {"names": sorted(set(names))}, cuts=cuts)
        nodes[floors["node"].to_numpy(), THRESHOLD] = floors["lowered"].to_numpy()
