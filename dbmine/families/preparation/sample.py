from typing import Annotated

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import GroupBy, Range, Seed, Source
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.transforms.cutoffs import CUTOFFS, drawn_lazily
from dbmine.transforms.drawing import DRAWN, Counts, Lots, drawn, refuse_shortage, share_of

_MOST_DRAWS = 10**9


@table_function(shapes=[DRAWN, CUTOFFS], pushes_down=True)
def sample(
    source: Source,
    size: Annotated[int | None, Range(0), "How many rows to draw."] = None,
    *,
    fraction: Annotated[float | None, Range(0), "The share of rows to draw instead; above 1 needs `replace`."] = None,
    replace: Annotated[bool, "Puts each row back, so that it may be drawn again, as for a bootstrap."] = False,
    strata: Annotated[list[str] | None, "Columns whose values keep their shares in the sample."] = None,
    seed: Seed = 0,
    group_by: GroupBy = None,
) -> Plan:
    """Draw a random sample of an exact size.

    A `fraction` of the rows is rounded to the nearest whole number, a half upward. `strata` shares that total out by
    largest remainders, whereas `group_by` draws a whole sample from each group, so that `size` balances classes.
    A missing value is a value like any other here. To ask for more rows than there are is an error without
    `replace`, though an empty source gives an empty sample.

    The outcome follows the rows' values and `seed`, not their order or the number of threads. Equal rows are drawn
    independently. The values are hashed by DuckDB, so another column type or DuckDB version may give another sample.
    A warehouse uses its own hash. Its result has the same rows at every read, in exact sizes while the source stays
    as it was, and in about the same shares after that.

    Returns:
        The drawn rows, in the source's order, each as often as it was drawn.

    Example:
        FROM dbmine.sample('customers', fraction := 0.1, strata := ['plan'])
    """
    if (size is None) == (fraction is None):
        raise DbmineError("give either size or fraction")
    if fraction and fraction > 1 and not replace:
        raise DbmineError(f"a fraction above 1 ({fraction:g}) needs replace := true")

    def divide(lots: Lots) -> Counts:
        wanted = size or share_of(lots.count, fraction or 0)
        if not replace:
            noun = "rows in a group" if group_by else "rows"
            refuse_shortage(lots, "size", wanted, noun, "lower it, or set replace := true")
            return lots.parts([wanted])
        if wanted > _MOST_DRAWS:
            raise DbmineError(f"at most {_MOST_DRAWS:,} rows can be drawn with replace; lower size or fraction")
        return lots.with_replacement(wanted)

    draw = drawn_lazily if source.is_remote else drawn
    return draw(source, divide, seed=seed, strata=source.pick(strata), groups=source.pick(group_by), repeats=replace)
