import polars as pl

from cases import Case


def cases(table):
    texts = [*table.categories, table.target]
    for method in ("mean", "median"):

        def peer(frame, method=method):
            modes = {name: frame[name].value_counts().sort_index().idxmax() for name in texts}
            return frame.fillna(frame[table.numbers].agg(method).to_dict() | modes)

        def polars(frame, method=method):
            x = pl.col(table.numbers)
            modes = [pl.col(name).fill_null(pl.col(name).drop_nulls().mode().min()) for name in texts]
            return frame.with_columns(x.fill_null(getattr(x, method)()), *modes)

        yield Case(method, f", '{method}'", ["x1", "x4", "n1", "c2 = 'level 0'"], "pandas", peer, polars)
