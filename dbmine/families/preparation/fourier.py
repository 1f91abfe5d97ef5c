from dbmine.core.parameters import Columns, Exclude, GroupBy, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.transforms.spectra.bases import FOURIER_TERMS, Fourier
from dbmine.transforms.spectra.planning import Along, Keep, OrderBy, Output, Share, reduced
from dbmine.transforms.spectra.reduction import REBUILT


@table_function(shapes=[REBUILT, FOURIER_TERMS])
def fourier(
    source: Source,
    keep: Keep = None,
    *,
    fraction: Share = None,
    order_by: OrderBy = None,
    along: Along = "column",
    output: Output = "rows",
    columns: Columns = None,
    exclude: Exclude = None,
    group_by: GroupBy = None,
) -> Plan:
    """Compress series, or find their cycles, by keeping their largest Fourier coefficients.

    Each numeric column is a series of evenly spaced values, one per group; or with `along := 'row'`, each row is.
    A series of any length n has a coefficient, the sum of x(t) exp(-2 pi i k t / n), for each frequency k from 0
    to n / 2, as in numpy's `rfft`. Those of largest magnitude are kept; of equal ones, the lower frequency.

    Missing values are bridged by straight lines for the transform, and stay missing. An infinity is an error.

    Returns:
        Every row of the source, in order, with the chosen columns rebuilt as DOUBLE. With `output := 'coefficients'`,
        each series' kept ones, largest first: `column_name` (or `row_index`, from 0), `frequency` (k), `period`
        (n / k; NULL for the mean), `amplitude`, `phase`, `real` and `imaginary`. The rebuilt value at step t, from 0,
        is the sum of amplitude x cos(2 pi k t / n + phase).

    Example:
        FROM dbmine.fourier('customers', 20, columns := ['spend'], order_by := ['customer_id'])
    """
    return reduced(Fourier(), source, keep, fraction, order_by, along, output, columns, exclude, group_by)
