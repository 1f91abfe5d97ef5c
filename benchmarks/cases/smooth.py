import pandas as pd
import polars as pl

from cases import Case


def cases(table):
    def peer(frame):
        for name in table.numbers:
            bins = pd.qcut(frame[name], 5, labels=False, duplicates="drop")
            frame[name] = frame[name].groupby(bins).transform("mean")
        return frame

    def polars(frame):
        columns = map(pl.col, table.numbers)
        return frame.with_columns(x.mean().over(x.qcut(5, allow_duplicates=True)) for x in columns)

    yield Case("mean", "", ["x1", "x4", "n1"], "pandas", peer, polars)
