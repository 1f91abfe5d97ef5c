"""Tallies the scores that lie in a warehouse, with one statement for all groups that share a positive class."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job, Tallies
from dbmine.families.evaluation.measures.ranking import ScoreTally

_MOST_POINTS = 1_000_000


@dataclass(frozen=True)
class RemoteScores:
    actual_type: str  # of the classes in the CTE `scores`
    is_weighted: bool

    def area(self, job: Job, positive: str | None) -> float | None:
        def areas(tallies: Tallies) -> Mapping[int, float | None]:
            rows = self._fetch(tallies, positive, is_summary=True).to_pylist()
            return {row["group_id"]: row["auc"] and min(row["auc"], 1.0) for row in rows}

        return job.tallied_together(f"area for {positive!r}", areas)

    def tallies(self, job: Job, positive: str | None) -> list[ScoreTally]:
        def curves(tallies: Tallies) -> Mapping[int, list[ScoreTally]]:
            rows = self._fetch(tallies, positive, is_summary=False)
            if len(rows) and (points := rows["excess"][0].as_py()):
                raise DbmineError(
                    f"the curve has {points:,} points, and at most {_MOST_POINTS:,} may leave the warehouse; "
                    "round the score, or use output := 'summary'"
                )
            rows = rows.sort_by([("group_id", "ascending"), ("score", "descending")])
            groups, starts = np.unique(rows["group_id"].to_numpy(), return_index=True)
            parts = (np.split(rows[name].to_numpy(), starts)[1:] for name in ("score", "positives", "negatives"))
            return {group: [ScoreTally(*own)] for group, *own in zip(groups.tolist(), *parts, strict=True)}

        return job.tallied_together(f"curve for {positive!r}", curves) or []

    def _fetch(self, tallies: Tallies, positive: str | None, is_summary: bool) -> pa.Table:
        context = {"positive": positive, "is_summary": is_summary, "most_points": _MOST_POINTS}
        return tallies.fetch("tallies/score_levels.sql", vars(self) | context)
