"""Stored models open in every later release, and what is no sound model gets a clear error."""

from pathlib import Path

import pytest

from dbmine.core.templates import literal
from dbmine.learning.learner import LEARNERS
from tests.contract.examples import outcome, same
from tests.models.store import CLUSTERERS
from tests.support import rows

STORED = Path(__file__).parent / "stored"


@pytest.mark.parametrize("path", sorted(STORED.glob("*.model.parquet")), ids=lambda path: path.name)
def test_a_stored_model_scores_as_it_did(con, path):
    scored = str(path).replace(".model.", ".scored.")
    inputs = f"SELECT COLUMNS(lambda name: name NOT LIKE 'was %') FROM {literal(scored)}"
    again = f"FROM dbmine.predict({literal(str(path))}, {literal(inputs)}, prefix := 'was ')"
    assert same(rows(con, again), rows(con, f"FROM {literal(scored)}"))


@pytest.mark.parametrize("name", [*LEARNERS, *CLUSTERERS])
def test_every_maker_of_models_has_a_stored_one(name):
    assert list(STORED.glob(f"{name}.*.model.parquet")), "run: python -m tests.models.store"


@pytest.mark.parametrize("use", ["predict(@, 'customers')", "importance(@)"])
@pytest.mark.parametrize(
    ("select", "message"),
    [
        ("FROM customers", 'is no model: it has no column "format"'),
        ("SELECT * EXCLUDE (parameters) FROM model", 'it has no column "parameters"'),
        ("SELECT * REPLACE (signature::VARCHAR AS signature) FROM model", "does not have the column types of a model"),
        ("SELECT * REPLACE (parameters::JSON AS parameters) FROM model", "Store models in DuckDB or Parquet"),
        ("SELECT * REPLACE (2 AS format) FROM model", "has format 2, and this dbmine reads up to 1; upgrade dbmine"),
        ("SELECT * REPLACE (0 AS format) FROM model", "damaged: there is no format 0"),
        ("SELECT * REPLACE ('os' AS form) FROM model", "knows no model of the form 'os'"),
        ("SELECT * REPLACE (nullif(form, form) AS form) FROM model", "damaged: it has no form"),
        ("SELECT * REPLACE (if(format = 0, parameters, NULL) AS parameters) FROM model", "it has no parameters"),
        ("SELECT * REPLACE (if(format = 0, signature, NULL) AS signature) FROM model", "damaged: its signature"),
        ("SELECT * REPLACE (struct_update(signature, target := {churned: [true]}) AS signature) FROM model", "damaged"),
        (
            "SELECT * REPLACE (map_concat(parameters, MAP {'class_counts': [0e0, 0e0]}) AS parameters) FROM model",
            "damaged: no class has rows",
        ),
        (
            "SELECT * REPLACE (struct_insert(signature, group_by := {store: true}) AS signature) FROM model",
            'has models by group, but not their column "store"',
        ),
        ("FROM model UNION ALL FROM model", "holds 2 models; choose one with a SELECT"),
        ("FROM model LIMIT 0", "holds no model"),
    ],
)
def test_what_is_no_sound_model(shop, use, select, message):
    shop.execute("CREATE TABLE model AS FROM dbmine.naive_bayes('customers', 'churned', exclude := ['customer_id'])")
    assert message in outcome(shop, "FROM dbmine." + use.replace("@", literal(select)))


def test_users_may_add_columns_and_drop_those_for_reading(shop):
    shop.execute("CREATE TABLE model AS FROM dbmine.naive_bayes('customers', 'churned', exclude := ['customer_id'])")
    shop.execute("CREATE TABLE kept AS SELECT 'gold' AS plan, now(), * EXCLUDE (description, warnings) FROM model")
    found, expected = (rows(shop, f"FROM dbmine.predict('{name}', 'customers')") for name in ("kept", "model"))
    assert found == expected
