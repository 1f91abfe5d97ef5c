"""Stores a model, and the rows that it scored, for each function that makes one and has none in the current format.

The files that are there stand for those of users, and are never rewritten.
"""

from pathlib import Path

import dbmine
from dbmine.core.registry import FUNCTIONS
from dbmine.learning.learner import LEARNERS
from dbmine.models.format import FORMAT
from tests.contract.examples import Example
from tests.support import ROOT, connect_with_examples

CLUSTERERS = [
    name
    for name, function in FUNCTIONS.items()
    if any(parameter.name == "output" and "model" in parameter.choices for parameter in function.parameters)
]


def store_learner(name, stem):
    customers = str(ROOT / "examples" / "customers.csv")
    target = "churned" if LEARNERS[name].classifies else "complaints"
    model = getattr(dbmine, name)(customers, target, exclude=["customer_id"], group_by=["plan"])
    model.to_parquet(f"{stem}.model.parquet")
    dbmine.predict(model, customers, prefix="was ").limit(50).to_parquet(f"{stem}.scored.parquet")


def store_clusterer(name, stem):
    """The model of its documented example, which must leave `output` at its default."""
    example, con = Example(name, FUNCTIONS[name].example), connect_with_examples()
    con.execute("CREATE TABLE model AS " + example.with_option("output", "'model'").sql)
    con.table("model").to_parquet(f"{stem}.model.parquet")
    scored = con.sql(f"FROM dbmine.predict('model', '{example.table}', prefix := 'was ') LIMIT 50")
    scored.to_parquet(f"{stem}.scored.parquet")


if __name__ == "__main__":
    for name in (*LEARNERS, *CLUSTERERS):
        stem = Path(__file__).parent / "stored" / f"{name}.{FORMAT}"
        if not Path(f"{stem}.model.parquet").exists():
            (store_learner if name in LEARNERS else store_clusterer)(name, stem)
