import pandas as pd
from sklearn.feature_selection import f_classif

from cases import Case


def cases(table):
    """scikit-learn's searches refit on the rows at each step and take minutes, so the peer only ranks columns."""
    complete = [name for name in table.numbers if name[0] == "n" or int(name[1:]) % 4]

    def peer(frame):
        f, _ = f_classif(frame[complete].to_numpy(float), pd.factorize(frame[table.target])[0])
        return pd.DataFrame({"column_name": complete, "r_squared": f / (f + len(frame) - 2)}).nlargest(2, "r_squared")

    arguments = f", '{table.target}', 'best', k := 2, columns := {complete}"
    yield Case("best", arguments, ["r_squared"], "scikit-learn", peer, reads=[*complete, table.target])
    yield Case("forward, all columns", f", '{table.target}'", ["r_squared"])
