"""The classes of all groups together, so that each group has the same positive one."""

from dataclasses import dataclass

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.records import fed_records
from dbmine.core.tables import Column, Kind
from dbmine.tallies.labels import level_order, positive_class

FEED = ("label", "is_actual", "weight")
_MOST_NUMBERS = 1000
_BYTES_PER_CLASS = 1000
_TRUTH_VALUES = ("false", "true"), ("0", "1")


@dataclass(frozen=True)
class Classes:
    spelling: Column
    labels: list[str]  # in their order
    actual_weights: dict[str, float]  # of those that are some row's actual class, in that order too

    @classmethod
    def fed(cls, job: Job, spelling: Column, origin: str) -> "Classes":
        """From the feed `classes`. Messages say that they were found in `origin`."""
        count = job.rows("classes").count
        if count > _MOST_NUMBERS and spelling.kind is Kind.NUMERIC:
            raise DbmineError(
                f"there are {count:,} different values in {origin}, but classes are needed; "
                "see regression_metrics for numbers and roc for scores, or cast them to text"
            )
        job.require(count * _BYTES_PER_CLASS, f"the {count:,} classes in {origin}", "merge classes")
        order = level_order(spelling)
        records = sorted(fed_records(job, "classes"), key=lambda record: order(record["label"]))
        weights = {record["label"]: record["weight"] for record in records if record["is_actual"]}
        return cls(spelling, [record["label"] for record in records], weights)

    def positive(self, named: str | None) -> str | None:
        """It need not occur, if the type or the other values imply it."""
        candidates = list(self.actual_weights)
        if named is not None or len(candidates) < 2:
            candidates = self._possible(named)
        if named is not None and named not in candidates:
            named = self._respelt(named, candidates)
        place = positive_class(candidates, [self.actual_weights.get(label, 0) for label in candidates], named)
        return None if place is None else candidates[place]

    def _possible(self, named: str | None) -> list[str]:
        if (levels := self.spelling.levels) and (named is not None or len(levels) == 2):
            return list(levels)
        return next((list(pair) for pair in _TRUTH_VALUES if set(self.labels) <= set(pair)), self.labels)

    @staticmethod
    def _respelt(named: str, candidates: list[str]) -> str:
        """true finds 1, and 1 finds true."""
        for given, known in (_TRUTH_VALUES, _TRUTH_VALUES[::-1]):
            if named in given and tuple(candidates) == known:
                return known[given.index(named)]
        return named
