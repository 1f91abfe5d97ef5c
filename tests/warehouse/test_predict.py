import pytest

import dbmine
from tests.warehouse.twins import NUMBERS, ODD

_CLUSTERED = ["age", "price", "day"]
MODELS = {
    "bayes": ("naive_bayes", {"target": "name", "group_by": ["select"], "categorical": ["Group Id", "weight"]}),
    "logistic": ("logistic_regression", {"target": "label"}),
    "tree": ("c45", {"target": "select", "group_by": ["label"]}),
    "instant": ("linear_regression", {"target": "day"}),
    "counts": ("poisson_regression", {"target": "Group Id", "group_by": ["weight"], "columns": ["age"]}),
    "centres": ("kmeans", {"k": 3, "columns": NUMBERS, "output": "model"}),
    "mixture": ("gaussian_mixture", {"k": 2, "columns": _CLUSTERED, "covariance": "diagonal", "output": "model"}),
    "density": ("dbscan", {"eps": 0.9, "columns": _CLUSTERED, "output": "model"}),
    "boxes": ("grid_clusters", {"bins": 4, "density": 0.07, "columns": _CLUSTERED, "output": "model"}),
}


def fitted(twin, kind, rows="FROM numbers WHERE price < 25"):
    function, options = MODELS[kind]
    getattr(dbmine, function)(f"SELECT * {rows}", con=twin.con, **options).create(kind)
    return kind


def test_classes_by_group(twin):
    model = fitted(
        twin, "bayes", """FROM numbers WHERE "select" IS DISTINCT FROM 'a' AND (name < 'o' OR "select" = 'B')"""
    )
    rows = twin.agree("predict", model, "numbers", positive="oak", threshold=0.2, prefix=ODD)
    assert {None, "oak", "Oak"} <= {row[-4] for row in rows}


@pytest.mark.parametrize("kind", MODELS)
def test_every_form(on_postgres, kind):
    assert len({row[9] for row in on_postgres.agree("predict", fitted(on_postgres, kind), "numbers")}) > 1


def test_to_sql(twin):
    """The expressions of all forms, in one statement."""
    table, dialect = twin.table(), "spark" if "Spark" in type(twin).__name__ else "postgres"
    kinds = ["logistic", "instant", "centres", "mixture", "boxes"]
    models = [twin.con.table(fitted(twin, kind)) for kind in kinds]
    models += [learner("numbers", "name", con=twin.con) for learner in (dbmine.c45, dbmine.naive_bayes)]

    def listed(dialect):
        expressions = (dbmine.to_sql(model, dialect, con=twin.con).fetchall()[0][0] for model in models)
        return ", ".join(f"{expression} AS p{place}" for place, expression in enumerate(expressions))

    there = twin.warehouse.sql(f"SELECT {listed(dialect)} FROM ({table.query}) AS given").fetch()
    here = twin.con.sql(f"SELECT {listed('duckdb')} FROM numbers")
    found, expected = (rows.select("* REPLACE (date_trunc('minute', p1) AS p1)").fetchall() for rows in (there, here))
    assert sorted(found, key=repr) == sorted(expected, key=repr)


def test_a_threshold_of_zero_overrules_a_verdict(on_postgres):
    rows = on_postgres.agree("predict", fitted(on_postgres, "centres"), "numbers", positive=1, threshold=0)
    assert {row[9] for row in rows} == {1}


def test_many_classes_and_one(on_postgres):
    on_postgres.store("many", "SELECT i % 60 AS y, 'only' AS one, sin(i) AS x FROM range(300) AS t(i)")
    for target in ("y", "one"):
        model = dbmine.naive_bayes("many", target, columns=["x"], con=on_postgres.con)
        assert on_postgres.agree("predict", model, "many")


def test_other_types_than_in_training(on_postgres):
    model = fitted(on_postgres, "bayes")
    casts = (
        'CAST("Group Id" AS DOUBLE) / 2 AS "Group Id", CAST(day AS TIMESTAMP) AS day, CAST(price AS BIGINT) AS price'
    )
    on_postgres.store("retyped", f"SELECT * REPLACE ({casts}) FROM numbers")
    assert on_postgres.agree("predict", model, "retyped")
    texts = on_postgres.store("texts", "SELECT * REPLACE (CAST(age AS VARCHAR) AS age) FROM numbers")
    with pytest.raises(dbmine.DbmineError, match=r'"age" is VARCHAR in .*, but DOUBLE in the model; .* cast it'):
        dbmine.predict(model, texts)


def test_refusals(on_postgres):
    model = on_postgres.con.table(fitted(on_postgres, "tree"))
    on_postgres.refuse("holds no model", "predict", "SELECT * FROM tree LIMIT 0", "numbers")
    on_postgres.refuse("2 models for one group", "predict", "SELECT tree.* FROM tree, range(2)", "numbers")
    with pytest.raises(dbmine.DbmineError, match="explain := true cannot run inside a warehouse"):
        dbmine.predict(model, on_postgres.table(), explain=True)


def test_a_model_in_parquet_and_a_saved_result(on_postgres, tmp_path):
    on_postgres.con.table(fitted(on_postgres, "logistic")).to_parquet(path := str(tmp_path / "model.parquet"))
    saved = dbmine.predict(path, on_postgres.table()).filter("prediction").to_table("scored")
    expected = dbmine.predict(path, "numbers", con=on_postgres.con).filter("prediction")
    total = "sum(probabilities[true])"
    assert saved.fetch().aggregate(total).fetchall()[0] == pytest.approx(expected.aggregate(total).fetchall()[0])
    assert on_postgres.execute("SELECT DISTINCT CAST(pg_typeof(probabilities) AS text) FROM scored") == [("jsonb",)]
