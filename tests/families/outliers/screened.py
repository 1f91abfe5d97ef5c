"""Calls an outlier function, and reads its verdicts."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

import dbmine


class Screened(NamedTuple):
    scores: np.ndarray
    flagged: list
    reasons: list


def as_table(values):
    """An array becomes the columns x0, x1..."""
    if not isinstance(values, list | np.ndarray):
        return values
    columns = np.asarray(values, float).reshape(len(values), -1).T
    return pa.table({f"x{place}": column for place, column in enumerate(columns)})


def screened(con, function, source, **options):
    if "fit_on" in options:
        options["fit_on"] = as_table(options["fit_on"])
    result = getattr(dbmine, function)(as_table(source), con=con, **options).to_arrow_table()
    flagged = [place for place, flag in enumerate(result["is_outlier"].to_pylist()) if flag]
    assert result["reason"].null_count == len(result) - len(flagged)
    return Screened(
        result["outlier_score"].to_numpy(), flagged, result["reason"].take(pa.array(flagged, pa.int64())).to_pylist()
    )


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)
