"""Reads a table of distances into a matrix for each group, and lays out the answers by id."""

from collections.abc import Callable, Sequence
from typing import NoReturn

import numpy as np
import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.plans import NO_ROWS, Deferred
from dbmine.kernels.compiling import Floats, Ints
from dbmine.kernels.matrices import place_pairs
from dbmine.points.clusters import Clusters
from dbmine.points.pairs import Given, new_square

_LARGEST = 1e140
_OR_POINTS = "if its rows are points and no pairs, name their columns"


def answered(answer: Callable[[Given, Ints, Ints], pa.Table], job: Job) -> pa.Table | Deferred:
    """`answer` gets the distances, the numbers of their ids, and those of the ids that have no distance at all."""
    if not job.rows("pairs").count:
        return NO_ROWS
    job.report("reading distances")
    ids = _ids(job)
    given = Given(job, _matrix(job, ids))
    is_placed = np.array([np.count_nonzero(row < np.inf) > (len(ids) > 1) for row in given.matrix])
    return answer(given if is_placed.all() else given.among(np.flatnonzero(is_placed)), ids[is_placed], ids[~is_placed])


def by_id(cluster: Callable[[Given], Clusters], names: Sequence[str], given: Given, ids: Ints, lone: Ints) -> pa.Table:
    tables = [pa.table({"id": lone, **{name: pa.nulls(len(lone)) for name in names}})]
    if given.count:
        clusters = cluster(given)
        tables.append(pa.table({"id": ids, "cluster": clusters.labels, **clusters.added}))
    return pa.concat_tables(tables, promote_options="permissive").sort_by("id").combine_chunks()


def by_cluster(cluster: Callable[[Given], Clusters], given: Given, ids: Ints, _: Ints) -> pa.Table:
    """A cluster's centre is its medoid."""
    if not given.count:
        return pa.table({})
    clusters, records = cluster(given), []
    for label in range(clusters.labels.max() + 1):
        members = np.flatnonzero(clusters.labels == label)
        own = given.among(members).square("give fewer ids")
        medoids = clusters.added.get("is_medoid")
        centre = members[own.sum(axis=1).argmin() if medoids is None else medoids[members].argmax()]
        records.append({"cluster": label, "count": len(members), "diameter": own.max(), "id": ids[centre]})
    return pa.Table.from_pylist(records)


def _ids(job: Job) -> Ints:
    rows, is_seen = job.rows("pairs"), np.zeros(job.rows("names").count, bool)
    for end in "ab":
        for numbers in rows.column(end):
            if numbers.null_count:
                raise DbmineError(f'column "{end}" has a missing id; {_OR_POINTS}')
            is_seen[numbers.to_numpy()] = True
    return np.flatnonzero(is_seen)


def _matrix(job: Job, ids: Ints) -> Floats:
    def refuse(a: int, b: int, complaint: str) -> NoReturn:
        names = {row["number"]: row["name"] for row in job.rows("names").table().to_pylist()}
        raise DbmineError(f"the distance from '{names[ids[a]]}' to '{names[ids[b]]}' {complaint}")

    rows, needed = job.rows("pairs"), len(ids) * (len(ids) - 1) // 2
    if rows.count < needed and len(ids) > 1000:  # too many, maybe, to find one that is missing
        raise DbmineError(
            f"{len(ids):,} ids make {needed:,} pairs, but the source has {rows.count:,} rows, and all pairs are "
            f"needed; {_OR_POINTS}"
        )
    matrix, places = new_square(job, len(ids), "cluster the rows themselves"), np.zeros(ids[-1] + 1, np.int64)
    places[ids] = np.arange(len(ids))
    matrix.fill(np.nan)
    np.fill_diagonal(matrix, 0)
    for batch in rows.batches():
        job.report("reading distances")
        a, b = (places[batch[end].to_numpy()] for end in "ab")
        distances = batch["distance"].to_numpy(zero_copy_only=False) + 0.0
        distances[np.isnan(distances)] = np.inf
        for at in np.flatnonzero((distances < 0) | ((distances > _LARGEST) & (distances < np.inf)))[:1]:
            refuse(a[at], b[at], f"is {distances[at]:g}, but distances lie between 0 and {_LARGEST:g}")
        if (at := place_pairs(a, b, distances, matrix)) >= 0:
            known = "must be 0" if a[at] == b[at] else f"also {matrix[a[at], b[at]]:.12g}; keep one, or use group_by"
            refuse(a[at], b[at], f"is {distances[at]:.12g}, but {known}")
    for a, row in enumerate(matrix):
        if np.isnan(row.max()):
            refuse(a, int(np.isnan(row).argmax()), f"is not in the source, and all pairs are needed; {_OR_POINTS}")
    return matrix
