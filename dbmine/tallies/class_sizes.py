"""How many rows each group and class has in a warehouse, from one statement."""

from collections import defaultdict
from dataclasses import dataclass, field

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job, Tallies

MOST_CLASSES = 1000


@dataclass
class Sizes:
    rows: int = 0  # those without a class too
    classes: dict[str, int] = field(default_factory=dict)  # in order, and cut short beyond `MOST_CLASSES`


def class_sizes(job: Job, feed: str, target: str) -> dict[str, int]:
    """Of the current group."""
    classes = _counted(job, feed, target)[0].classes
    if len(classes) > MOST_CLASSES:
        raise too_many_classes(target)
    return classes


def sizes_by_group(job: Job, feed: str, target: str | None) -> dict[int, Sizes]:
    return _counted(job, feed, target)[1]


def too_many_classes(target: str | None) -> DbmineError:
    return DbmineError(f'the target "{target}" has more than {MOST_CLASSES:,} classes; discretize or merge them')


def _counted(job: Job, feed: str, target: str | None) -> tuple[Sizes, dict[int, Sizes]]:
    def count(tallies: Tallies) -> dict[int, tuple[Sizes, dict[int, Sizes]]]:
        context = {"feed": feed, "has_classes": target is not None, "most": MOST_CLASSES + 2}
        groups: dict[int, Sizes] = defaultdict(Sizes)
        for row in tallies.fetch("tallies/class_sizes.sql", context).sort_by("label").to_pylist():
            groups[row["group_id"]].rows += row["row_count"]
            if row["label"] is not None:
                groups[row["group_id"]].classes[row["label"]] = row["row_count"]
        return {group: (own, groups) for group, own in groups.items()}

    return job.tallied_together(f"the sizes of {feed} by {target}", count) or (Sizes(), {})
