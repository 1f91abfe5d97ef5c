import numpy as np
import pandas as pd
import polars as pl

from cases import Case


def cases(table):
    # Peers put a value that lies on an edge on either side, so the checks use columns without ties.
    checks = ["x1", "x2", "x4"]

    def with_pandas(cut, **options):
        def peer(frame):
            return frame.assign(**{name: cut(frame[name], 5, **options) for name in table.numbers})

        return peer

    x = pl.col(table.numbers)
    by_width = ((x - x.min()) / (x.max() - x.min()) * 5).floor().clip(0, 4).cast(pl.Int32)
    by_frequency = x.qcut(np.arange(1, 5) / 5, left_closed=True, allow_duplicates=True)
    yield Case(
        "width, indexes",
        ", labels := 'index'",
        checks,
        "pandas",
        with_pandas(pd.cut, labels=False, right=False),
        lambda frame: frame.with_columns(by_width),
    )
    yield Case(
        "frequency, intervals",
        ", 'frequency'",
        [f"{name} IS NULL" for name in checks],
        "pandas",
        with_pandas(lambda *given: pd.qcut(*given, duplicates="drop").cat.rename_categories(str)),
        lambda frame: frame.with_columns(by_frequency),
    )
