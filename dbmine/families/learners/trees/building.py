"""Grows and prunes a tree on any number of rows: nodes are split on disk until their rows fit in memory.

Each subtree is pruned as soon as it is grown, so the whole of the unpruned tree is never held.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from typing import TypeAlias, cast

import numpy as np

from dbmine.core.jobs import Job
from dbmine.families.learners.trees import in_memory
from dbmine.families.learners.trees.branching import poured, shelved_branches
from dbmine.families.learners.trees.on_disk import disk_tallies
from dbmine.families.learners.trees.shapes import SMALLER_TREE, Subtree, grafted, leaves, node_bytes
from dbmine.kernels.compiling import Floats
from dbmine.kernels.trees.choice import choose_split, may_split
from dbmine.kernels.trees.layout import BRANCHES, CHILD, COUNTS, MOST_ROWS, Rules
from dbmine.kernels.trees.nodes import compacted, largest_branch
from dbmine.kernels.trees.verdicts import collapse, is_futile, make_leaf, settle
from dbmine.learning.blocks import Piece, Shelf, block_rows, each_block, joined

# A node's rows, its depth, and its subtree if that is grown already.
_Task: TypeAlias = tuple[Sequence[Piece], int, Floats | None]
_Steps: TypeAlias = Generator[_Task, Subtree, Subtree]
_ROWS_SHARE = 2 / 3  # of the free memory; the rest is for nodes


@dataclass
class Builder:
    job: Job
    rules: Rules
    numbers: int
    confidence: float | None  # None for no pruning
    gaps: Floats | None = None  # of all rows, from when they are first divided

    @property
    def row_bytes(self) -> int:
        return in_memory.row_bytes(self.numbers, len(self.rules.branches) - self.numbers)

    def most_nodes(self, rows: int) -> int:
        return (self.job.free_memory - rows * self.row_bytes) // node_bytes(self.rules.classes)

    def built(self, pieces: Sequence[Piece], given: Floats | None = None) -> Floats:
        """The finished tree. One that is `given` is only pruned."""
        done: Subtree | None = self.at_once(pieces, 0, given, _ROWS_SHARE)
        if done:
            return done.nodes
        # A stack of generators, as a tree may be deeper than Python's own stack.
        stack = [self._on_disk(pieces, 0, given)]
        while stack:
            try:
                task = stack[-1].send(done) if done else next(stack[-1])
            except StopIteration as finished:
                stack.pop()
                done = cast(Subtree, finished.value)
            else:
                if not (done := self.at_once(*task, _ROWS_SHARE)):
                    stack.append(self._on_disk(*task))
        assert done
        return done.nodes

    def at_once(self, pieces: Sequence[Piece], depth: int, given: Floats | None, share: float) -> Subtree | None:
        """The subtree, if its rows fit in this share of the free memory and its nodes in the rest."""
        rows = sum(piece.size for piece in pieces)
        if rows * self.row_bytes > self.job.free_memory * share or rows >= MOST_ROWS:
            return None
        block, nodes, wrong = joined(list(each_block(self.job, pieces))), given, 0.0
        if nodes is None:
            nodes = in_memory.grown(self.job, block, self.rules, depth, self.gaps, self.most_nodes(rows))
            if nodes is None:
                return None
            wrong = collapse(nodes)
        if self.confidence is None:
            return Subtree(compacted(nodes, 0), wrong)
        nodes, estimated = in_memory.pruned(self.job, nodes, block, self.confidence)
        return Subtree(nodes, wrong, estimated)

    def _on_disk(self, pieces: Sequence[Piece], depth: int, given: Floats | None) -> _Steps:
        """Asks for the subtree of each child, and then decides about the node."""
        job, classes = self.job, self.rules.classes
        top = self._split(pieces, depth) if given is None else given[:1].copy()
        below = [Subtree(leaf[None]) for leaf in leaves(np.zeros((int(top[0, BRANCHES]), classes)))]
        if below:
            with job.scratch_file() as file:
                rows = block_rows(job, self.row_bytes // 2)
                for branch, own in shelved_branches(job, top[0], pieces, Shelf(file), rows):
                    known = None if given is None else compacted(given, int(top[0, CHILD]) + branch)
                    below[branch] = yield own, depth + 1, known
                    job.require(2 * below[branch].nodes.nbytes, "holding the tree", SMALLER_TREE)
                    job.hold(below[branch].nodes, below[branch].nodes.nbytes)
        top[0, CHILD], counts = 1, top[0, COUNTS:]
        wrong = sum(child.wrong for child in below) if below else float(counts.sum() - counts.max())
        if given is None and is_futile(counts, wrong):
            make_leaf(top[0])
            below = []
        estimates = [child.estimated for child in below]
        nodes = grafted(top.repeat(len(below) + 1, axis=0), list(enumerate((child.nodes for child in below), 1)))
        del below
        if self.confidence is None:
            return Subtree(compacted(nodes, 0), wrong)
        errors, largest = np.full(len(nodes), -1.0), largest_branch(nodes, 0)
        errors[1 : len(estimates) + 1] = estimates
        trial = poured(job, nodes, largest, pieces if nodes[largest, BRANCHES] else [])
        if settle(nodes, errors, trial, 0, self.confidence, in_memory.deviate(self.confidence)):
            return Subtree(compacted(nodes, 0), wrong, float(errors[0]))
        raised = yield pieces, depth, compacted(nodes, 0)
        return raised._replace(wrong=wrong)

    def _split(self, pieces: Sequence[Piece], depth: int) -> Floats:
        """A tree of one node, with its split if it has one."""
        job, rules, counts = self.job, self.rules, np.zeros(self.rules.classes)
        for block in each_block(job, pieces):
            counts += np.bincount(block.target, block.weights, rules.classes)
        top, total = leaves(counts[None]), float(counts.sum())
        if may_split(counts, depth, rules):
            job.report(f"splitting {total:,.0f} rows on disk")
            tallies, self.gaps = disk_tallies(job, pieces, rules, self.numbers, self.gaps, total)
            choose_split(tallies, total, self.numbers, rules, top[0])
        return top
