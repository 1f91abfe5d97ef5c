"""A transform's fitted parameters, as SQL that a warehouse can keep: constants, or a small table by group."""

from collections.abc import Mapping, Sequence

import pyarrow as pa

from dbmine.core.templates import literal

_TYPES = {"double": "DOUBLE", "string": "VARCHAR", "large_string": "VARCHAR", "bool": "BOOLEAN"}


class FittedParameters:
    def __init__(self, fitted: pa.Table, groups: int, names: Sequence[str], neutral: Mapping[str, float]) -> None:
        """`fitted` has the keys of so many `groups` as text, a column's position, and its parameters `names`."""
        self._groups, self._neutral = groups, neutral
        self._types = dict(zip(names, fitted.schema.types[groups + 1 :], strict=False))
        self._values: dict[tuple[str, ...], dict[tuple[str, int], object]] = {}
        for row in zip(*(column.to_pylist() for column in fitted.columns), strict=True):
            position, *values = row[groups:]
            own = self._values.setdefault(row[:groups], {})
            own |= {(name, position): value for name, value in zip(names, values, strict=True)}
        self._used: dict[str, tuple[str, int]] = {}

    def sql(self, name: str, position: int) -> str:
        if self._groups:
            self._used[sql := f"__dbmine_{name}_{position}"] = (name, position)
        else:
            sql = f"CAST({literal(self._values.get((), {}).get((name, position)))} AS {_sql_type(self._types[name])})"
        return f"coalesce({sql}, {self._neutral[name]})" if name in self._neutral else sql

    def table(self) -> pa.Table:
        """A row per group, with the parameters that `sql` was asked for."""
        keys = {
            f"__dbmine_key_{place + 1}": pa.array([key[place] for key in self._values], pa.string())
            for place in range(self._groups)
        }
        parameters = {
            column: pa.array([own.get(wanted) for own in self._values.values()], self._types[wanted[0]])
            for column, wanted in self._used.items()
        }
        return pa.table(keys | parameters)


def _sql_type(type_: pa.DataType) -> str:
    return f"{_sql_type(type_.value_type)}[]" if pa.types.is_list(type_) else _TYPES[str(type_)]
