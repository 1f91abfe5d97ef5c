"""The arguments and the plan that `wavelet` and `fourier` share."""

import functools
from typing import Annotated, Literal

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Range
from dbmine.core.plans import Query
from dbmine.core.tables import Column, Table, refuse_clashes
from dbmine.core.templates import macro
from dbmine.tallies.numbers import number_names
from dbmine.transforms.positions import POSITION, RESULT, by_position, numbered_run
from dbmine.transforms.spectra.bases import Basis
from dbmine.transforms.spectra.reduction import REBUILT, Reduction

Keep = Annotated[int | None, Range(1), "How many coefficients to keep in each series, at most."]
Share = Annotated[
    float | None, Range(0, 1, above=True), "The share of coefficients to keep instead, rounded up. By default, 0.1."
]
OrderBy = Annotated[
    list[str] | None,
    "Columns that put a series in order, with NULL last and ties by a hash of the values. By default, the source's.",
]
Along = Annotated[Literal["column", "row"], "Whether a series runs down each chosen column, or across them in a row."]
Output = Annotated[Literal["rows", "coefficients"], "The rebuilt rows, or the coefficients that were kept."]

_FRACTION = 0.1


def reduced(
    basis: Basis,
    source: Table,
    keep: int | None,
    fraction: float | None,
    order_by: list[str] | None,
    along: str,
    output: str,
    columns: list[str] | None,
    exclude: list[str] | None,
    group_by: list[str] | None,
) -> Query:
    groups, keys = source.pick(group_by), source.pick(order_by)
    if keep and fraction:
        raise DbmineError("give either keep or fraction")
    if along == "row" and (groups or keys):
        raise DbmineError("order_by and group_by go with along := 'column'")
    chosen = source.choose_numeric(columns, exclude, (*groups, *keys))
    number, value = macro("fragments/values.sql", "number"), macro("fragments/values.sql", "value")
    fed = {name: number(column) for name, column in zip(number_names(chosen), chosen, strict=True)}
    if groups or keys:
        fed["step"] = macro("transforms/series.sql", "step")(groups, keys, chosen, output == "coefficients")
    order = "step" if "step" in fed else "position"
    reduction = Reduction(basis, chosen, keep, fraction or _FRACTION, along == "row", order)
    if output == "rows":
        if groups:
            fed["cohort"] = macro("transforms/hashes.sql", "hashed")(groups)
        outputs = {column.name: f"{RESULT}.cells[{n}]" for n, column in enumerate(chosen, 1)}
        return by_position(source, fed, functools.partial(reduction.rebuilt, grouped=bool(groups)), REBUILT, outputs)
    terms = list(basis.terms.columns)[1:]
    refuse_clashes(groups, ["column_name", *terms], "rename it in the source")
    fed.setdefault(order, POSITION)
    renamed = {Column(f"key_{n}", column.type): column for n, column in enumerate(groups, 1)}
    run = numbered_run(source, list(fed), reduction.coefficients, basis.terms, tuple(renamed))
    fed |= {key.name: value(column) for key, column in renamed.items()}
    names = None if along == "row" else [column.name for column in chosen]
    context = {"source": source, "fed": fed, "kept": run, "groups": groups, "names": names, "terms": terms}
    return Query("transforms/coefficients.sql", context)
