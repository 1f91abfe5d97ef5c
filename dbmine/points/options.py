"""The options that say which columns make a row a point, and how far apart two points are."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from dbmine.core.errors import DbmineError, listing
from dbmine.core.options import Options
from dbmine.core.parameters import Categorical, Columns, Exclude, GroupBy, Range
from dbmine.core.tables import Column, Kind, Table
from dbmine.points.space import Space, is_feature

Scale = Annotated[
    Literal["zscore", "mad", "minmax", "none"] | None,
    "Divides each number by its column's standard deviation, mean absolute deviation or range. "
    "[Clusters and outliers](../clusters.md#distance) has the default.",
]
MetricName = Annotated[
    Literal["euclidean", "manhattan", "chebyshev", "minkowski", "cosine", "tanimoto", "matching", "jaccard", "mixed"]
    | None,
    "The distance. By default `euclidean` if all columns are numbers, and else `mixed`.",
]

OrderBy = Annotated[
    list[str] | None,
    "Takes the rows in the ascending order of these columns, with NULL last, and else in the source's. "
    "They are no features unless `columns` names them.",
]


@dataclass(frozen=True)
class Selection(Options):
    """For a method that has its own measure. Where that is a distance, it is Euclid's."""

    columns: Columns = None
    exclude: Exclude = None
    group_by: GroupBy = None

    def besides(self, order: Sequence[Column]) -> tuple[Column, ...]:
        """The columns of `order_by` that are reserved for it."""
        return tuple(order) if self.columns is None else ()

    def chosen(
        self,
        source: Table,
        suits: Callable[[Column], bool],
        reserved: Iterable[Column] = (),
        forced: Iterable[Column] = (),
    ) -> Space:
        """The columns that `suits` takes, unless `columns` names others. Those that are `forced` are categories."""
        groups, forced = source.pick(self.group_by), frozenset(forced)
        columns = source.choose(self.columns, self.exclude, suits, [*groups, *reserved])
        for column in columns:
            if not is_feature(column):
                raise DbmineError(f'column "{column.name}" is {column.type}, but numbers or categories are needed')
        if not columns:
            raise DbmineError(f"no column that suits is left in {source.label}; cast one, or see columns and exclude")
        suspects = tuple(column for column in columns if self.columns is None and column not in forced)
        return Space(source, groups, columns, forced, suspects, tuple(self.exclude or ()))

    def numeric(self, source: Table, instead: str, reserved: Iterable[Column] = ()) -> Space:
        """The numeric columns. `instead` names the function that takes categories too."""
        for column in source.pick(self.columns):
            if column.kind is not Kind.NUMERIC and column not in source.pick(self.exclude):
                raise DbmineError(f'column "{column.name}" is {column.type}, but numbers are needed; use {instead}')
        if all(column.kind is not Kind.NUMERIC for column in source.columns):
            raise DbmineError(f"{source.label} has no numeric column; cast one, or use {instead}")
        return self.chosen(source, _is_number, reserved)


@dataclass(frozen=True)
class Proximity(Options):
    """For a method that can work with any distance."""

    metric: MetricName = None
    p: Annotated[float | None, Range(1, 100), "The power of `minkowski`."] = None
    scale: Scale = None
    categorical: Categorical = None
    ordinal: Annotated[list[str] | None, "ENUMs or numbers of which only the order counts."] = None
    asymmetric_binary: Annotated[
        list[str] | None, "For `mixed`: flags in which a shared false or 0 is no likeness."
    ] = None
    ratio: Annotated[list[str] | None, "Numbers above 0 that are compared by their logarithms."] = None
    column_weights: Annotated[dict[str, float] | None, Range(0, 1e12), "Others than 1, as in `{age: 2}`."] = None

    def space(
        self,
        source: Table,
        selection: Selection,
        reserved: Iterable[Column] = (),
        *,
        in_units: bool = False,
        reach: tuple[str, float] | None = None,
    ) -> Space:
        """`in_units` leaves numbers unscaled by default. So does `reach`, a distance that the user gives, by name."""
        roles = {
            role: source.pick(getattr(self, role)) for role in ("categorical", "ordinal", "asymmetric_binary", "ratio")
        }
        weights = {source.column(name): weight for name, weight in (self.column_weights or {}).items()}
        metric = self.metric or ("minkowski" if self.p else None)
        suits = _SUITS.get(metric or "mixed", _is_number)
        named = {column for columns in roles.values() for column in columns}
        space = selection.chosen(source, lambda c: suits(c) or c in named, reserved, roles["categorical"])
        _check_roles(space.columns, roles, weights)
        nominal = [column for column in space.categories if column not in roles["ordinal"]]
        if not metric and reach and nominal and len(nominal) < len(space.columns):
            raise DbmineError(
                f"{listing(column.name for column in nominal)} {'is' if len(nominal) == 1 else 'are'} categorical, so "
                f"say what {reach[0]} measures: metric := 'euclidean' takes the numbers alone, in their units, and "
                "metric := 'mixed' takes all columns, on a scale from 0 to 1"
            )
        metric = metric or ("mixed" if nominal or roles["asymmetric_binary"] else "euclidean")
        self._check_metric(metric, space)
        is_bounded = metric in ("matching", "jaccard") or (metric == "mixed" and self.scale in (None, "minmax"))
        if reach and reach[1] > 1 and is_bounded:
            raise DbmineError(f"{reach[0]} is {reach[1]:g}, but {metric} distances lie between 0 and 1")
        usual = "none" if in_units or reach or metric in ("cosine", "tanimoto") else "zscore"
        return replace(
            space,
            suspects=tuple(column for column in space.suspects if column not in named),
            metric=metric,
            power=self.p or (2 if metric == "euclidean" else 1),
            scale=self.scale or ("minmax" if metric == "mixed" else usual),
            ordinal=frozenset(roles["ordinal"]),
            asymmetric=frozenset(roles["asymmetric_binary"]),
            ratio=frozenset(roles["ratio"]),
            weights=weights,
        )

    def _check_metric(self, metric: str, space: Space) -> None:
        if (metric == "minkowski") != (self.p is not None):
            raise DbmineError("metric := 'minkowski' and p go together")
        if self.asymmetric_binary and metric != "mixed":
            raise DbmineError(f"asymmetric_binary is for metric := 'mixed', not '{metric}'")
        if metric in ("cosine", "tanimoto", "jaccard"):
            for column in space.categories:
                if column.type != "BOOLEAN":
                    raise DbmineError(f'{metric} needs numbers or BOOLEANs, and "{column.name}" is categorical')


def _check_roles(
    columns: Sequence[Column], roles: Mapping[str, Sequence[Column]], weights: Mapping[Column, float]
) -> None:
    for role, named in {**roles, "column_weights": list(weights)}.items():
        for column in named:
            if column not in columns and role != "categorical":
                raise DbmineError(f'column "{column.name}" is in {role}, but not among the columns that are used')
            if len(own := [other for other in roles if column in roles[other]]) > 1:
                raise DbmineError(f'column "{column.name}" is both in {own[0]} and in {own[1]}; drop one')
            if role in _NEEDS and not _NEEDS[role][1](column):
                raise DbmineError(f'column "{column.name}" is {column.type}, but {role} needs {_NEEDS[role][0]}')
    if all(weights.get(column) == 0 for column in columns):
        raise DbmineError("column_weights leaves no column with a weight above 0")


def _is_number(column: Column) -> bool:
    return column.kind is Kind.NUMERIC


def _is_amount(column: Column) -> bool:
    return column.type == "BOOLEAN" or (_is_number(column) and not column.is_temporal)


_SUITS: dict[str, Callable[[Column], bool]] = {
    **dict.fromkeys(("cosine", "tanimoto", "jaccard"), _is_amount),
    **dict.fromkeys(("matching", "mixed"), is_feature),
}
_NEEDS: dict[str, tuple[str, Callable[[Column], bool]]] = {
    "ordinal": ("numbers, or an ENUM that gives the order", lambda column: _is_number(column) or bool(column.levels)),
    "asymmetric_binary": ("a BOOLEAN, or numbers with 0 for absence", _is_amount),
    "ratio": ("numbers", lambda column: _is_number(column) and not column.is_temporal),
}
