"""What every learner and its models must do. A new learner inherits this suite by being declared."""

import functools
import random
import subprocess
import sys

import adbc_driver_postgresql.dbapi
import numpy as np
import pyarrow as pa
import pytest

import dbmine
from dbmine.core.templates import literal
from dbmine.learning.learner import LEARNERS
from tests.contract.examples import outcome, same
from tests.support import rows

every_learner = pytest.mark.parametrize("name", LEARNERS)
every_classifier = pytest.mark.parametrize("name", [name for name, learner in LEARNERS.items() if learner.classifies])
LEVELS = ["it's", 'a "b"', "back\\slash; --", "Oak", "oak", "茶 ${x}"]
FEATURES = ["x", 'a"b`c; --', "n", "day", "kind", "flag", "size"]


@functools.cache
def awkward(count, seed, gaps=0.05):
    """Mixed columns with gaps. `two` and `three` are classes, and `amount` is a count."""
    chance = np.random.default_rng(seed)
    x, z, n = chance.normal(size=count), chance.normal(size=count), chance.integers(0, 9, count)
    kind, flag, days = chance.integers(0, 6, count), chance.random(count) < 0.5, chance.integers(0, 400, count)
    signal = x + z / 2 + kind % 3 - flag + days / 200 + chance.normal(size=count)

    def gapped(values):
        return pa.array(values, mask=chance.random(count) < gaps)

    return pa.table(
        {
            "x": np.where(chance.random(count) < gaps, np.nan, x),
            FEATURES[1]: gapped(1.7e9 + 100 * z),
            "n": gapped(n),
            "day": gapped(np.datetime64("2020-01-01") + days),
            "kind": gapped(np.array(LEVELS)[kind]),
            "flag": gapped(flag),
            "size": gapped(chance.integers(8, 12, count)),
            "two": np.where(signal > 2, "y'es", "no"),
            "three": np.digitize(signal, [0.5, 2.5]) * 5,
            "amount": chance.poisson(np.exp(signal / 3)),
            "copies": chance.integers(0, 4, count),
            "store": gapped(chance.integers(0, 3, count)),
        }
    )


@pytest.fixture
def con(con):
    con.from_arrow(awkward(900, 0)).create("train")
    con.from_arrow(awkward(300, 1, 0.2)).create("test")
    con.execute("UPDATE test SET kind = 'unseen', size = 99 WHERE rowid % 13 = 0")
    return con


def targets(name):
    return ["two", "three"] if LEARNERS[name].classifies else ["amount"]


def fit(name, source="train", options="", target=None):
    chosen = f"columns := {literal(FEATURES)}, categorical := ['size']"
    return f"FROM dbmine.{name}({literal(source)}, '{target or targets(name)[-1]}', {chosen}{options})"


def scores(con, model, source="test"):
    """The probabilities or predictions of a model that is given as a SELECT."""
    scored = con.sql(f"WITH model AS ({model}) FROM dbmine.predict('model', {literal(source)})")
    column = "map_values(probabilities)" if "probabilities" in scored.columns else "prediction"
    return np.array([row[0] for row in scored.project(column).fetchall()])


def assert_alike(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-7)


@every_learner
def test_it_learns_from_raw_columns_and_scores_every_row(con, name):
    target = targets(name)[0]
    con.execute(f"CREATE TABLE model AS {fit(name, target=target)}")
    assert rows(con, "SELECT algorithm, n_rows + n_skipped FROM model") == [(name, 900)]
    if LEARNERS[name].classifies:
        gain = "avg((prediction = two)::INT) - avg((two = 'no')::INT)"
        assert_alike(scores(con, "FROM model").sum(axis=1), 1)
    else:
        gain = "1 - avg((prediction - amount) ^ 2) / var_pop(amount)"
    ((scored, lead),) = rows(con, f"SELECT count(prediction), {gain} FROM dbmine.predict('model', 'test')")
    assert scored == 300
    assert lead > 0.05
    reasons = rows(con, "SELECT reason FROM dbmine.predict('model', 'test', explain := true)")
    assert all(reason for (reason,) in reasons)
    ranked = dict(rows(con, "FROM dbmine.importance('model')"))
    assert sorted(ranked) == sorted(FEATURES)
    assert sum(ranked.values()) == pytest.approx(1)
    assert ranked["x"] > ranked["n"]


@every_learner
def test_a_weight_counts_as_that_many_rows(con, name):
    con.execute("CREATE TABLE repeated AS SELECT *, unnest(range(copies)) AS copy FROM train")
    assert_alike(scores(con, fit(name, options=", weight := 'copies'")), scores(con, fit(name, "repeated")))


@every_classifier
def test_class_weights_are_row_weights_by_class(con, name):
    con.execute("""CREATE TABLE weighed AS SELECT *, if(three = 5, 2.5, 1) AS cost,
        count(*) OVER () / 3 / count(*) OVER (PARTITION BY three) AS balance FROM train""")
    for class_weight, column in (("MAP {5: 2.5}", "cost"), ("'balanced'", "balance")):
        expected = scores(con, fit(name, "weighed", f", weight := '{column}'"))
        assert_alike(scores(con, fit(name, options=f", class_weight := {class_weight}")), expected)
    assert "class_weight has '7', but the classes are" in outcome(con, fit(name, options=", class_weight := {'7': 2}"))


@every_learner
def test_row_order_and_shifts_do_not_matter(con, name):
    con.execute("CREATE TABLE moved AS SELECT * REPLACE (n + 1000000000 AS n) FROM train ORDER BY hash(rowid)")
    found = scores(con, fit(name, "moved"), "SELECT * REPLACE (n + 1000000000 AS n) FROM test")
    assert_alike(found, scores(con, fit(name)))


@every_learner
def test_each_row_goes_to_the_model_of_its_group(con, name):
    # One store lacks a class and a level, and one has no model.
    con.execute("DELETE FROM train WHERE store = 2 OR (store = 0 AND (three = 0 OR kind = 'Oak'))")
    con.execute(f"CREATE TABLE models AS {fit(name, options=', group_by := [$$store$$]')}")
    con.execute("CREATE TABLE scored AS FROM dbmine.predict('models', 'test', explain := true)")
    figure = "confidence" if LEARNERS[name].classifies else "0"
    for store in ("0", "1", "NULL"):
        own = f"WHERE store IS NOT DISTINCT FROM {store}"
        alone = f"WITH model AS ({fit(name, f'FROM train {own}')}) FROM dbmine.predict('model', 'FROM test {own}')"
        found, expected = (
            rows(con, f"SELECT prediction, {figure} FROM ({sql})") for sql in (f"FROM scored {own}", alone)
        )
        assert_alike(found, expected)
    assert rows(con, "SELECT DISTINCT prediction, reason FROM scored WHERE store = 2") == [(None, None)]


@every_learner
def test_rows_on_disk_give_the_same_model(con, name, tmp_path):
    awkward_rows = awkward(150_000, 2, 0.002)
    con.from_arrow(awkward_rows).to_parquet(str(tmp_path / "t.parquet"), row_group_size=10_000)
    for options in ("", ", group_by := ['store']"):
        sql = fit(name, str(tmp_path / "t.parquet"), options + (", max_depth := 3" if name == "c45" else ""))
        with dbmine.connect(config={"memory_limit": "48MB", "temp_directory": str(tmp_path), "threads": 2}) as small:
            small.execute(f"COPY ({sql}) TO '{tmp_path}/model.parquet'")
        assert_alike(scores(con, f"FROM '{tmp_path}/model.parquet'"), scores(con, sql))


@every_learner
def test_to_sql_gives_the_predictions_of_predict(con, name, postgres_uri):
    con.execute("UPDATE test SET x = if(rowid % 2 = 0, 'inf', '-inf') WHERE rowid % 17 = 0")
    numbered = con.sql("SELECT rowid AS position, * FROM test").to_arrow_table()
    with adbc_driver_postgresql.dbapi.connect(postgres_uri) as server, server.cursor() as cursor:
        cursor.adbc_ingest("test", numbered, temporary=True)
        engines = {"duckdb": (con, "rowid"), "postgres": (cursor, "position")}
        cases = [(target, "") for target in targets(name)]
        cases += [("three", ", positive := 5, threshold := 0.3")] * LEARNERS[name].classifies
        for target, options in cases:
            con.execute(f"CREATE OR REPLACE TABLE model AS {fit(name, target=target)}")
            score = "score" if LEARNERS[name].classifies else "NULL"
            expected = rows(con, f"SELECT prediction, {score} FROM dbmine.predict('model', 'test'{options})")
            for dialect, (engine, order) in engines.items():
                ((expression, score),) = rows(con, f"FROM dbmine.to_sql('model', '{dialect}'{options})")
                engine.execute(f"SELECT {expression}, {score or 'NULL'} FROM test ORDER BY {order}")
                assert same(engine.fetchall(), expected), dialect


@every_learner
def test_a_collation_changes_nothing_and_infinite_dates_score_alike_in_sql(con, name):
    expected = scores(con, fit(name))
    for table in ("train", "test"):
        con.execute(f"CREATE OR REPLACE TABLE {table} AS SELECT * REPLACE (kind COLLATE NOCASE AS kind) FROM {table}")
    con.execute(f"CREATE TABLE model AS {fit(name)}")
    assert_alike(scores(con, "FROM model"), expected)
    con.execute("UPDATE test SET day = if(rowid % 2 = 0, 'infinity', '-infinity') WHERE rowid % 3 = 0")
    ((expression, _),) = rows(con, "FROM dbmine.to_sql('model')")
    predicted = rows(con, "SELECT prediction FROM dbmine.predict('model', 'test')")
    assert same(rows(con, f"SELECT {expression} FROM test"), predicted)


def test_models_survive_parquet_and_a_new_process(con, tmp_path):
    con.execute(f"COPY test TO '{tmp_path}/test.parquet'")
    for name in LEARNERS:
        con.execute(f"COPY ({fit(name)}) TO '{tmp_path}/{name}.parquet'")
    script = f"""import dbmine
for name in {list(LEARNERS)}:
    dbmine.predict(name + '.parquet', 'test.parquet').to_parquet(name + '-scored.parquet')"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    for name in LEARNERS:
        expected = rows(con, f"WITH model AS ({fit(name)}) SELECT prediction FROM dbmine.predict('model', 'test')")
        assert_alike(rows(con, f"SELECT prediction FROM '{tmp_path}/{name}-scored.parquet'"), expected)


@every_learner
def test_a_damaged_model_is_refused_or_harmless(con, name):
    con.execute(f"CREATE TABLE model AS {fit(name)}")
    ((parameters,),) = rows(con, "SELECT parameters FROM model")
    chance, refusals = random.Random(0), 0
    uses = ["predict(@, 'test', explain := true)", "to_sql(@)", "importance(@)", "rules(@)", "coefficients(@)"]
    for key, values in parameters.items():
        at = chance.randrange(len(values) or 1)
        changes = [[*values[:at], bad, *values[at + 1 :]] for bad in (None, -3.0, 0.0, 1e18)]
        for changed in [None, values[:-1], *changes]:
            con.execute(
                "CREATE OR REPLACE TABLE broken AS SELECT * REPLACE (map(?, ?::DOUBLE[][]) AS parameters) FROM model",
                [list(parameters), list((parameters | {key: changed}).values())],
            )
            for use in (uses[0], chance.choice(uses[1:])):
                refusals += "the model is damaged" in outcome(con, "FROM dbmine." + use.replace("@", "'broken'"))
    assert refusals >= 2 * len(parameters)


@every_learner
def test_identifiers_are_refused_unless_named(con, name):
    target = targets(name)[0]
    con.execute(f"""CREATE TABLE keyed AS SELECT rowid AS position, 'user ' || hash(rowid) % 5000 AS "who's",
        hash(rowid) // 99 AS "OrderId", x, n, store, {target} FROM train WHERE hash(rowid) % 3 > 0""")
    for options in ("", ", group_by := ['store']"):
        refusal = outcome(con, f"FROM dbmine.{name}('keyed', '{target}', exclude := ['n']{options})")
        assert "use exclude := ['n', 'position', 'who''s', 'OrderId']" in refusal
    assert not isinstance(outcome(con, f"FROM dbmine.{name}('keyed', '{target}', columns := ['position', 'x'])"), str)


@every_classifier
def test_amounts_that_are_taken_as_classes_are_warned_of(con, name):
    con.execute("CREATE TABLE prices AS SELECT n, rowid % 25 / 4 AS price FROM train")
    ((warnings,),) = rows(con, f"SELECT warnings FROM dbmine.{name}('prices', 'price')")
    assert 'each of the 25 values of "price" is taken as a class' in warnings[0]
