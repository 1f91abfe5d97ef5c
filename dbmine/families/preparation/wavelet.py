from typing import Annotated, Literal

from dbmine.core.parameters import Columns, Exclude, GroupBy, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.transforms.spectra.bases import WAVELET_TERMS, Wavelet
from dbmine.transforms.spectra.planning import Along, Keep, OrderBy, Output, Share, reduced
from dbmine.transforms.spectra.reduction import REBUILT


@table_function(shapes=[REBUILT, WAVELET_TERMS])
def wavelet(
    source: Source,
    keep: Keep = None,
    *,
    method: Annotated[
        Literal["haar", "daubechies4"], "The wavelet: steps, or Daubechies' with four weights (PyWavelets' db2)."
    ] = "haar",
    fraction: Share = None,
    order_by: OrderBy = None,
    along: Along = "column",
    output: Output = "rows",
    columns: Columns = None,
    exclude: Exclude = None,
    group_by: GroupBy = None,
) -> Plan:
    """Compress or denoise series by keeping their largest wavelet coefficients.

    Each numeric column is a series of evenly spaced values, one per group; or with `along := 'row'`, each row is.
    It is halved again and again into smooth values and details, with orthonormal weights, until one value is left.
    Any length will do: a series wraps around, and an odd one repeats its last value, as in PyWavelets' mode
    `periodization`. The coefficients of largest magnitude are kept; of equal ones, the coarser and then the earlier.

    Missing values are bridged by straight lines for the transform, and stay missing. An infinity is an error.

    Returns:
        Every row of the source, in order, with the chosen columns rebuilt as DOUBLE. With `output := 'coefficients'`,
        each series' kept ones, largest first: `column_name` (or `row_index`, from 0), `level` (0 is the last smooth
        value, 1 the coarsest detail), `position` (from 0 within the level) and `coefficient`.

    Example:
        FROM dbmine.wavelet('customers', 20, columns := ['spend'], order_by := ['customer_id'])
    """
    return reduced(Wavelet(method), source, keep, fraction, order_by, along, output, columns, exclude, group_by)
