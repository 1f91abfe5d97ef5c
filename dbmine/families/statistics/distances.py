from typing import TYPE_CHECKING, Annotated

from dbmine.core.parameters import Range, Source
from dbmine.core.plans import Deferred, Plan
from dbmine.core.registry import table_function
from dbmine.families.statistics.pairs.planning import Id, pair_shapes, paired
from dbmine.points.options import Proximity, Selection

if TYPE_CHECKING:
    from dbmine.points.loading import Loaded

PAIRS = pair_shapes(distance="DOUBLE")


@table_function(shapes=PAIRS.values())
def distances(
    source: Source,
    id: Id,
    proximity: Proximity,
    *,
    selection: Selection,
    max_results: Annotated[int, Range(1), "More pairs than this are refused before any is measured."] = 100_000_000,
) -> Plan:
    """Measure how far apart every two rows are: the dissimilarity matrix.

    Numbers keep their units unless `scale` is given or the metric is `mixed`. Two rows are compared on the
    columns that both have, and `distance` is NULL if there is none.

    n rows make n (n - 1) / 2 pairs, which are measured as they are read, and never held.

    Returns:
        `a`, `b`, `distance`: each pair once, with `a` the lesser id, in the order of `a` and `b`.

    Example:
        FROM dbmine.distances('customers', 'customer_id', 'mixed') WHERE distance < 0.02
    """

    def algorithm(rows: "Loaded") -> Deferred:
        from dbmine.families.statistics.pairs.listing import all_pairs

        return all_pairs(max_results, rows)

    return paired(source, id, proximity, selection, algorithm, PAIRS)
