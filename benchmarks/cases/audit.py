import numpy as np
import pandas as pd

from cases import Case


def cases(table):
    def with_pandas(frame):
        """The same checks in their plainest form."""
        counts = [frame.x4.isna().sum(), frame.n1.duplicated().sum(), frame.duplicated().sum()]
        for name in table.numbers:
            x = frame[name]
            low, high = x.min(), x.max()
            inner = x[(x > low) & (x < high)]
            counts.append((x == low).sum() if low in (0, -1, -999) and inner.min() - low > inner.std() else 0)
        for name in [*table.categories, table.target]:
            tally = frame[name].value_counts()
            keys = tally.index.str.strip().str.lower()
            counts += [tally[keys.isin(["", "n/a", "?", "unknown"])].sum(), tally[keys.duplicated()].sum()]
        numbers = frame[table.numbers]
        is_alike = np.tril(abs(np.corrcoef(numbers.fillna(numbers.mean()), rowvar=False)) >= 0.999, -1)
        counts += [len(frame)] * is_alike.any(axis=1).sum()
        return pd.DataFrame({"count": [count for count in counts if count]})

    yield Case("", ", unique_columns := ['n1'], not_null := ['x4']", ["count"], "pandas", with_pandas)
