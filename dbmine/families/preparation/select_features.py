from typing import Annotated, Literal

import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.parameters import Categorical, Columns, Exclude, GroupBy, Range, Source
from dbmine.core.plans import Deferred, Plan, Run, Shape
from dbmine.core.registry import table_function
from dbmine.core.tables import refuse_clashes
from dbmine.tallies.features import Features

SELECTED = Shape(column_name="VARCHAR", rank="INTEGER", score="DOUBLE", r_squared="DOUBLE")
_WIDEST_EXACT = 50


@table_function(shapes=[SELECTED])
def select_features(
    source: Source,
    target: Annotated[str, "The column to predict: classes, or numbers unless `categorical` names it."],
    method: Annotated[
        Literal["best", "forward", "backward", "stepwise", "branch_and_bound"], "How to search; see above."
    ] = "forward",
    *,
    k: Annotated[int | None, Range(1), "How many columns to choose. By default, as many as raise the score."] = None,
    columns: Columns = None,
    exclude: Exclude = None,
    categorical: Categorical = None,
    group_by: GroupBy = None,
) -> Plan:
    """Choose the few columns that together explain a target best.

    A subset's R² is the share of the target's variance that least squares on it explains; for classes,
    of their indicators' total variance. A number is one term, and a category one for each level but the
    first. With p terms, n rows and m columns to choose from, the score is 1 - (1 - R²) * max(n, m²)^(p / n).
    That ranks subsets as BIC does, more strictly where columns are many, and gives the empty one 0.
    Effects add up and numbers act linearly, so `discretize` first to find curved ones.

    - `best`: the columns that score highest alone; without `k`, all above 0
    - `forward`: adds the best next column
    - `backward`: starts with all, and drops the least useful
    - `stepwise`: as `forward`, but drops a column whenever the rest beat all subsets seen of their size
    - `branch_and_bound`: the best subset of all. It takes at most 50 columns, and refuses after a few
      seconds if too many subsets come near. Like `backward`, it needs more rows than terms.

    Of equals, steps keep the earlier column. In the score, 1 - R² is at least 1e-9, so perfect fits tie.
    Rows whose target is missing or infinite are left out. In other columns such values are one more term.
    Constant columns and identifiers are never chosen, even if fewer than `k` are left. An identifier is a category
    whose values are mostly unique or, unless `columns` names it, integers that are all different and fill
    at least half of their range. Other categories may have 2,000 levels.

    Returns:
        `column_name`, `rank`, `score` and `r_squared` of the chosen columns, by rank; none if nothing helps.
        Each is the chosen one that adds most to those above it, and its figures are of them all together.
        With `best` they are its own.

    Example:
        FROM dbmine.select_features('customers', 'churned', k := 3)
    """
    groups = source.pick(group_by)
    refuse_clashes(groups, SELECTED.columns, "rename it")
    features = Features.choose(source, target, columns, exclude, categorical, groups)
    width = len(features.columns)
    if k and k > width:
        raise DbmineError(f"k is {k:,}, but there are only {width:,} columns to choose from")
    if method == "branch_and_bound" and width > _WIDEST_EXACT:
        raise DbmineError(
            f"branch and bound takes at most {_WIDEST_EXACT} columns, not {width:,}; "
            "use method := 'stepwise', or choose fewer with columns or exclude"
        )

    def algorithm(job: Job) -> pa.Table | Deferred:
        from dbmine.families.preparation.selection.searches import selected

        return selected(job, features, method, k, keeps_counters=columns is not None)

    feeds = {"features": ("group_id", "label", *features.number_names, *features.category_names)}
    reads, context = (features.target, *features.columns), {"features": features}
    return Run("preparation/select_features.sql", context, source, reads, feeds, algorithm, SELECTED, groups)
