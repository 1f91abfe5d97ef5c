"""The rows of `correlation`, from co-moments."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from scipy import special

from dbmine.core.plans import Deferred
from dbmine.tallies.comoments import CoMoments

_PART_ROWS = 1 << 15


def coefficients(moments: CoMoments, names: Sequence[str]) -> Deferred:
    labels = pa.array(names, pa.string())
    pairs = np.triu_indices(len(names), 1)
    counts, covariances, correlations = moments.count[pairs], moments.covariance()[pairs], moments.correlation()[pairs]

    def part(number: int) -> pa.RecordBatch:
        here = slice(number * _PART_ROWS, (number + 1) * _PART_ROWS)
        n, r = counts[here], correlations[here]
        df = np.where(n > 2, n - 2, np.nan)
        with np.errstate(divide="ignore"):
            t = abs(r) * np.sqrt(df / ((1 - r) * (1 + r)))
        measures = {"covariance": covariances[here], "correlation": r, "p_value": 2 * special.stdtr(df, -t)}
        return pa.record_batch(
            {"x": labels.take(pairs[0][here]), "y": labels.take(pairs[1][here]), "n": n.astype(np.int64)}
            | {name: pa.array(values, mask=np.isnan(values)) for name, values in measures.items()}
        )

    sizes = [min(_PART_ROWS, len(counts) - start) for start in range(0, len(counts), _PART_ROWS)]
    return Deferred(sizes, part, 5 * counts.nbytes)
