import polars as pl
from sklearn import preprocessing

from cases import Case


def cases(table):
    def with_scaler(scale):
        def peer(frame):
            frame[table.numbers] = scale(frame[table.numbers].to_numpy(float))
            return frame

        return peer

    x = pl.col(table.numbers)
    quartiles = x.quantile(0.75, "linear") - x.quantile(0.25, "linear")
    for method, scale, expression in (
        ("zscore", preprocessing.StandardScaler(copy=False).fit_transform, (x - x.mean()) / x.std(ddof=0)),
        ("robust", preprocessing.RobustScaler(copy=False).fit_transform, (x - x.median()) / quartiles),
    ):
        polars = lambda frame, expression=expression: frame.with_columns(expression)  # noqa: E731
        yield Case(method, f", '{method}'", ["x1", "x4", "n1"], "scikit-learn", with_scaler(scale), polars)
