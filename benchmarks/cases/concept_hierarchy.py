import pandas as pd
import polars as pl

from cases import Case


def cases(table):
    """Neither peer has the 3-4-5 rule, so this is of categories alone."""
    names = [*table.categories, table.target]

    def with_pandas(frame):
        return pd.DataFrame({"count": frame.count(), "distinct_count": frame.nunique()}).sort_values("distinct_count")

    def with_polars(frame):
        distinct = frame.select(pl.all().drop_nulls().n_unique()).row(0)
        return pl.DataFrame({"count": frame.count().row(0), "distinct_count": distinct}).sort("distinct_count")

    yield Case("categories", f", {names}", ["count", "distinct_count"], "pandas", with_pandas, with_polars, names)
