import pandas as pd
import polars as pl

from cases import Case


def cases(table):
    def with_pandas(frame):
        numbers = frame[table.numbers]
        found = numbers.describe().T.rename(columns={"std": "stddev", "25%": "q1", "50%": "median", "75%": "q3"})
        reach = 1.5 * (found.q3 - found.q1)
        found["outliers"] = (numbers.lt(found.q1 - reach) | numbers.gt(found.q3 + reach)).sum()
        found["skewness"] = numbers.skew()
        tallies = (x.value_counts(sort=False) for _, x in frame.items())
        counted = [(tally.sum(), len(tally), str(tally.idxmax())) for tally in tallies]
        return pd.DataFrame(counted, frame.columns, ["count", "distinct_count", "mode"]).join(
            found.drop(columns="count")
        )

    def with_polars(frame):
        def described(name):
            x = pl.col(name)
            fields = {"count": x.count(), "distinct_count": x.drop_nulls().n_unique()}
            fields["mode"] = x.drop_nulls().mode().min().cast(pl.String)
            if name in table.numbers:
                q1, q3 = x.quantile(0.25, "linear"), x.quantile(0.75, "linear")
                fields |= {"mean": x.mean(), "stddev": x.std(), "skewness": x.skew(bias=False), "median": x.median()}
                fields |= {"q1": q1, "q3": q3, "min": x.min(), "max": x.max()}
                fields["outliers"] = (~x.is_between(q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1))).sum()
            return pl.struct(**fields).alias(name)

        return pl.from_dicts(frame.select(map(described, frame.columns)).row(0), infer_schema_length=None)

    checks = ["count", "distinct_count", "mean", "stddev", "q1", "median", "skewness", "outliers"]
    yield Case("", "", checks, "pandas", with_pandas, with_polars, tolerance=1e-4)
