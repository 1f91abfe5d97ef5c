"""Holds what the algorithms returned, and cuts it into the chunks that SQL asks for."""

import bisect

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.core.plans import Shape
from dbmine.engine.feeds import GROUP


def emitted_type(shape: Shape) -> str:
    fields = {GROUP: "INTEGER", **shape.columns}
    return "STRUCT(" + ", ".join(f'"{name}" {sql_type}' for name, sql_type in fields.items()) + ")"


class Result:
    def __init__(self, shape: Shape) -> None:
        self.count = 0
        self._names = list(shape.columns)
        self._starts: list[int] = []
        self._batches: list[tuple[int, list[pa.Array]]] = []

    def add(self, group: int, table: pa.Table) -> int:
        """Append a group's rows; return the bytes that they take."""
        if not len(table):
            return 0
        for batch in table.select(self._names).to_batches():
            self._starts.append(self.count)
            self._batches.append((group, batch.columns))
            self.count += len(batch)
        return int(table.get_total_buffer_size())

    def take(self, rows: NDArray[np.int64]) -> pa.StructArray:
        first, last = int(rows[0]), int(rows[-1])
        if last - first + 1 == len(rows) and (rows[1:] > rows[:-1]).all():
            return self._slice(first, last + 1)
        lowest = int(rows.min())
        return self._slice(lowest, int(rows.max()) + 1).take(rows - lowest)

    def _slice(self, start: int, end: int) -> pa.StructArray:
        parts = []
        index = bisect.bisect_right(self._starts, start) - 1
        while start < end:
            group, columns = self._batches[index]
            sliced = [_decoded(column.slice(start - self._starts[index], end - start)) for column in columns]
            groups = pa.array(np.full(len(sliced[0]), group, np.int32))
            parts.append(pa.StructArray.from_arrays([groups, *sliced], [GROUP, *self._names]))
            start += len(groups)
            index += 1
        return parts[0] if len(parts) == 1 else pa.concat_arrays(parts)


def _decoded(array: pa.Array) -> pa.Array:
    """Results stay dictionary-coded until they leave, so long labels are held once."""
    if isinstance(array, pa.DictionaryArray):
        return array.dictionary_decode()
    if isinstance(array, pa.LargeListArray) and isinstance(array.values, pa.DictionaryArray):
        offsets = array.offsets.to_numpy()
        return pa.ListArray.from_arrays(
            (offsets - offsets[0]).astype(np.int32), array.flatten().dictionary_decode()
        )
    return array
