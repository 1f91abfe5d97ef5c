"""Training rows that stay in a warehouse, and the tallies that a learner can ask of them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from dbmine.core.jobs import Job
from dbmine.learning.problem import Problem


@dataclass(frozen=True)
class RemoteRows:
    """Templates read them as `training`, where those with a NULL `target` are not to be learned from.

    They get `problem`, its `context` and `centers` too.
    """

    job: Job
    problem: Problem
    centers: Mapping[str, float]  # a rough one of each number and of a numeric target, by its name in `training`

    def fetch(self, template: str, context: Mapping[str, object], **tables: pa.Table) -> pa.Table:
        """A tally of the current group, which may also read `tables`."""
        with self.job.tallies() as tallies:
            return tallies.fetch(template, self._completed(context), **tables)

    def shared(self, template: str, context: Mapping[str, object], **tables: pa.Table) -> pa.Table:
        """Its part of a tally with `group_id` that every group asks for alike, and one statement makes for all."""
        found = self.job.tallied_together(
            repr((template, context)),
            lambda tallies: by_group(tallies.fetch(template, self._completed(context), **tables)),
        )
        return pa.table({}) if found is None else found

    def _completed(self, context: Mapping[str, object]) -> dict[str, object]:
        plain: dict[str, object] = {"crossed": [], "counters": [], "limit": None}  # for remote/cells.sql
        return {**self.problem.context, **plain, "problem": self.problem, "centers": self.centers, **context}


def by_group(tally: pa.Table) -> dict[int, pa.Table]:
    tally = tally.sort_by("group_id")
    runs = np.unique(tally["group_id"].to_numpy(), return_index=True, return_counts=True)
    return {int(group): tally.slice(start, size) for group, start, size in zip(*runs, strict=True)}
