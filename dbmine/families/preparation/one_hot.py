from typing import Annotated, Literal

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Columns, Exclude, Prefix, Source, Value
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.core.tables import Column, Kind, Table, refuse_clashes
from dbmine.core.templates import identifier
from dbmine.transforms.encoding import Encoding
from dbmine.transforms.transform import transformed


@table_function()
def one_hot(
    source: Source,
    *,
    levels: Annotated[
        dict[str, list[str]] | None, Value, "The levels of some columns, in order: `{plan: ['basic', 'plus']}`."
    ] = None,
    columns: Columns = None,
    exclude: Exclude = None,
    drop_first: Annotated[bool, "Gives the first level no column, as a regression needs."] = False,
    missing: Annotated[
        Literal["zeros", "null", "column"], "What a missing value gives: zeros, NULLs, or a 1 in `<column>_missing`."
    ] = "zeros",
    unseen: Annotated[
        Literal["zeros", "error", "column"], "What a value that is no level gives; `column` is `<column>_other`."
    ] = "zeros",
    keep: Annotated[bool, "Keeps the encoded columns too."] = False,
    fit_on: Annotated[
        Table | None, "Takes the levels from the ENUMs of this source, so that the columns match."
    ] = None,
    prefix: Prefix = "",
) -> Plan:
    """Replace each categorical column by a column of 0 and 1 for each of its levels.

    A result's columns are fixed before any row is read, so the levels come from `levels`, or else from the type:
    an ENUM or BOOLEAN. By default all categorical columns are encoded, and plain text is an error. With `levels`
    or `fit_on`, the default is the columns whose levels are known. To take levels from the data, first run
    `CREATE TYPE plans AS ENUM (SELECT DISTINCT plan FROM customers WHERE plan IS NOT NULL ORDER BY 1)` and cast.

    A new column is named `<column>_<level>`. DuckDB's names ignore case, so where two would be the same, the later
    one gets a number: `wood_Oak`, `wood_oak_2`. By default, missing and unseen values give zeros throughout.

    Returns:
        Every row of the source, in order, without the encoded columns, and then a TINYINT for each level.

    Example:
        FROM dbmine.one_hot('customers', levels := {'plan': ['basic', 'plus', 'premium']})
    """
    given = {source.column(name): values for name, values in (levels or {}).items()}

    def known(column: Column) -> tuple[str, ...] | None:
        copy = fit_on.find(column.name) if fit_on else column
        return tuple(dict.fromkeys(given[column])) if column in given else copy.levels if copy else None

    def suits(column: Column) -> bool:
        return known(column) is not None if given or fit_on else column.kind is Kind.CATEGORICAL

    chosen = {}
    for column in source.choose(columns, exclude, suits):
        if not (found := known(column)):
            raise DbmineError(_how_to_give_levels(column, fit_on or source))
        chosen[column] = found
    if not chosen:
        raise DbmineError(f"no column with levels is left in {source.label}; see levels, columns and exclude")
    encoding = Encoding(chosen, prefix, drop_first, missing, unseen)
    if not encoding.indicators:
        raise DbmineError(f'column "{next(iter(chosen)).name}" has one level, so drop_first leaves nothing of it')
    # An encoded column counts even if it is dropped, as the new ones are told from the old by name.
    refuse_clashes(source.columns, encoding.indicators, "set prefix")
    return transformed("one_hot", encoding.transform("one_hot", keep), source, None, ())


def _how_to_give_levels(column: Column, table: Table) -> str:
    x, enum = column.sql, identifier(f"{column.name}_level")
    return (
        f'the levels of column "{column.name}" in {table.label} must be known before any row is read; '
        f"exclude it, give levels := {{{x}: [...]}}, or cast it to an ENUM, made by "
        f"CREATE TYPE {enum} AS ENUM (SELECT DISTINCT {x}::VARCHAR FROM ... WHERE {x} IS NOT NULL ORDER BY 1)"
    )
