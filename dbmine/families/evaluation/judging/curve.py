"""The rows of a ROC curve, made from tallies of scores as SQL reads them."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.core.jobs import Job
from dbmine.core.plans import Deferred
from dbmine.families.evaluation.measures.ranking import ScoreTally, area_under, curve_measures

_PART = 1 << 17
# Handing a chunk of rows to SQL has a fixed cost, so a row holds lists of this many points, which SQL unnests.
_BUNDLE = 64
_BYTES_PER_POINT = 24


def curve(job: Job, tallies: Iterable[ScoreTally], constants: Mapping[str, pa.Scalar]) -> Deferred:
    """Every row has `auc` and the `constants`."""
    parts = [ScoreTally(np.array([math.inf]), np.zeros(1), np.zeros(1))]
    points = 1
    for tally in tallies:
        points += len(tally.scores)
        # The other half of the memory is for sorting.
        purpose, remedy = f"a curve of {points:,} or more points", "round the score, use output := 'summary'"
        job.require(2 * points * _BYTES_PER_POINT, purpose, remedy)
        for start in range(0, len(tally.scores), _PART):
            part = slice(start, start + _PART)
            parts.append(ScoreTally(tally.scores[part], tally.positives[part], tally.negatives[part]))
    repeated = {"auc": pa.scalar(area_under(parts), pa.float64()), **constants}
    columns = {name: pa.repeat(value, _bundles(min(points, _PART))) for name, value in repeated.items()}
    # Added up in the order of `make`, so that the last rates are exactly 1.
    sums = [(part.positives.cumsum()[-1], part.negatives.cumsum()[-1]) for part in parts]
    before = np.cumsum([(0.0, 0.0), *sums], axis=0)

    def make(number: int) -> pa.RecordBatch:
        part, (positives, negatives) = parts[number], before[number]
        measures = curve_measures(positives + part.positives.cumsum(), negatives + part.negatives.cumsum(), *before[-1])
        measures["threshold"] = part.scores + 0.0  # spells -0.0 as 0.0
        return pa.record_batch(
            {name: _bundled(values) for name, values in measures.items()}
            | {name: column.slice(0, _bundles(len(part.scores))) for name, column in columns.items()}
        )

    nbytes = points * _BYTES_PER_POINT + sum(column.nbytes for column in columns.values())
    return Deferred([_bundles(len(part.scores)) for part in parts], make, nbytes)


def _bundles(points: int) -> int:
    return math.ceil(points / _BUNDLE)


def _bundled(values: NDArray[np.float64]) -> pa.Array:
    undefined = np.isnan(values)
    offsets = np.append(np.arange(0, len(values), _BUNDLE), len(values)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, pa.array(values, mask=undefined if undefined.any() else None))
