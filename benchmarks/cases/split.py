import numpy as np
import pandas as pd
import polars as pl
from sklearn.model_selection import train_test_split

from cases import Case


def cases(table):
    def peer(stratified):
        def mark(frame):
            classes = frame[table.target].factorize()[0] if stratified else None
            _, test = train_test_split(np.arange(len(frame)), test_size=0.3, stratify=classes, random_state=0)
            tested = np.zeros(len(frame), np.int8)
            tested[test] = 1
            return frame.assign(part=pd.Categorical.from_codes(tested, ["train", "test"]))

        return mark

    def polars(tested):
        return lambda frame: frame.with_columns(part=pl.when(tested).then(pl.lit("test")).otherwise(pl.lit("train")))

    tested = pl.int_range(pl.len()).shuffle(0) < 0.3 * pl.len()
    checks = ["x1", "part = 'test'"]
    yield Case("", "", checks, "scikit-learn", peer(False), polars(tested))
    by_class = f", strata := ['{table.target}']"
    yield Case("strata", by_class, checks, "scikit-learn", peer(True), polars(tested.over(table.target)), (), 1e-3)
