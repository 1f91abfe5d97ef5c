import itertools

import numpy as np
import pandas as pd
import polars as pl

from cases import Case


def cases(table):
    # pandas ranks each pair with gaps anew, which would take it minutes on all columns.
    ranked = table.numbers[1:4] if table.name == "tall" else table.numbers[:200]
    for method, names in (("pearson", table.numbers), ("spearman", ranked)):

        def peer(frame, method=method):
            x, y = np.triu_indices(frame.shape[1], 1)
            matrix = frame.corr(method).to_numpy()
            return pd.DataFrame({"x": frame.columns[x], "y": frame.columns[y], "correlation": matrix[x, y]})

        def polars(frame, method=method):
            # DataFrame.corr cannot leave out gaps.
            pairs = itertools.combinations(frame.columns, 2)
            wide = frame.select(pl.corr(x, y, method=method).alias(f"{x} {y}") for x, y in pairs)
            return wide.unpivot(variable_name="pair", value_name="correlation")

        label, arguments = f"{method}, {len(names)} columns", f", '{method}', columns := {names}"
        yield Case(label, arguments, ["correlation"], "pandas", peer, polars if len(names) <= 200 else None, names)
