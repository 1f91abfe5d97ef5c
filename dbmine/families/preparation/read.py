from typing import Annotated

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Exclude, Labels, Source
from dbmine.core.plans import Plan, Query
from dbmine.core.reading import Reading
from dbmine.core.registry import table_function


@table_function()
def read(
    source: Source,
    columns: Annotated[list[str] | None, "The columns to give, in this order. By default, all."] = None,
    exclude: Exclude = None,
    *,
    codes: Annotated[
        list[str] | None,
        Labels,
        "Columns of labels, which stay text where reading them as numbers would respell or merge their values.",
    ] = None,
    reading: Reading,
) -> Plan:
    """Give a source's rows as every other function reads them.

    The options from `encoding` on are for a CSV file or a sheet that cannot be read without them. Pass the result
    to another function: in SQL as a CTE, in Python as it is. On the command line every verb takes these options.

    Returns:
        The source's rows and columns.

    Example:
        FROM dbmine.read('customers')
    """
    source.pick(codes)
    chosen = source.choose(columns, exclude, lambda _: True)
    if not chosen:
        raise DbmineError(f"no column is left in {source.label}; see columns and exclude")
    return Query("preparation/read.sql", {"source": source, "columns": chosen})
