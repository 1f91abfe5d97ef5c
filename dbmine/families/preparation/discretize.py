from typing import Annotated, Literal

from dbmine.core.parameters import Columns, Exclude, FitOn, GroupBy, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.core.tables import refuse_clashes
from dbmine.transforms.binning import BINS, LABELLED, Binning, Bins, Method, Significance, Target, bins_run, intervals
from dbmine.transforms.transform import numeric_columns, transformed


@table_function(shapes=[LABELLED, BINS], pushes_down=True)
def discretize(
    source: Source,
    method: Annotated[Method, "How to find the bins; see above."] = "width",
    *,
    bins: Bins = None,
    target: Target = None,
    labels: Annotated[Literal["interval", "index"], "Text such as `1: [20, 35)`, or the bin's number."] = "interval",
    output: Annotated[Literal["rows", "bins"], "The source's rows, or a row for each bin."] = "rows",
    significance: Significance = None,
    columns: Columns = None,
    exclude: Exclude = None,
    fit_on: FitOn = None,
    group_by: GroupBy = None,
) -> Plan:
    """Replace numbers by the bins that they fall in.

    - `width`: equal widths from the least value to the greatest, worked out in exact decimals
    - `frequency`: from the left, each bin takes as near an equal share of the remaining rows as it can
      without parting equal values, and begins at its least value
    - `kmeans`: the least sum of squares within bins. Up to 4,096 different values that is the optimum.
      Beyond, the optimum over narrow cells of values is refined until each value is nearest its own bin's mean.
    - `entropy`: splits in two at the greatest gain about `target`, the lowest of equals, for as long as a split
      passes Fayyad and Irani's MDL test. Under a limit of `bins`, the splits that gain most come first.
    - `chimerge`: merges the neighbours of least chi-square, the leftmost of equals, until all differ at the
      level `significance` and at most `bins` are left. It holds a column's different values in memory.

    The last three cut midway between two values. Ties may leave fewer bins, and a constant column has one.
    Bins are closed on the left and count from 0. The end bins are open, as in `0: [-inf, 20)`, and take
    infinities and values beyond those of `fit_on`. A label starts with its padded index, so it sorts.

    Missing values stay missing. Bins come from the finite values, as doubles, of the rows that have a class
    if one is needed. Dates and timestamps are labelled as such.

    In a warehouse, `kmeans` and `chimerge` take columns of up to 10,000 different values in each group.

    Returns:
        Every row of the source, in order, with the chosen columns as VARCHAR or, for indexes, INTEGER.
        With `output := 'bins'`: `column_name`, `bin`, `label`, `lower`, `upper`, `count` and `mean` of the rows
        that were fitted, by column and bin. The outer edges are the least and greatest finite value, times
        are in seconds since 1970, and a column without a finite value has no row.

    Example:
        FROM dbmine.discretize('customers', 'frequency', bins := 4, columns := ['age', 'income'])
    """
    groups = source.pick(group_by)
    binning = Binning.checked(method, bins, target, significance)
    chosen = numeric_columns(source, fit_on, columns, exclude, [*groups, *binning.reserved(source)])
    if output == "rows":
        return transformed(
            "discretize", intervals(chosen, binning, labels == "index", source.is_remote), source, fit_on, groups
        )
    refuse_clashes(groups, BINS.columns, "rename it")
    fitted = fit_on or source
    copies = tuple(fitted.numeric(column.name) for column in chosen)
    return bins_run(fitted, fitted.pick(group_by), copies, binning, "bins", BINS)
