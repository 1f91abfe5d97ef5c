"""Grows a tree a level at a time from tallies in SQL. Only the best few cuts of each node leave the database."""

import itertools
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dbmine.core.jobs import Tallies
from dbmine.families.learners.trees.shapes import leaves, too_many_nodes
from dbmine.kernels.compiling import Floats, Ints
from dbmine.kernels.trees import layout
from dbmine.kernels.trees.choice import choose_split, may_split, take_cut
from dbmine.kernels.trees.layout import BRANCHES, CHILD, COUNTS, CUTS, FEATURE, KNOWN, SAVED, SPREAD, THRESHOLD, Rules
from dbmine.kernels.trees.nodes import compacted
from dbmine.kernels.trees.presorting import gap_of
from dbmine.kernels.trees.verdicts import collapse
from dbmine.learning.blocks import Block
from dbmine.learning.dataset import Dataset

# What a statement takes to sort and score a value without spilling.
_BYTES_A_VALUE, _BYTES_A_CLASS = 300, 50
# Each range takes a scan, so they are longer where DuckDB has room to spill.
_ROOM_TO_SPILL, _SPILLED = 48 << 20, 16
_MOST_TALLIES = 200_000  # pairs of node and feature in one statement
_SAMPLED = 100  # values of each range, to find its bounds


def grown_in_sql(database: Tallies, data: Dataset, rules: Rules) -> Floats:
    """The collapsed tree of the rows in the table `level_0`."""
    job, levels = data.job, [leaves((data.class_counts * data.class_weights)[None])]
    growth, size = _Growth(database, data, rules), 1
    most = job.free_memory // (2 * levels[0].nbytes)
    growing = _growing(levels[0], 0, rules)
    while len(growing):
        job.report(f"growing level {len(levels)}")
        nodes = levels[-1]
        growth.choose(nodes, growing)
        branches = nodes[:, BRANCHES].astype(np.int64)
        nodes[:, CHILD] = size + branches.cumsum() - branches
        if not branches.any():
            break
        if (size := size + int(branches.sum())) > most:
            raise too_many_nodes(most)
        children, growing = growth.descend(nodes, len(levels))
        levels.append(children)
    collapse(nodes := np.concatenate(levels))
    return compacted(nodes, 0)


def load_rows(database: Tallies, data: Dataset) -> None:
    features = data.schema.features
    names = ["node", "label", "weight", *features.number_names, *features.category_names]

    def record_batch(block: Block) -> pa.RecordBatch:
        numbers = [pa.array(values + 0.0, mask=np.isnan(values)) for values in block.numbers]
        codes = [pa.array(values, mask=values < 0) for values in block.codes]
        return pa.record_batch([np.zeros(block.size, np.int32), block.target, block.weights, *numbers, *codes], names)

    batches = map(record_batch, data.blocks())
    first = next(batches)
    database.load("level_0", pa.RecordBatchReader.from_batches(first.schema, itertools.chain([first], batches)))


class _Growth:
    """The table `rows` has the rows of the nodes that may still split, numbered by their places in their level."""

    def __init__(self, database: Tallies, data: Dataset, rules: Rules) -> None:
        self._database, self._rules = database, rules
        self._keeps_root = data.job.is_remote  # pruning has no other rows to read
        features = data.schema.features
        self._numbers, self._categories = features.number_names, features.category_names
        self._places = {name: place for place, name in enumerate([*self._numbers, *self._categories])}
        values_at_once = max(database.memory // (_BYTES_A_VALUE + _BYTES_A_CLASS * rules.classes), 1)
        self._at_once = max(values_at_once // data.count, 1)
        self._bounds = _range_bounds(data, values_at_once * (_SPILLED if database.memory >= _ROOM_TO_SPILL else 1))
        self._context = {
            "rows": "level_0",
            "numbers": self._numbers,
            "categories": self._categories,
            "classes": rules.classes,
            "min_leaf": rules.min_leaf,
            "by_window": data.problem.source.dialect == "spark",
            "slack": layout.SLACK,
            "near": layout.NEAR,
            "gap": layout.GAP,
            "most_demanded": layout.MOST_DEMANDED,
        }
        self._context["gaps"] = self._gaps()

    def choose(self, nodes: Floats, growing: Ints) -> None:
        """Give each growing node its split, if it has one."""
        totals = nodes[growing, COUNTS:].sum(axis=1)
        tallies = np.zeros((len(growing), len(self._places), layout.TALLY_WIDTH))
        for names in self._batches(self._categories, len(growing)):
            table = self._database.fetch("tallies/tree_levels.sql", {**self._context, "names": names})
            owners = self._owners(table, growing)
            tallies[*owners, CUTS] = 1
            for field, name in ((SAVED, "saved"), (KNOWN, "known"), (SPREAD, "spread")):
                tallies[*owners, field] = table[name].to_numpy()
        for names in self._batches(self._numbers, len(growing)):
            self._take_cuts(names, growing, totals, tallies)
        for node, own, total in zip(growing, tallies, totals, strict=True):
            choose_split(own, total, len(self._numbers), self._rules, nodes[node])

    def descend(self, nodes: Floats, depth: int) -> tuple[Floats, Ints]:
        """The next level, and which of its nodes may split. The rows move on to those."""
        database, branches = self._database, nodes[:, BRANCHES].astype(np.int64)
        split, firsts = np.flatnonzero(branches), branches.cumsum() - branches
        tests = {"feature": nodes[split, FEATURE].astype(np.int64), "threshold": nodes[split, THRESHOLD]}
        database.load("splits", pa.table({"node": split, **tests}))
        cells = database.fetch("tallies/tree_branches.sql", self._context)
        node, branch, label, weight = (cells[name].to_numpy() for name in ("node", "branch", "label", "weight"))
        parents, has_value = np.arange(len(nodes)).repeat(branches), branch >= 0
        counts, lost = np.zeros((len(parents), self._rules.classes)), np.zeros((len(nodes), self._rules.classes))
        counts[(firsts[node] + branch)[has_value], label[has_value]] = weight[has_value]
        lost[node[~has_value], label[~has_value]] = weight[~has_value]
        shares = counts.sum(axis=1) / np.bincount(parents, counts.sum(axis=1))[parents]
        children = leaves(counts + shares[:, None] * lost[parents])
        if len(growing := _growing(children, depth, self._rules)):
            routes = {
                "node": np.tile(parents[growing], 2),
                "branch": np.append(growing - firsts[parents[growing]], np.full(len(growing), -1)),
                "child": np.tile(growing, 2).astype(np.int32),
                "share": np.append(np.ones(len(growing)), shares[growing]),
            }
            database.load("routes", pa.table(routes))
            database.store(f"level_{depth}", "tallies/tree_descent.sql", self._context)
            database.drop("routes")
            if depth > 1 or not self._keeps_root:
                database.drop(f"level_{depth - 1}")
            self._context["rows"] = f"level_{depth}"
        database.drop("splits")
        return children, growing

    def _take_cuts(self, names: list[str], growing: Ints, totals: Floats, tallies: Floats) -> None:
        parts = list(self._by_range("tree_cuts", names, nodes=pa.table({"node": growing, "total": totals})))
        cuts = np.zeros(tallies.shape[:2])
        for part in parts:
            cuts[self._owners(part, growing)] += part["cuts"].to_numpy()  # once for each owner
        table = pa.concat_tables(parts).sort_by([(name, "ascending") for name in ("node", "name", "low")])
        (places, features), known = self._owners(table, growing), table["known"].to_numpy()
        near = np.column_stack([table[name].to_numpy() for name in ("saved", "below", "low", "high")])
        starts = np.flatnonzero(np.diff(places * len(self._places) + features, prepend=-1)).tolist()
        for at, end in itertools.pairwise([*starts, len(near)]):
            owner = places[at], features[at]
            take_cut(near[at:end], known[at], cuts[owner], totals[places[at]], tallies[owner])

    def _gaps(self) -> dict[str, float]:
        steps, short = Counter[str](), Counter[str]()
        for names in self._batches(self._numbers, 1):
            for found in pa.concat_tables(self._by_range("tree_gaps", names)).to_pylist():
                steps[found["name"]] += found["steps"]
                short[found["name"]] += found["short_steps"]
        return {name: gap_of(steps[name] + 1, short[name]) for name in self._numbers}

    def _batches(self, names: list[str], nodes: int) -> Iterator[list[str]]:
        """As many features to a statement as its memory and the size of its result allow."""
        step = min(self._at_once, _MOST_TALLIES // nodes + 1)
        return (names[first : first + step] for first in range(0, len(names), step))

    def _by_range(self, template: str, names: list[str], **tables: pa.Table) -> Iterator[pa.Table]:
        """Where even one feature is too much, it is tallied a range of values at a time."""
        for bounds in itertools.pairwise([None, *self._bounds[self._places[names[0]]], None]):
            context = {**self._context, "names": names, "bounds": bounds}
            yield self._database.fetch(f"tallies/{template}.sql", context, **tables)

    def _owners(self, table: pa.Table, growing: Ints) -> tuple[Ints, Ints]:
        """The place of each row's node among the growing, and that of its feature."""
        features = pc.index_in(table["name"], pa.array(list(self._places))).to_numpy().astype(np.int64)
        return growing.searchsorted(table["node"].to_numpy()), features


def _growing(nodes: Floats, depth: int, rules: Rules) -> Ints:
    filled = np.flatnonzero(nodes[:, COUNTS:].any(axis=1))
    return np.array([node for node in filled if may_split(nodes[node, COUNTS:], depth, rules)], np.int64)


def _range_bounds(data: Dataset, values_at_once: int) -> list[list[float]]:
    """For each number, values that divide it into ranges of about so many rows."""
    if data.count <= values_at_once:
        return [[] for _ in data.schema.features.numbers]
    stride = max(values_at_once // _SAMPLED, 1)
    samples = np.sort(np.hstack([block.numbers[:, ::stride].copy() for block in data.blocks()]))
    step = values_at_once // stride
    return [np.unique(own[np.isfinite(own)][step::step] + 0.0).tolist() for own in samples]
