"""Grows and prunes a tree whose rows are all in memory."""

import functools
from statistics import NormalDist

import numpy as np

from dbmine.core.jobs import Job
from dbmine.families.learners.trees.shapes import grafted, node_bytes
from dbmine.kernels.compiling import Floats, Ints
from dbmine.kernels.trees.growth import grow
from dbmine.kernels.trees.layout import COUNTS, Part, Rules, Sample
from dbmine.kernels.trees.nodes import compacted
from dbmine.kernels.trees.presorting import enter_codes, rank_numbers
from dbmine.kernels.trees.pruning import Pruning, prune
from dbmine.learning.blocks import Block

_FEWEST_THREADED = 4000  # rows
_TASKS_PER_THREAD = 16


def row_bytes(numbers: int, categories: int) -> int:
    """The row itself, its entries and distinct values, and room to move them and to copy them where values lack."""
    return 32 * numbers + 20 * categories + 60


def grown(job: Job, block: Block, rules: Rules, depth: int, gaps: Floats | None, most_nodes: int) -> Floats | None:
    """None if it needs more room than `most_nodes` take. `gaps` are those of all rows, if these are only some."""
    entries, values, own_gaps = _presorted(job, block)
    is_threaded = block.size >= _FEWEST_THREADED and job.threads > 1
    handed = max(block.size // (_TASKS_PER_THREAD * job.threads), _FEWEST_THREADED) if is_threaded else block.size
    parts = [Part(entries, block.weights.copy(), 0, depth, 0, block.size, 0, 0, 1.0)]
    grafts: list[tuple[int, Floats]] = []
    size = 1

    def grow_part(part: Part) -> tuple[Floats, list[Part]]:
        nodes, large = grow(
            part._replace(node=0),
            values,
            own_gaps if gaps is None else gaps,
            rules,
            handed,
            most_nodes - size,
            job.stop,
        )
        return nodes.copy(), large

    # A large node is a task of its own, so that threads can share the tree out.
    while parts:
        tasks = _next_tasks(parts, block.size)
        for task, (nodes, large) in zip(tasks, job.map(grow_part, tasks), strict=True):
            grafts.append((task.node, nodes))
            parts += [part._replace(node=size - 1 + part.node) for part in large]
            size += len(nodes) - 1
        # A node with missing values has entries of its own. `row_bytes` allows for one such copy.
        copied = sum({part.entries.ctypes.data: part.entries.nbytes for part in parts}.values()) - 2 * entries.nbytes
        if size + max(copied, 0) // node_bytes(rules.classes) >= most_nodes:
            return None
    return grafts[0][1] if len(grafts) == 1 else grafted(grafts[0][1][:1], grafts)


def pruned(job: Job, nodes: Floats, block: Block, confidence: float) -> tuple[Floats, float]:
    """What is left of the tree, and its estimated errors."""
    size, classes = len(nodes), nodes.shape[1] - COUNTS
    counts = np.zeros((2, size, classes))
    pruning = Pruning(
        nodes, np.full(size, -1.0), counts[0], counts[1], np.zeros((size, 4), np.int64), np.zeros(size), confidence,
        deviate(confidence),
    )  # fmt: skip
    has_gaps = np.logical_or.reduce(np.vstack([np.isnan(block.numbers), block.codes < 0]))
    sample = Sample(block.numbers, block.codes, block.target, has_gaps)
    rows = np.arange(block.size, dtype=np.int32)
    job.map(lambda top: prune(pruning, sample, top, rows, block.weights.copy(), job.stop), [0])
    return compacted(nodes, 0), float(pruning.errors[0])


@functools.cache
def deviate(confidence: float) -> float:
    return -NormalDist().inv_cdf(confidence)


def _next_tasks(parts: list[Part], rows: int) -> list[Part]:
    """Take the latest parts, the largest first. Each has all its parent's missing values, so their rows are limited."""

    def size(part: Part) -> int:
        return part.end - part.start + part.lost_end - part.lost

    tasks, room = [], rows * 5 // 4
    while parts and size(parts[-1]) <= room:
        tasks.append(parts.pop())
        room -= size(tasks[-1])
    return sorted(tasks, key=size, reverse=True)


def _presorted(job: Job, block: Block) -> tuple[Ints, Floats, Floats]:
    numbers, labels = block.numbers, block.target
    entries = np.empty((len(numbers) + len(block.codes), block.size), np.int64)
    values, gaps = np.empty(numbers.shape), np.empty(len(numbers))

    def rank(some: slice) -> None:
        entries[some] = np.fmin(numbers[some], np.inf).argsort()  # NaN would make numpy sort several times slower
        rank_numbers(numbers[some], labels, entries[some], values[some], gaps[some])

    step = 1 if block.size >= _FEWEST_THREADED else max(len(numbers), 1)
    job.map(rank, [slice(first, first + step) for first in range(0, len(numbers), step)])
    enter_codes(block.codes, labels, entries[len(numbers) :])
    return entries, values, gaps
