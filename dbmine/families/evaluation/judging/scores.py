"""Tallies fed scores in descending order, a range of scores at a time, so that memory never holds all rows."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dbmine.core.jobs import Job, Rows
from dbmine.families.evaluation.measures.ranking import ScoreTally

_BYTES_PER_ROW = 100  # while a range is sorted and tallied
_WORTH_A_THREAD = 1 << 16
_DRAWS_PER_RANGE = 1000


def score_tallies(job: Job, rows: Rows, positive_code: int) -> Iterator[ScoreTally]:
    """`rows` have `score`, the `code` of their class, and perhaps `weight`. Takes half of the free memory."""
    room = max(job.free_memory // 2 // _BYTES_PER_ROW, _WORTH_A_THREAD)
    range_count = math.ceil(rows.count / room) * job.threads if rows.count > _WORTH_A_THREAD else 1
    cuts = _cuts(rows, range_count)
    ranges = list(zip([None, *cuts], [*cuts, -math.inf], strict=True))
    for first in range(0, len(ranges), job.threads):
        job.report(f"sorting scores, part {first + 1} of {len(ranges)}")
        wave = ranges[first : first + job.threads]
        for tallies in job.map(lambda bounds: _range_tallies(job, rows, positive_code, *bounds), wave):
            yield from (tally for tally in tallies if len(tally.scores))


def _cuts(rows: Rows, range_count: int) -> list[float]:
    """Descending scores that part the rows about evenly. They come from a sample, as no result depends on them."""
    if range_count == 1:
        return []
    chance, share = np.random.default_rng(0), range_count * _DRAWS_PER_RANGE / rows.count
    drawn = [chance.choice(scores.to_numpy(), math.ceil(share * len(scores))) for scores in rows.column("score")]
    sample = np.sort(np.concatenate(drawn))
    cuts = np.unique(sample[np.arange(1, range_count) * len(sample) // range_count])
    return [float(cut) for cut in cuts[::-1] if cut > -math.inf]


def _range_tallies(job: Job, rows: Rows, positive_code: int, high: float | None, low: float) -> list[ScoreTally]:
    """The scores between the bounds, and then those equal to `low`, which are only summed: they may be most rows."""
    inside: list[list[NDArray[Any]]] = []
    at_low = np.zeros(2)
    for batch in rows.batches():
        if job.stop[0]:
            return []
        scores = batch["score"].to_numpy()
        columns = [scores, batch["code"].to_numpy() == positive_code]
        columns += [batch["weight"].to_numpy()] if "weight" in batch.schema.names else []
        places = np.flatnonzero(scores > low if high is None else (scores > low) & (scores < high))
        inside.append([column.take(places) for column in columns])
        tied = np.flatnonzero(scores == low)
        at_low += np.bincount(columns[1][tied], columns[2][tied] if columns[2:] else None, 2)
    joined = [np.concatenate(pieces) for pieces in zip(*inside, strict=True)]
    inside.clear()
    tallies = [ScoreTally.of_rows(*joined)] if joined else []
    return [*tallies, ScoreTally(np.array([low]), at_low[1:], at_low[:1])] if at_low.any() else tallies
