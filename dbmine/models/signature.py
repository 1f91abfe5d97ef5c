"""What the column types of a table of models say about them, and the run that reads such a table."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.parameters import Range, Value
from dbmine.core.plans import NO_ROWS, Deferred, Run, Shape
from dbmine.core.tables import Column, Kind, Table, refuse_clashes
from dbmine.models import format
from dbmine.models.format import Model
from dbmine.tallies.features import Features

Models = Annotated[Table, "The result of a learner, as a table, a CTE, a Parquet file or a SELECT."]
Positive = Annotated[str | None, Value, "The class that is scored. Of two: true, else 1, else the rarer in training."]
Threshold = Annotated[
    float | None,
    Range(0, 1),
    """The positive class is predicted from this probability on. By default the most probable class is, and the first
    of equals; for two classes that is a threshold of 0.5.""",
]

FEED = "models"
_NEEDED = ("format", "signature", "form", "parameters")


@dataclass(frozen=True)
class Signature:
    table: Table
    features: Features  # with the types that the model reads them as
    groups: tuple[Column, ...]

    @classmethod
    def of(cls, table: Table) -> "Signature":
        for name in _NEEDED:
            if not table.find(name):
                raise DbmineError(
                    f'{table.label} is no model: it has no column "{name}". '
                    "Give the whole result of a learner, such as c45, as the first argument"
                )
        parts = {part.name: part.fields for part in table.column("signature").fields}
        targets, inputs = parts.get("target", ()), parts.get("features", ())
        is_typed = table.column("parameters").type == "MAP(VARCHAR, DOUBLE[])" and table.column("format").is_integer
        if not (is_typed and len(targets) == 1 and inputs and all(map(_is_known, (*targets, *inputs)))):
            raise DbmineError(
                f"{table.label} does not have the column types of a model that this dbmine reads. "
                "Store models in DuckDB or Parquet, as CSV, JSON and pandas lose the types; or upgrade dbmine"
            )
        numbers = tuple(column for column in inputs if column.kind is Kind.NUMERIC)
        categories = tuple(column.element for column in inputs if column.kind is Kind.LIST)
        columns = tuple(column.element for column in inputs)
        features = Features(targets[0].element, targets[0].kind is Kind.LIST, columns, numbers, categories)
        groups = [group.name for group in parts.get("group_by", ())]
        for name in groups:
            if not table.find(name):
                raise DbmineError(f'{table.label} has models by group, but not their column "{name}"; keep it')
        return cls(table, features, table.pick(groups))

    @property
    def reads(self) -> tuple[Column, ...]:
        return self.table.pick(_NEEDED)

    def run(self, derive: Callable[[Model], pa.Table], shape: Shape, labels: str | None = None) -> Run:
        """The group columns, and the rows that `derive` makes of each model. The column `labels` holds classes."""
        return self.run_together(lambda models: map(derive, models), shape, labels)

    def run_together(
        self, derive: Callable[[list[Model]], Iterable[pa.Table]], shape: Shape, labels: str | None = None
    ) -> Run:
        """The same where one model's rows depend on the other models."""
        refuse_clashes(self.groups, shape.columns, "rename it before fitting")

        def algorithm(job: Job) -> pa.Table | Deferred:
            models = format.read(job, FEED, self.features)
            if not models and self.groups:
                return NO_ROWS
            groups = np.concatenate([*job.rows(FEED).column("cohort")]) if models else np.zeros(1, np.int32)
            if len(models) != len(set(groups)):
                raise self.miscounted(np.bincount(groups).max() if models else 0)
            tables = list(derive([models[place] for place in np.argsort(groups)]))
            owners = np.repeat(np.arange(len(tables), dtype=np.int32), list(map(len, tables)))
            return pa.concat_tables(tables).append_column("group_id", [owners]).combine_chunks()

        context, feeds = {"features": self.features, "labels": labels}, {FEED: ("cohort", *format.READ)}
        return Run(
            "models/read.sql", context, self.table, self.reads, feeds, algorithm, shape, self.groups, per_group=False
        )

    def refuse_decision(self, positive: str | None, threshold: float | None) -> None:
        if not self.features.has_classes and (positive, threshold) != (None, None):
            raise DbmineError("positive and threshold are for classifiers, and this model is a regression")

    def miscounted(self, count: int) -> DbmineError:
        if not count:
            return DbmineError(f"{self.table.label} holds no model")
        where = " for one group" if self.groups else ""
        return DbmineError(f"{self.table.label} holds {count:,} models{where}; choose one with a SELECT")


def _is_known(field: Column) -> bool:
    return field.element.kind is Kind.NUMERIC or (field.kind, field.element.kind) == (Kind.LIST, Kind.CATEGORICAL)
