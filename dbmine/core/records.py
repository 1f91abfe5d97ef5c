"""Small feeds and results as lists of dictionaries."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from dbmine.core.jobs import Job
from dbmine.core.plans import Shape

_TYPES = {
    "VARCHAR": pa.string(),
    "VARCHAR[]": pa.list_(pa.string()),
    "BOOLEAN": pa.bool_(),
    "INTEGER": pa.int32(),
    "BIGINT": pa.int64(),
    "DOUBLE": pa.float64(),
    "DOUBLE[]": pa.list_(pa.float64()),
}


def fed_records(job: Job, feed: str) -> list[dict[str, Any]]:
    return [record for batch in job.rows(feed).batches() for record in batch.to_pylist()]


def table_of(records: Sequence[Mapping[str, object]], shape: Shape) -> pa.Table:
    """What a record lacks is NULL."""
    return pa.Table.from_pylist(records, pa.schema({name: _TYPES[type_] for name, type_ in shape.columns.items()}))
