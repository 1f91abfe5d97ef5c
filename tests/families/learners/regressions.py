"""What the tests of the three regressions share."""

import numpy as np
import pandas as pd

import dbmine

FIGURES = ["estimate", "std_error", "statistic", "p_value", "lower", "upper"]


class Model:
    def __init__(self, con, learner, table, target="y", **options):
        self.con, self.table = con, pd.DataFrame(table) if isinstance(table, dict) else table
        self.relation = getattr(dbmine, f"{learner}_regression")(self.table, target, con=con, **options)
        vars(self).update(zip(self.relation.columns, self.relation.fetchall()[0], strict=True))
        self.terms = dbmine.coefficients(self.relation, con=con).df().set_index("term")

    def scored(self, table=None, **options):
        table = pd.DataFrame(table) if isinstance(table, dict) else self.table if table is None else table
        return dbmine.predict(self.relation, table, con=self.con, **options).df()

    def assert_statistics(self, **expected):
        np.testing.assert_allclose([self.statistics[name] for name in expected], list(expected.values()), rtol=1e-8)


def mixed(seed, count=400):
    """The features, and a signal in them."""
    chance = np.random.default_rng(seed)
    x, kind = chance.normal(3, 1, count), chance.integers(0, 4, count)
    table = pd.DataFrame({"x": x, "kind": np.array(list("abcd"))[kind], "z": x + chance.uniform(0, 9, count)})
    table["flag"] = chance.random(count) < 0.4
    return table, (x - table["z"] / 4 + kind / 3 - table["flag"] - 1).to_numpy(), chance


def design(table):
    """The treatment-coded matrix of `mixed`, whose columns are named as dbmine's terms."""
    levels = {f"kind = {level}": table["kind"] == level for level in "bcd"}
    columns = {"(intercept)": 1, "x": table["x"], **levels, "z": table["z"], "flag = true": table["flag"]}
    return pd.DataFrame(columns).astype(float)


def repeated(table):
    return table.loc[table.index.repeat(table["w"])].reset_index(drop=True)


def assert_figures(terms, peer):
    """`peer` is a result of statsmodels."""
    assert list(terms.index) == list(peer.params.index)
    expected = np.column_stack([peer.params, peer.bse, peer.tvalues, peer.pvalues, peer.conf_int()])
    np.testing.assert_allclose(terms[FIGURES], expected, rtol=2e-6, atol=1e-12)
