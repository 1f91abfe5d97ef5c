from dbmine.core.plans import Plan, Query
from dbmine.core.registry import FUNCTIONS, table_function


@table_function()
def functions() -> Plan:
    """List every dbmine function.

    Returns:
        `name`, `family`, `description`, `signature` and `example`, ordered by family and name.

    Example:
        SELECT name, description FROM dbmine.functions()
    """
    return Query("meta/functions.sql", {"functions": sorted(FUNCTIONS.values(), key=lambda f: (f.family, f.name))})
