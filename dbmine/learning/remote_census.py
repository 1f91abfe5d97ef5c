"""A dataset for each group in a warehouse, from a census of them all.

A glimpse of the first rows chooses the statements, and never decides a result. Where the categories have few
combinations, one scan counts those. No tally that may be large is fetched before its size is known.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.tables import Column
from dbmine.learning import screening
from dbmine.learning.dataset import Dataset
from dbmine.learning.problem import Problem, Tally
from dbmine.learning.remote import RemoteRows, by_group
from dbmine.learning.tallied import census_weights, span, vocabulary_of
from dbmine.learning.vocabulary import declared

_GLIMPSED = 2000
_MOST_UNCHECKED = 200_000  # the values in a tally that is fetched on the chance that it is small
_MOST_LEVELS = 1_000_000
_CELLS = Tally("cells")
_LEVEL_COLUMNS = ("group_id", "name", "level", "label", "row_count", "weight")

_Counts = Mapping[str, Mapping[str, Any]]  # by a column's name: its values that are `present`, and `different`


def remote_datasets(job: Job, problem: Problem, opening: Sequence[Tally]) -> Iterator[tuple[Dataset, int]]:
    """Each with its group's number of rows. `opening` may have one tally, which extends learning/remote/cells.sql."""
    job.report("counting classes and categories")
    (tally,) = opening or [_CELLS]
    census = _Census(job, problem, tally)
    cells, levels = census.taken()
    usable = cells.filter(pc.field("is_usable"))
    vocabulary = vocabulary_of(problem, usable, levels)
    if problem.groups and problem.features.has_classes:
        totals = usable.group_by("label").aggregate([("weight", "sum")]).to_pydict()
        found = dict(zip(totals["label"], totals["weight_sum"], strict=True))
        vocabulary.class_totals = {label: found.get(label, 0.0) for label in vocabulary.classes}
    all_cells, all_levels = by_group(cells), by_group(levels)
    for group in job.each_group(len(all_cells) if problem.groups else 1):
        fed = all_cells.get(group, cells)
        if not len(own := fed.filter(pc.field("is_usable"))):
            raise screening.nothing_to_learn(problem)
        weights = census_weights(vocabulary, own, all_levels.get(group, _NO_LEVELS))
        data = Dataset(job, problem, vocabulary, _rows(own), weights, None, {tally.name: own}, remote=census.rows)
        yield data, _rows(fed)


class _Census:
    def __init__(self, job: Job, problem: Problem, tally: Tally) -> None:
        self.rows, self._problem, self._tally = RemoteRows(job, problem, {}), problem, tally
        features = self._problem.features
        self._categories = features.category_names
        self._texts = dict(zip(self._categories, features.categories, strict=True))
        numbers = features.number_names
        if features.has_classes:
            self._texts["target"] = features.target
        else:
            numbers = [*numbers, "target"]
        self._seen = seen = self._counts("glimpse", numbers=numbers, rows=_GLIMPSED)
        self.rows = RemoteRows(job, problem, {name: _center(seen[name]) if name in seen else 0.0 for name in numbers})
        rows = seen["cells"]["present"]
        self._counters = [name for name in self._problem.counters if name in seen and seen[name]["different"] == rows]

    def taken(self) -> tuple[pa.Table, pa.Table]:
        """The learner's tally, and the census of the levels."""
        most = _MOST_UNCHECKED // (self._tally.width + len(self._texts) + 2 * len(self._counters) + 4)
        if self._seen["cells"]["different"] <= min(most, _GLIMPSED / 2):
            cells = self._cells(self._categories, most + 1)
            if len(cells) <= most:
                self._screen(cells, levels := _levels_among(cells, self._categories))
                return cells, levels
        if all(self._seen[name]["different"] <= _GLIMPSED / 2 for name in self._texts.keys() & self._seen.keys()):
            most_levels = _MOST_UNCHECKED // len(_LEVEL_COLUMNS)
            cells, levels = self._cells([], most + 1), self._levels(most_levels + 1)
            if len(cells) <= most and len(levels) <= most_levels:
                self._screen(cells, levels)
                return cells, levels
        counts = self._counts("level_counts") if self._texts else {}
        self._refuse_classes(counts)
        cells = self._cells([], None)
        self._refuse_identifiers(cells, counts)
        for name, own in counts.items():
            if own["different"] > _MOST_LEVELS:
                raise DbmineError(
                    f'the {own["different"]:,} values of "{self._texts[name].name}" would have to leave the warehouse; '
                    "exclude that column"
                )
        return cells, self._levels(None)

    def _screen(self, cells: pa.Table, levels: pa.Table) -> None:
        usable = cells.filter(pc.field("is_usable"))
        totals = levels.group_by("name").aggregate([("row_count", "sum"), ("level", "count_distinct")]).to_pylist()
        counts = {t["name"]: {"present": t["row_count_sum"], "different": t["level_count_distinct"]} for t in totals}
        counts["target"] = {"present": _rows(usable), "different": pc.count_distinct(usable["label"]).as_py()}
        self._refuse_classes(counts)
        self._refuse_identifiers(cells, counts)

    def _refuse_classes(self, counts: _Counts) -> None:
        if self._problem.features.has_classes:
            screening.refuse_classes(self._problem.features.target, *self._size("target", counts))

    def _refuse_identifiers(self, cells: pa.Table, counts: _Counts) -> None:
        problem, counted = self._problem, list[Column]()
        spans = {name: span(cells, name) for name in self._counters}
        if names := screening.may_count_rows(problem, _rows(cells.filter(pc.field("is_usable"))), spans):
            differ = self._fetch("all_differ", names=names, rows=screening.ROWS_COMPARED)
            counted = [problem.counters[name] for name in names if differ[name][0].as_py()]
        sizes = [self._size(name, counts) for name in self._categories]
        screening.refuse_identifiers(screening.identifiers(problem, sizes, counted), problem.excluded)

    def _size(self, name: str, counts: _Counts) -> tuple[int, int]:
        own = counts.get(name, {"different": 0, "present": 0})
        return len(declared(self._texts[name])) or own["different"], own["present"]

    def _cells(self, crossed: list[str], limit: int | None) -> pa.Table:
        context = {"crossed": crossed, "counters": self._counters, "limit": limit}
        return self._fetch(self._tally.name, **self._tally.context, **context)

    def _levels(self, limit: int | None) -> pa.Table:
        return self._fetch("levels", limit=limit) if self._categories else _NO_LEVELS

    def _counts(self, template: str, **context: object) -> _Counts:
        return {row["name"]: row for row in self._fetch(template, texts=list(self._texts), **context).to_pylist()}

    def _fetch(self, template: str, **context: object) -> pa.Table:
        return self.rows.fetch(f"learning/remote/{template}.sql", context)


_NO_LEVELS = pa.schema(
    zip(_LEVEL_COLUMNS, (pa.int32(), pa.string(), pa.string(), pa.string(), pa.int64(), pa.float64()), strict=True)
).empty_table()


def _levels_among(cells: pa.Table, categories: Sequence[str]) -> pa.Table:
    """What learning/remote/levels.sql would give, except that a level may have several rows in a class."""
    cells, parts = cells.filter(pc.field("is_usable")), [_NO_LEVELS]
    for name in categories:
        own = cells.append_column("name", pa.repeat(name, len(cells))).append_column("level", cells[name])
        parts.append(own.select(_LEVEL_COLUMNS).filter(pc.field("level").is_valid()).cast(_NO_LEVELS.schema))
    return pa.concat_tables(parts)


def _rows(cells: pa.Table) -> int:
    return pc.sum(cells["row_count"]).as_py() or 0


def _center(seen: Mapping[str, float]) -> float:
    """The mean with few digits, so that whole numbers less it still add up exactly."""
    if not 1e-300 < (extent := seen["high"] - seen["low"]) < math.inf:
        return seen["low"]
    return seen["mean"] - math.remainder(seen["mean"], 2.0 ** (math.frexp(extent)[1] - 8))
