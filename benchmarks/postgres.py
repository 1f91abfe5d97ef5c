"""Functions inside PostgreSQL, beside pandas.read_sql with a peer. DBMINE_POSTGRES is a local server's URI."""

import os
import time

import adbc_driver_postgresql.dbapi
import numpy as np
import pandas as pd
import sqlalchemy
from harness import heading, in_new_process, row, run_sections
from scipy import stats
from sklearn.linear_model import LinearRegression
from sklearn.naive_bayes import CategoricalNB, GaussianNB

import dbmine

URI = os.environ["DBMINE_POSTGRES"]
ROWS = int(os.environ.get("DBMINE_ROWS", 10_000_000))
NUMBERS, CATEGORIES = ["age", "income", "months", "visits", "balance"], ["region", "plan", "channel"]
CUSTOMERS = f"""SELECT *,
    40 + 0.0004 * income + 1.5 * months + 9 * (plan = 'pro')::int + 30 * (random() + random() - 1) AS spend,
    random() < 1 / (1 + exp(0.04 * months + 1e-5 * income - 0.2 * visits - 0.9 * (plan = 'basic')::int)) AS churned
FROM (
    SELECT
        CASE WHEN random() > 0.02 THEN 18 + floor(60 * random())::int END AS age,
        round(exp(10 + 1.5 * random())::numeric, 2)::float8 AS income,
        floor(72 * random())::int AS months,
        floor(-3 * ln(1 - random()))::int AS visits,
        1000 * (random() + random() + random() - 1.5) AS balance,
        'region ' || floor(12 * random() ^ 2) AS region,
        (ARRAY['basic', 'plus', 'pro'])[1 + floor(3 * random())] AS plan,
        (ARRAY['web', 'phone', 'shop', 'partner', NULL])[1 + floor(5 * random())] AS channel
    FROM generate_series(1, {ROWS})
) AS drawn"""
# Every other item brings its neighbour along.
ORDERS = f"""SELECT basket, item + extra AS item
    FROM (SELECT n / 4 AS basket, floor(500 * random() ^ 3)::int AS item FROM generate_series(1, {ROWS * 2 // 3}) n) t,
    LATERAL generate_series(0, item % 2) AS extra"""
SAVED = ".to_table('saved', replace=True)"
CALLS = {
    "profile": "dbmine.profile(customers)",
    "histogram": "dbmine.histogram(customers, 'income')",
    "histogram, frequency": "dbmine.histogram(customers, 'income', method='frequency')",
    "correlation": "dbmine.correlation(customers)",
    "chi_square": "dbmine.chi_square(customers)",
    "gain_ratio": "dbmine.gain_ratio(customers, 'churned')",
    "anova": "dbmine.anova(customers, 'spend', 'plan')",
    "impute": f"dbmine.impute(customers){SAVED}",
    "normalize": f"dbmine.normalize(customers){SAVED}",
    "discretize, frequency": f"dbmine.discretize(customers, 'frequency', columns=['age', 'income']){SAVED}",
    "discretize, entropy": "dbmine.discretize(customers, 'entropy', target='churned', columns='spend', output='bins')",
    "sample": f"dbmine.sample(customers, 10_000){SAVED}",
    "split": f"dbmine.split(customers, strata='churned'){SAVED}",
    "pca": f"dbmine.pca(customers, scale='zscore'){SAVED}",
    "frequent_itemsets": "dbmine.frequent_itemsets(orders, 'basket', 'item')",
    "association_rules": "dbmine.association_rules(orders, 'basket', 'item')",
    "c45, depth 3": "dbmine.c45(customers, 'churned', max_depth=3, exclude=['balance', 'spend'])",
    "naive_bayes": "dbmine.naive_bayes(customers, 'churned')",
    "linear_regression": "dbmine.linear_regression(customers, 'spend', exclude='churned')",
    "logistic_regression": "dbmine.logistic_regression(customers, 'churned', columns=['income', 'months', 'plan'])",
    "poisson_regression": "dbmine.poisson_regression(customers, 'visits', columns=['income', 'months', 'plan'])",
    "kmeans, 5 rounds": "dbmine.kmeans(customers, 4, restarts=1, max_iterations=5, output='model')",
    "predict": f"dbmine.predict(model, customers){SAVED}",
    "classification_metrics": "dbmine.classification_metrics(customers, 'plan', 'channel')",
    "regression_metrics": "dbmine.regression_metrics(customers, 'spend', 'income')",
    "roc, summary": "dbmine.roc(customers, 'churned', 'spend', output='summary')",
}
SET_UP = f"""
import logging, dbmine
warehouse = dbmine.Warehouse({URI!r})
customers, orders = warehouse.table('customers'), warehouse.table('orders')
model = dbmine.naive_bayes(warehouse.sql('SELECT * FROM customers LIMIT 1000'), 'churned')
statements, log = [], logging.getLogger('dbmine')
log.setLevel(logging.DEBUG)
log.addFilter(lambda record: statements.append(record.getMessage()))
def loopback(): return int(open('/sys/class/net/lo/statistics/rx_bytes').read())
before = loopback()
"""
# Not counted: those that set up a transaction, or read only a table's types.
COUNTED = "sum('__dbmine_rows' in sql and not sql.endswith('LIMIT 0') for sql in statements)"


def table_bytes() -> dict[str, int]:
    """Of the benchmark's tables, which are made if they are absent."""
    with adbc_driver_postgresql.dbapi.connect(URI, autocommit=True) as server, server.cursor() as cursor:
        sizes = {}
        for name, select in {"customers": CUSTOMERS, "orders": ORDERS}.items():
            if cursor.execute(f"SELECT to_regclass('{name}') IS NULL").fetchone()[0]:
                cursor.execute("SET seed = 0.5").execute(f"CREATE TABLE {name} AS {select}")
                cursor.execute(f"VACUUM ANALYZE {name}")
            sizes[name] = cursor.execute(f"SELECT pg_table_size('{name}')").fetchone()[0]
    return sizes


def functions() -> None:
    """Each in a new process. Bytes are all that passed the loopback interface, both ways."""
    sizes = table_bytes()
    print({name: f"{size / 1e6:,.0f} MB" for name, size in sizes.items()})
    heading("Function", "Seconds", "Statements", "kB on the wire", "% of the table", "Client's peak, MB")
    for name, call in CALLS.items():
        if os.environ.get("DBMINE_ONLY", "") in name:
            seconds, peak, (wire, count) = in_new_process(f"{call}; result = loopback() - before, {COUNTED}", SET_UP)
            share = 100 * wire / sizes["orders" if "orders" in call else "customers"]
            row(name, seconds, count, wire // 1000, f"{share:.3f}", peak // 10**6)


def _profile(frame: pd.DataFrame) -> list[float]:
    numbers = frame.select_dtypes("number")
    described, _ = numbers.describe(), numbers.skew()
    counts = [frame[name].value_counts() for name in frame]  # which gives the mode and the distinct count
    first, third = described.loc["25%"], described.loc["75%"]
    outliers = ((numbers < first - 1.5 * (third - first)) | (numbers > third + 1.5 * (third - first))).sum()
    return [described["spend"]["50%"], outliers["spend"], len(counts[-2])]


def _chi_square(frame: pd.DataFrame) -> list[float]:
    cells = frame.groupby(list(frame), dropna=False).size()
    pairs = [(x, y) for place, x in enumerate(frame) for y in frame.columns[place + 1 :]]
    return [stats.chi2_contingency(cells.groupby(level=[x, y]).sum().unstack()).statistic for x, y in pairs]


def _naive_bayes(frame: pd.DataFrame) -> list[float]:
    numbers = frame[[*NUMBERS, "spend"]]
    fitted = GaussianNB().fit(numbers.fillna(numbers.mean()), frame["churned"])
    CategoricalNB().fit(np.column_stack([frame[name].factorize()[0] + 1 for name in CATEGORIES]), frame["churned"])
    return list(fitted.class_prior_)


def _linear_regression(frame: pd.DataFrame) -> list[float]:
    frame = frame.dropna()
    design = pd.get_dummies(frame.drop(columns="spend"), drop_first=True, dtype=float)
    return list(LinearRegression().fit(design, frame["spend"]).coef_[:3])


# The columns that the peer reads, the peer, and SQL for the same figures from our result.
PEERS = {
    "profile": ("*", _profile, "SELECT [median, outliers, distinct_count] FROM result WHERE column_name = 'spend'"),
    "chi_square": (", ".join([*CATEGORIES, "churned"]), _chi_square, "SELECT list(statistic) FROM result"),
    "naive_bayes": ("*", _naive_bayes, "SELECT parameters['priors'] FROM result"),
    "linear_regression": (
        ", ".join([*NUMBERS, *CATEGORIES, "spend"]),
        _linear_regression,
        "SELECT list(estimate)[2:4] FROM dbmine.coefficients('result')",
    ),
}


def peers() -> None:
    """read_sql is timed through ADBC, the fastest way, and through SQLAlchemy and psycopg, the usual one."""
    table_bytes()
    con, engine = dbmine.connect(), sqlalchemy.create_engine(URI.replace("postgresql:", "postgresql+psycopg:"))
    customers = dbmine.Warehouse(URI, con=con).table("customers")
    heading("Function", "dbmine", "Peer's own work", "Reading by ADBC", "Ratio", "Reading by SQLAlchemy", "Ratio")
    for name, (columns, peer, figures) in PEERS.items():
        select = f"SELECT {columns} FROM customers"
        ours, result = _timed(eval, CALLS[name], {"dbmine": dbmine, "customers": customers})
        usual = _timed(pd.read_sql, select, engine)[0]
        with adbc_driver_postgresql.dbapi.connect(URI) as server:
            fastest, frame = _timed(pd.read_sql, select, server)
        work, expected = _timed(peer, frame)
        con.execute("DROP TABLE IF EXISTS result")
        result.create("result")
        np.testing.assert_allclose(con.sql(figures).fetchall()[0][0], expected, rtol=1e-5)
        row(name, ours, work, fastest, (fastest + work) / ours, usual, (usual + work) / ours)


def _timed(work, *arguments):
    started = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - started, result


if __name__ == "__main__":
    run_sections(__doc__, [functions, peers])
