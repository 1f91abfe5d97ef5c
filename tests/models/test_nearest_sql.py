"""to_sql of models that give a row the class of the nearest point."""

import adbc_driver_postgresql.dbapi
import pytest

from tests.contract.examples import outcome
from tests.support import rows

CALLS = [
    "kmeans(@, 4, columns := ['age', 'income', 'spend'])",
    "kmeans(@, 2, columns := ['income'], scale := 'none')",
    "kmodes(@, 5)",
    "kprototypes(@, 4, gamma := 0.7)",
    "kmedoids(@, 4)",
    "kmedoids(@, 3, metric := 'mixed', asymmetric_binary := ['churned', 'complaints'], ratio := ['spend'])",
    "kmedoids(@, 3, metric := 'chebyshev')",
    "kmedoids(@, 3, metric := 'minkowski', p := 3, column_weights := {age: 4, spend: 0})",
    "agglomerative(@, 3, metric := 'manhattan')",
]


def fit(con, call):
    con.execute("CREATE TABLE train AS SELECT * EXCLUDE (customer_id) FROM customers ORDER BY customer_id LIMIT 60")
    con.execute("CREATE TABLE model AS FROM dbmine." + call.replace("@", "'train'")[:-1] + ", output := 'model')")


@pytest.mark.parametrize("call", CALLS)
def test_it_gives_the_predictions_of_predict(shop, call, postgres_uri):
    fit(shop, call)
    shop.execute(
        """UPDATE customers SET spend = ['nan', 'inf', '-1'][customer_id % 3 + 1]::DOUBLE WHERE customer_id % 7 = 0;
        UPDATE customers SET plan = if(customer_id % 2 = 0, 'new', NULL) WHERE customer_id % 5 = 0;
        INSERT INTO customers (customer_id) VALUES (1000)"""
    )
    expected = rows(shop, "SELECT prediction, score FROM dbmine.predict('model', 'customers') ORDER BY customer_id")
    assert expected[-1] == (None, None)
    with adbc_driver_postgresql.dbapi.connect(postgres_uri) as server, server.cursor() as cursor:
        cursor.adbc_ingest("customers", shop.table("customers").to_arrow_table(), temporary=True)
        for dialect, engine in {"duckdb": shop, "postgres": cursor}.items():
            ((expression, score),) = rows(shop, f"FROM dbmine.to_sql('model', '{dialect}')")
            engine.execute(
                f"SELECT {expression}, {score or 'CAST(NULL AS float8)'} FROM customers ORDER BY customer_id"
            )
            assert engine.fetchall() == expected, dialect


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("kmedoids(@, 2, metric := 'cosine')", "the cosine distance"),
        ("kmedoids(@, 2, ordinal := ['age'])", "ordinal columns"),
        (
            "agglomerative('FROM customers, range(2) OFFSET 0', 2, exclude := ['customer_id'])",
            "1,200 rows of 9 columns",
        ),
    ],
)
def test_what_it_cannot_write(shop, call, cause):
    fit(shop, call)
    assert f"a model with {cause} cannot be written as SQL" in outcome(shop, "FROM dbmine.to_sql('model')")
