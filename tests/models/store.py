"""Stores a model, and the rows that it scored, for each learner that has none in the current format.

The files that are there stand for those of users, and are never rewritten.
"""

from pathlib import Path

import dbmine
from dbmine.learning.learner import LEARNERS
from dbmine.models.format import FORMAT
from tests.support import ROOT

if __name__ == "__main__":
    customers = str(ROOT / "examples" / "customers.csv")
    for name, learner in LEARNERS.items():
        stem = Path(__file__).parent / "stored" / f"{name}.{FORMAT}"
        if not Path(f"{stem}.model.parquet").exists():
            target = "churned" if learner.classifies else "complaints"
            model = getattr(dbmine, name)(customers, target, exclude=["customer_id"], group_by=["plan"])
            model.to_parquet(f"{stem}.model.parquet")
            dbmine.predict(model, customers, prefix="was ").limit(50).to_parquet(f"{stem}.scored.parquet")
