"""Small sources for the metric functions."""

import pyarrow as pa


def source(**columns):
    """A SELECT of these columns, each an SQL list."""
    return "SELECT " + ", ".join(f"unnest({values}) AS {name}" for name, values in columns.items())


def records(relation):
    return [dict(zip(relation.columns, row, strict=True)) for row in relation.fetchall()]


def with_weights(chance, is_weighted, **columns):
    """A table of the columns, the option that weighs its rows, and the peer's weights."""
    size = len(next(iter(columns.values())))
    weights = chance.random(size) * (chance.random(size) > 0.1)
    return pa.table({**columns, "w": weights}), *(("w", weights) if is_weighted else (None, None))
