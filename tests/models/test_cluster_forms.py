"""The forms that clusterers have of their own check their arrays before compiled code sees them."""

import pytest

from dbmine.core.templates import literal
from tests.contract.examples import outcome
from tests.models.test_format import STORED
from tests.support import rows

DAMAGES = [
    "@[2:]",
    "list_transform(@, lambda x: -x - 2)",
    "list_transform(@, lambda x: x * 1e3 + 7)",
    "list_reverse(@)",
]


@pytest.mark.parametrize("name", ["gaussian_mixture", "cobweb", "grid_clusters"])
def test_a_damaged_model_is_refused_or_scores(shop, name):
    shop.execute(f"CREATE TABLE model AS FROM {literal(str(STORED / f'{name}.1.model.parquet'))}")
    refused = set()
    for (key,) in rows(shop, "SELECT unnest(map_keys(parameters)) FROM model"):
        for damage in DAMAGES:
            changed = f"map_concat(parameters, MAP {{'{key}': {damage.replace('@', f'parameters[{literal(key)}]')}}})"
            shop.execute(f"CREATE OR REPLACE TABLE damaged AS SELECT * REPLACE ({changed} AS parameters) FROM model")
            found = outcome(shop, "FROM dbmine.predict('damaged', 'FROM customers LIMIT 20', explain := true)")
            if isinstance(found, str):
                assert "the model is damaged" in found
                refused.add(key)
    assert len(refused) >= 4
