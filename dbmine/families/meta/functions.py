from typing import Annotated

from dbmine.core.errors import DbmineError, suggestion
from dbmine.core.plans import Plan, Query
from dbmine.core.registry import FUNCTIONS, table_function


@table_function()
def functions(family: Annotated[str | None, "Lists only this family, such as `patterns`."] = None) -> Plan:
    """List every dbmine function.

    Returns:
        `name`, `family`, `description`, `signature` and `example`, ordered by family and name.

    Example:
        SELECT name, description FROM dbmine.functions()
    """
    listed = sorted(FUNCTIONS.values(), key=lambda function: (function.family, function.name))
    if family not in (None, *(families := [function.family for function in listed])):
        raise DbmineError(f'no family "{family}"; {suggestion(family or "", families)}')
    return Query("meta/functions.sql", {"functions": [f for f in listed if family in (None, f.family)]})
