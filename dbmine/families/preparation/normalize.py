from typing import Annotated, Literal

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Columns, Exclude, FitOn, GroupBy, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.transforms import scaling
from dbmine.transforms.transform import numeric_columns, transformed


@table_function(shapes=[scaling.ROBUST_FIT], pushes_down=True)
def normalize(
    source: Source,
    method: Annotated[
        Literal["zscore", "minmax", "decimal", "mad", "robust", "log", "log1p", "l1", "l2"], "How to scale; see above."
    ] = "zscore",
    *,
    lower: Annotated[float | None, "For `minmax`: where the least value goes. By default, 0."] = None,
    upper: Annotated[float | None, "For `minmax`: where the greatest value goes. By default, 1."] = None,
    columns: Columns = None,
    exclude: Exclude = None,
    fit_on: FitOn = None,
    group_by: GroupBy = None,
) -> Plan:
    """Bring numeric columns to a common scale.

    - `zscore`: (x - mean) / the population standard deviation
    - `minmax`: from the least and greatest value to `lower` and `upper`
    - `decimal`: x / the least power of ten that is above every magnitude
    - `mad`: (x - mean) / the mean absolute deviation
    - `robust`: (x - median) / the interquartile range
    - `log`, `log1p`: ln(x) and ln(1 + x); a value that has none is an error
    - `l1`, `l2`: each row divided by its own norm over the columns

    Missing values stay missing. Statistics come from the finite values, and infinities stay infinite
    (an error for `l1` and `l2`). Where the spread or the norm is 0, nothing is divided. Values whose squares,
    sums or range leave the range of a DOUBLE, such as 1e200 or 1e-200 for `zscore`, are an error.

    Returns:
        Every row of the source, in order, with the chosen columns as DOUBLE.

    Example:
        FROM dbmine.normalize('customers', columns := ['age', 'income'])
    """
    groups = source.pick(group_by)
    chosen = numeric_columns(source, fit_on, columns, exclude, groups)
    if method != "minmax" and (lower, upper) != (None, None):
        raise DbmineError("lower and upper go with method := 'minmax'")
    lower, upper = 0.0 if lower is None else lower, 1.0 if upper is None else upper
    if lower >= upper:
        raise DbmineError(f"lower ({lower:g}) must be below upper ({upper:g})")
    if method in ("log", "log1p"):
        transform = scaling.logarithm("normalize", chosen, shift=int(method == "log1p"))
    elif method in ("l1", "l2"):
        transform = scaling.unit_rows("normalize", chosen, method, source.is_remote)
    else:
        transform = scaling.linear_scaling("normalize", chosen, method, lower, upper)
    return transformed("normalize", transform, source, fit_on, groups)
