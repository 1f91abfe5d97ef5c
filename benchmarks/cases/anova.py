import pandas as pd
from scipy import stats

from cases import Case


def peer(frame):
    test = stats.f_oneway(*(part.to_numpy() for _, part in frame.groupby("c3", sort=False)["x1"]))
    return pd.DataFrame({"f_statistic": [test.statistic], "p_value": [test.pvalue]})


def cases(_):
    yield Case("", ", 'x1', 'c3'", ["f_statistic", "p_value"], "scipy", peer, reads=["x1", "c3"])
