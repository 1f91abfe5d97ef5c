from typing import Annotated

import pyarrow as pa

from dbmine.core.jobs import Job
from dbmine.core.parameters import Categorical, Columns, Exclude, GroupBy, Labels, Source
from dbmine.core.plans import Deferred, Plan, Run, Shape
from dbmine.core.registry import table_function
from dbmine.core.tables import refuse_clashes
from dbmine.tallies.features import Features

GAINS = Shape(
    column_name="VARCHAR", gain="DOUBLE", split_info="DOUBLE", gain_ratio="DOUBLE", gini="DOUBLE", threshold="DOUBLE"
)
# They count faster than stacked cells do, but each carries all the columns.
_MOST_GROUPING_SETS = 16


@table_function(shapes=[GAINS], pushes_down=True)
def gain_ratio(
    source: Source,
    target: Annotated[str, Labels, "The column of classes. Each different value is one, whatever its type."],
    *,
    columns: Columns = None,
    exclude: Exclude = None,
    categorical: Categorical = None,
    group_by: GroupBy = None,
) -> Plan:
    """Rank columns by how much they tell about a class.

    A categorical column splits the rows by its values. A numeric one splits them into x <= `threshold`
    and the rest, at the value with the greatest gain and the lowest of equals. Infinities are values
    like any other, and a threshold of times is in seconds since 1970.

    - `gain`: the fall in the entropy of the class, in bits
    - `split_info`: the entropy of the branches' sizes
    - `gain_ratio`: `gain` / `split_info`, or 0 where nothing is split
    - `gini`: the Gini impurity that is left, as the branches' mean weighted by their sizes

    Rows without a class are left out. Missing values count as in C4.5: the gain among the known values
    is multiplied by their share, and the missing ones are one more branch in `split_info`.
    `gini` is of the known values, and NULL without any. A constant column has no gain and no threshold.

    Returns:
        `column_name`, `gain`, `split_info`, `gain_ratio`, `gini` and `threshold`, from the greatest ratio down,
        and equals in the columns' order. There are no rows if none has a class.

    Example:
        FROM dbmine.gain_ratio('customers', 'churned', exclude := ['customer_id'])
    """
    groups = source.pick(group_by)
    refuse_clashes(groups, GAINS.columns, "rename it")
    features = Features.choose(source, target, columns, exclude, categorical, groups)

    def algorithm(job: Job) -> pa.Table | Deferred:
        from dbmine.tallies.gains import ranked_gains

        return ranked_gains(job, features)

    feeds = {"numbers": ("group_id", "label", *features.number_names)}
    if features.categories:
        feeds["class_cells"] = ("group_id", "name", "label", "cell_count", "value_count", "row_count")
    context = {"features": features, "target": features.target, "names": features.category_names}
    context["by_grouping_sets"] = len(features.categories) <= _MOST_GROUPING_SETS
    reads = (features.target, *features.columns)
    return Run(
        "statistics/gain_ratio.sql",
        context,
        source,
        reads,
        feeds,
        algorithm,
        GAINS,
        groups,
        len(feeds),
        tallied=("class_cells",),
    )
