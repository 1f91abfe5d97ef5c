"""Tallies a node whose rows lie on disk."""

import functools
from collections.abc import Sequence

import numpy as np

from dbmine.core.jobs import Job
from dbmine.families.learners.trees.sorted_ranges import SortedRanges
from dbmine.kernels.compiling import Floats
from dbmine.kernels.trees.choice import least_side, take_cut
from dbmine.kernels.trees.layout import CUT_SAVED, GAP, TALLY_WIDTH, Rules
from dbmine.kernels.trees.presorting import gap_of
from dbmine.kernels.trees.tallying import cuts_in_range, tally_table
from dbmine.learning.blocks import Piece, each_block


def disk_tallies(
    job: Job, pieces: Sequence[Piece], rules: Rules, numbers: int, gaps: Floats | None, total: float
) -> tuple[Floats, Floats]:
    """A tally for each feature, and the gaps. Those are found if these are all the rows, and must else be given."""
    tallies = np.zeros((len(rules.branches), TALLY_WIDTH))
    with job.scratch_file() as file:
        ordered = SortedRanges(job, pieces, numbers, rules.classes, file)
        found = np.array(job.map(functools.partial(_gap, ordered), range(numbers))) if gaps is None else gaps
        job.map(lambda at: _tally_number(ordered, at, found[at], rules, total, tallies[at]), range(numbers))
    # The first row of a table takes the missing values.
    tables = [np.zeros((levels + 1, rules.classes)) for levels in rules.branches[numbers:]]
    for block in each_block(job, pieces if tables else []):
        for table, codes in zip(tables, block.codes, strict=True):
            np.add.at(table.reshape(-1), (codes + 1) * rules.classes + block.target, block.weights)
    for table, tally in zip(tables, tallies[numbers:], strict=True):
        tally_table(table[1:], rules.min_leaf, tally)
    return tallies, found


def _tally_number(ordered: SortedRanges, feature: int, gap: float, rules: Rules, total: float, tally: Floats) -> None:
    whole, below, near, cuts = ordered.known[feature], np.zeros(rules.classes), [], 0
    least, best = least_side(whole.sum(), rules.classes, rules.min_leaf), -np.inf
    for entries, weights, values in ordered.ranges(feature):
        found, count = cuts_in_range(entries, weights, values, gap, below, whole, least, total)
        # Only a cut that beats all before it can win. In a column of noise, all the others are near the best too.
        records = np.maximum.accumulate(np.append(best, found[:, CUT_SAVED]))
        near.append(found[records[1:] > records[:-1]])
        best = records[-1]
        cuts += count
    if cuts:
        take_cut(np.concatenate(near), whole.sum(), float(cuts), total, tally)


def _gap(ordered: SortedRanges, feature: int) -> float:
    distinct, close = 1, 0
    for _, _, values in ordered.ranges(feature):
        distinct += len(values) - 1
        close += int(np.count_nonzero(values[1:] <= values[:-1] + GAP))
    return gap_of(distinct, close)
