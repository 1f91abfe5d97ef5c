"""The columns that kmodes and kprototypes take."""

from dbmine.core.errors import DbmineError
from dbmine.core.tables import Column, Kind, Table
from dbmine.points.options import Selection
from dbmine.points.space import Space, is_feature


def modes_space(source: Table, selection: Selection, categorical: list[str] | None, *reserved: Column) -> Space:
    """The categories, and as such too the numbers that `columns` or `categorical` names."""
    forced = {*source.pick(categorical), *source.pick(selection.columns)}
    if not forced and all(column.kind is not Kind.CATEGORICAL for column in source.columns):
        raise DbmineError(f"{source.label} has no categorical column; name codes in columns, or use kmeans")
    return selection.chosen(source, lambda c: c.kind is Kind.CATEGORICAL or c in forced, reserved, forced)


def prototypes_space(source: Table, selection: Selection, categorical: list[str] | None, *reserved: Column) -> Space:
    return selection.chosen(source, is_feature, reserved, source.pick(categorical))
