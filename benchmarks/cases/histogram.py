import numpy as np
import pandas as pd
import polars as pl

from cases import Case


def cases(table):
    def with_pandas(cut):
        return lambda frame: frame.x1.groupby(cut(frame.x1, 10, labels=False)).agg(["count", "mean"])

    def with_polars(bins):
        x = pl.col("x1")
        return lambda frame: frame.group_by(bin=bins(frame["x1"])).agg(count=x.count(), mean=x.mean())

    def widths(x):
        return x.cut(np.linspace(x.min(), x.max(), 11)[1:-1], left_closed=True)

    for method, cut, bins in (("width", pd.cut, widths), ("frequency", pd.qcut, lambda x: x.qcut(10))):
        arguments = f", 'x1', method := '{method}'"
        yield Case(method, arguments, ["count", "mean"], "pandas", with_pandas(cut), with_polars(bins), ["x1"], 1e-3)
