"""Principal components, and the projection of rows on them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from dbmine.core.jobs import Job
from dbmine.core.plans import NO_ROWS, Deferred, Plan, Shape
from dbmine.core.tables import Column, Table
from dbmine.core.templates import macro
from dbmine.kernels import blas
from dbmine.tallies.comoment_runs import comoments_run
from dbmine.tallies.comoments import CoMoments, Floats
from dbmine.transforms.transform import Parameters, Transform

# Row i has the mean of column i, and the weights of component i if there is one.
PROJECTION_FIT = Shape(position="INTEGER", center="DOUBLE", weights="DOUBLE[]")
COMPONENTS = Shape(component="INTEGER", variance="DOUBLE", variance_ratio="DOUBLE", loadings="MAP(VARCHAR, DOUBLE)")

_APPLY = "preparation/pca.sql"
_RESOLVED = 1e-6  # an eigenvalue below this share of the largest has lost too many digits to it
_NOISE = 1e-13  # a variance below this share of what the component's columns could give is a rounding error
_TIED = 1e-9


@dataclass(frozen=True)
class Components:
    variances: Floats
    loadings: Floats  # a row per component
    scales: Floats  # what each column was divided by
    total_variance: float

    @classmethod
    def of(cls, moments: CoMoments, rows: int, count: int, standardize: bool) -> "Components":
        deviations = np.sqrt(moments.squares.diagonal() / np.maximum(moments.count.diagonal(), 1))
        scales = np.where(standardize & (deviations > 0), deviations, 1)
        covariance = moments.filled_products() / max(rows - 1, 1) / scales / scales[:, None]
        spreads = np.sqrt(covariance.diagonal())
        # LAPACK keeps small eigenvalues best when the large entries come first.
        order = np.argsort(-spreads, kind="stable")[: np.count_nonzero(spreads)]
        with blas.single_threaded():
            values, vectors = _largest_eigenpairs(covariance[np.ix_(order, order)], count)
        is_real = values > _NOISE * (abs(vectors) @ spreads[order]) ** 2
        variances, loadings = np.zeros(count), np.zeros((count, len(scales)))
        variances[: is_real.sum()], loadings[: is_real.sum(), order] = values[is_real], vectors[is_real]
        return cls(variances, _signed(loadings), scales, float(covariance.trace()))


def projection(function: str, columns: tuple[Column, ...], names: Sequence[str], standardize: bool) -> Transform:
    """Adds a row's scores on the first components as the columns `names`."""

    def parameters(_: Job, moments: CoMoments, rows: int) -> pa.Table:
        found = Components.of(moments, rows, len(names), standardize)
        weights = [*found.loadings / found.scales, *[None] * (len(columns) - len(names))]
        return pa.table(
            {
                "position": pa.array(range(1, len(columns) + 1), pa.int32()),
                "center": pa.array(moments.means(), from_pandas=True),
                "weights": pa.array(weights, pa.list_(pa.float64())),
            }
        )

    def fit(table: Table, groups: tuple[Column, ...], fitted: tuple[Column, ...]) -> Plan:
        return comoments_run(table, groups, fitted, parameters, PROJECTION_FIT, pairs_squares=False)

    def prepare(parameter: Parameters) -> dict[str, str]:
        centers = [parameter("center", position) for position in range(1, len(columns) + 1)]
        return {"__dbmine_centered": macro(_APPLY, "centered")(function, columns, centers)}

    def apply(parameter: Parameters) -> dict[str, str]:
        return {name: macro(_APPLY, "score")(parameter("weights", number)) for number, name in enumerate(names, 1)}

    return Transform(columns, apply, fit, ("center", "weights"), essential="center", prepare=prepare)


def described(
    source: Table, groups: tuple[Column, ...], columns: tuple[Column, ...], count: int, standardize: bool
) -> Plan:
    """The components themselves."""

    def describe(_: Job, moments: CoMoments, rows: int) -> pa.Table | Deferred:
        if not rows:
            return NO_ROWS
        found = Components.of(moments, rows, count, standardize)
        keys = pa.array([column.name for column in columns] * count, pa.string())
        offsets = np.arange(count + 1, dtype=np.int32) * len(columns)
        return pa.table(
            {
                "component": pa.array(range(1, count + 1), pa.int32()),
                "variance": found.variances,
                "variance_ratio": pa.array(found.variances / (found.total_variance or np.nan), from_pandas=True),
                "loadings": pa.MapArray.from_arrays(offsets, keys, found.loadings.ravel()),
            }
        )

    return comoments_run(source, groups, columns, describe, COMPONENTS, pairs_squares=False)


def _largest_eigenpairs(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """Up to `count` eigenvalues, descending, and their vectors as rows."""
    values, vectors = np.linalg.eigh(matrix)
    values, vectors = values[::-1].copy(), vectors.T[::-1].copy()
    done = 0
    # Where units differ widely, the small ones are found again in their own subspace, away from the large ones.
    while done < len(values) and values[done] > 0:
        done += int(np.count_nonzero(values[done:] >= _RESOLVED * values[done]))
        if done >= min(count, len(values)):
            break
        rest = vectors[done:]
        small_values, rotation = np.linalg.eigh(rest @ matrix @ rest.T)
        values[done:], vectors[done:] = small_values[::-1], rotation.T[::-1] @ rest
    return values[:count], vectors[:count]


def _signed(loadings: Floats) -> Floats:
    """Each row with its largest entry positive, or the first of those that tie but for rounding."""
    sizes = abs(loadings)
    leading = np.argmax(sizes >= (1 - _TIED) * sizes.max(axis=1, keepdims=True), axis=1)
    signed: Floats = loadings * np.sign(loadings[np.arange(len(loadings)), leading])[:, None] + 0.0  # no -0.0
    return signed
