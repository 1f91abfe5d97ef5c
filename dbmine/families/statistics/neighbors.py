from typing import TYPE_CHECKING, Annotated

from dbmine.core.parameters import Range, Source
from dbmine.core.plans import Deferred, Plan
from dbmine.core.registry import table_function
from dbmine.core.tables import Table
from dbmine.families.statistics.pairs.planning import Id, pair_shapes, paired
from dbmine.points.options import Proximity, Selection

if TYPE_CHECKING:
    from dbmine.points.loading import Loaded

RANKED = pair_shapes(distance="DOUBLE", rank="INTEGER")


@table_function(shapes=RANKED.values())
def neighbors(
    source: Source,
    id: Id,
    k: Annotated[int, Range(1), "How many neighbours each row gets, if there are so many."] = 5,
    other: Annotated[
        Table | None, "Finds the neighbours in this source, which has the same id and columns, and gives the scale."
    ] = None,
    *,
    proximity: Proximity,
    selection: Selection,
) -> Plan:
    """Find each row's nearest rows, exactly.

    Numbers keep their units unless `scale` is given or the metric is `mixed`. A row is not its own neighbour,
    but its duplicates are. Of equally near rows, the one with the lesser id comes first. A row that shares no
    column with any other gets one row of NULLs.

    The time grows as n log n with few columns, and up to n² with many. Memory grows as n k.

    Returns:
        `a`, its neighbour `b`, `distance`, and `rank` from 1, in the order of `a` and `rank`.

    Example:
        FROM dbmine.neighbors('customers', 'customer_id', k := 3)
    """

    def algorithm(rows: "Loaded") -> Deferred:
        from dbmine.families.statistics.pairs.listing import neighbours

        return neighbours(k, rows)

    return paired(source, id, proximity, selection, algorithm, RANKED, other)
