from typing import Annotated

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Exclude, Source
from dbmine.core.plans import Plan, Query
from dbmine.core.registry import table_function


@table_function()
def read(
    source: Source,
    columns: Annotated[list[str] | None, "The columns to give, in this order. By default, all."] = None,
    exclude: Exclude = None,
) -> Plan:
    """Give a source's rows as every other function reads them.

    Returns:
        The source's rows and columns.

    Example:
        FROM dbmine.read('customers')
    """
    chosen = source.choose(columns, exclude, lambda _: True)
    if not chosen:
        raise DbmineError(f"no column is left in {source.label}; see columns and exclude")
    return Query("preparation/read.sql", {"source": source, "columns": chosen})
