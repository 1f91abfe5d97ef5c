from typing import Annotated

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import GroupBy, Prefix, Range, Seed, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.core.tables import refuse_clashes
from dbmine.transforms.cutoffs import CUTOFFS, drawn_lazily
from dbmine.transforms.drawing import DRAWN, LABEL, Counts, Lots, drawn, refuse_shortage, share_of


@table_function(shapes=[DRAWN, CUTOFFS], pushes_down=True)
def split(
    source: Source,
    test_fraction: Annotated[float | None, Range(0, 1), "The share of rows in the test part. By default, 0.3."] = None,
    *,
    validation_fraction: Annotated[float | None, Range(0, 1), "The share of all rows in the validation part."] = None,
    folds: Annotated[int | None, Range(2), "Makes this many folds instead of parts."] = None,
    strata: Annotated[list[str] | None, "Columns whose values get the same shares in every part or fold."] = None,
    keep_together: Annotated[list[str] | None, "Rows that are equal in these columns are never separated."] = None,
    seed: Seed = 0,
    group_by: GroupBy = None,
    prefix: Prefix = "",
) -> Plan:
    """Mark each row at random for training, validation or testing, or with its fold.

    Sizes are exact: a fraction of the rows is rounded to the nearest whole number, a half upward, and folds differ
    by at most one row. `strata` leaves these totals as they are, and shares each out by largest remainders.
    With `keep_together`, sizes count its different values instead of rows, and each of those belongs to the stratum
    of most of its rows. A missing value is a value like any other here. Each group of `group_by` is split alone.

    The outcome follows the rows' values and `seed`, not their order or the number of threads. Equal rows are drawn
    independently. The values are hashed by DuckDB, so another column type or DuckDB version may give another split.
    A warehouse uses its own hash. Its result has the same rows at every read, in exact sizes while the source stays
    as it was, and in about the same shares after that.

    Returns:
        Every row of the source, in order, with `part` ('train', 'validation' or 'test'), or with `fold`, from 0.

    Example:
        FROM dbmine.split('customers', test_fraction := 0.25, strata := ['churned'])
    """
    if folds and (test_fraction, validation_fraction) != (None, None):
        raise DbmineError("give either folds, or test_fraction and validation_fraction")
    test, validation = 0.3 if test_fraction is None else test_fraction, validation_fraction or 0.0
    if test + validation > 1:
        raise DbmineError(f"test_fraction ({test:g}) and validation_fraction ({validation:g}) add up to more than 1")

    def divide(lots: Lots) -> Counts:
        if folds:
            noun = ("values of keep_together" if keep_together else "rows") + (" in a group" if group_by else "")
            refuse_shortage(lots, "folds", folds, noun, "lower it")
            return lots.folds(folds)
        tested = share_of(lots.count, test)
        return lots.parts([tested, min(share_of(lots.count, validation), lots.count - tested)])

    part = f"list_extract(['train', 'test', 'validation'], {LABEL} + 1)"
    added = {f"{prefix}fold": LABEL} if folds else {f"{prefix}part": part}
    refuse_clashes(source.columns, added, "set prefix")
    groups, units = source.pick(group_by), source.pick(keep_together)
    draw = drawn_lazily if source.is_remote else drawn
    return draw(source, divide, seed=seed, strata=source.pick(strata), groups=groups, units=units, added=added)
