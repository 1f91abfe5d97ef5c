"""The passes that slice a warehouse's columns, all groups and columns at once, until each question is answered.

A sample tells where slices of equal size begin, and one pass counts them. Later passes split only the slices
in question. The sample bears on the cost alone: whatever it holds, the answers are exact.
"""

import contextlib
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job, Tallies
from dbmine.tallies.class_sizes import MOST_CLASSES, Sizes, sizes_by_group, too_many_classes
from dbmine.tallies.ranked import Numbers
from dbmine.tallies.slices import CELL, MOST_LISTED, Slices, UnsettledError

Key: TypeAlias = tuple[int, str]  # a group and a column
T = TypeVar("T")

_FEW_SLICES = 256
_MOST_SLICES = 4096  # of a column in one pass, over all groups
_MOST_CELLS = 400_000  # of all columns in one pass
_SAMPLED = 16  # rows for each slice
_SORTED_ROWS = 20_000  # so few are sorted at once
_COUNTING_TURNS = 3  # equal widths need no sort, but may do little for a skewed slice
_FINITE = (float(np.finfo(float).min), math.inf)  # cuts that set the infinities apart
_NEVER = 1 << 62


@dataclass
class _Request:
    """How to split one column of one group; see sql/tallies/sorted_slices.sql."""

    spans: list[float] = field(default_factory=lambda: [-math.inf])
    cuts: list[float] = field(default_factory=lambda: list(_FINITE))
    marks: list[int] = field(default_factory=list)
    stride: int = _NEVER
    singles: int = 0


_REQUESTS = pa.schema(
    {"request": pa.int32(), "group_id": pa.int32(), "name": pa.string()}
    | {"spans": pa.list_(pa.float64()), "cuts": pa.list_(pa.float64())}
    | {"marks": pa.list_(pa.int64()), "stride": pa.int64(), "singles": pa.int64()}
)


def per_slices(
    job: Job,
    feed: str,
    names: Sequence[str],
    work: Callable[[str, Slices], T],
    target: str | None = None,
    means: bool = False,
) -> list[T]:
    """`work` on each of these columns of DOUBLEs in a warehouse. With a `target`, the feed's `label` has its classes.

    The first group's `work` serves all groups, and is called again after each pass. So it must depend on nothing but
    its arguments, and change nothing.
    """

    def settled(tallies: Tallies) -> dict[int, list[T] | DbmineError]:
        return _Slicing(job, tallies, census, feed, names, target, means).settled(work)

    census = sizes_by_group(job, feed, target)
    found = job.tallied_together(f"{work.__code__} on {feed} {names}", settled)
    if isinstance(found, DbmineError):
        raise found
    return [work(name, Slices(np.zeros(0, CELL), 0)) for name in names] if found is None else found


class _Slicing:
    def __init__(
        self,
        job: Job,
        tallies: Tallies,
        census: Mapping[int, Sizes],
        feed: str,
        names: Sequence[str],
        target: str | None,
        means: bool,
    ) -> None:
        self._job, self._tallies, self._names, self._target = job, tallies, names, target
        self._context = {"feed": feed, "has_classes": target is not None, "has_means": means}
        self._rows = {group: own.rows for group, own in census.items()}
        self._classes = {group: list(own.classes) for group, own in census.items()}
        self._total = max(sum(self._rows.values()), 1)
        # A split can be ruled out only where slices are smaller than the noise in the classes' counts.
        wanted = max(math.isqrt(self._total) * (4 if target else 1) // 3, _FEW_SLICES)
        width = len(names) * min(max([1, *map(len, self._classes.values())]), MOST_CLASSES)
        self._slices = max(min(wanted, _MOST_SLICES, _MOST_CELLS // max(width, 1)), 1)

    def settled(self, work: Callable[[str, Slices], T]) -> dict[int, list[T] | DbmineError]:
        groups = [group for group in self._rows if len(self._classes[group]) <= MOST_CLASSES]
        answers: dict[Key, T | DbmineError] = {}
        waiting = self._opening(list(itertools.product(groups, self._names)))
        for turn in itertools.count():
            for key, slices in waiting.items():
                self._job.report("slicing columns")
                with contextlib.suppress(UnsettledError):
                    try:
                        answers[key] = work(key[1], slices)
                    except DbmineError as failure:
                        answers[key] = failure
            if not (waiting := {key: slices for key, slices in waiting.items() if slices.questions}):
                break
            waiting = self._refined(waiting, turn)
        found: dict[int, list[T] | DbmineError] = dict.fromkeys(self._rows, too_many_classes(self._target))
        for group in groups:
            own = [answers[group, name] for name in self._names]
            failures = (answer for answer in own if isinstance(answer, DbmineError))
            found[group] = next(failures, None) or [answer for answer in own if not isinstance(answer, DbmineError)]
        return found

    def _opening(self, keys: list[Key]) -> dict[Key, Slices]:
        if self._total <= _SORTED_ROWS:
            cells = self._fetch("sorted", dict.fromkeys(keys, _Request(stride=-(-self._total // self._slices))))
        else:
            sample: Mapping[Key, Numbers] = {}
            if sampled := [key for key in keys if self._rows[key[0]] * self._slices > 2 * self._total]:
                options = {"share": _SAMPLED * self._slices / self._total, "has_classes": False, "has_means": False}
                sample = self._fetch("sorted", dict.fromkeys(sampled, _Request(stride=_SAMPLED)), **options)
            cells = self._fetch("counted", {key: _Request(cuts=_cuts(sample.get(key))) for key in keys})
        return {key: Slices(cells[key], self._rows[key[0]], len(self._classes[key[0]])) for key in keys}

    def _refined(self, waiting: Mapping[Key, Slices], turn: int) -> dict[Key, Slices]:
        # Questions that outlast a pass get more slices from each next one, so passes stay few.
        room = _MOST_CELLS // sum(max(slices.classes, 1) for slices in waiting.values())
        budget = (self._slices << turn) // (8 if self._target else 2)
        chosen, to_sort, to_count = {}, {}, {}
        for key, slices in waiting.items():
            pieces = min(budget * slices.rows // self._total, room)
            chosen[key] = _in_question(slices, reach=turn // 3)
            rows = np.diff(slices.all.bounds)[chosen[key]].sum()
            is_bulky = rows > max(self._total // 20, _SORTED_ROWS, 32 * len(chosen[key]))
            if is_bulky and slices.questions.coarse and turn < _COUNTING_TURNS:
                to_count[key] = _by_width(slices, chosen[key], pieces)
            else:
                to_sort[key] = _by_rank(slices, chosen[key], pieces)
        found, refined = {**self._fetch("counted", to_count), **self._fetch("sorted", to_sort)}, {}
        for key, old in waiting.items():
            kept = old.cells[~np.isin(old.cells["slice"], old.all.names[chosen[key]])]
            refined[key] = new = Slices(np.concatenate([kept, found[key]]), old.rows, old.classes)
            if new.all.size != old.all.size or len(new.all.lows) == len(old.all.lows):
                raise DbmineError("the rows changed between two passes; save them with .to_table(name) first")
        return refined

    def _fetch(self, kind: str, requests: Mapping[Key, _Request], **options: object) -> dict[Key, Numbers]:
        found: dict[Key, Numbers] = defaultdict(lambda: np.zeros(0, CELL))
        if not requests:
            return found
        keys = list(requests)
        records = [
            {"request": place, "group_id": key[0], "name": key[1], **vars(requests[key])}
            for place, key in enumerate(keys)
        ]
        table = pa.Table.from_pylist(records, _REQUESTS)
        context = self._context | {"names": list(dict.fromkeys(name for _, name in keys)), "share": None} | options
        rows = self._tallies.fetch(f"tallies/{kind}_slices.sql", context, slice_requests=table)
        rows = rows.sort_by([(name, "ascending") for name in ("request", "piece", "low")])
        bounds = rows["request"].to_numpy().searchsorted(range(len(keys) + 1))
        for key, (start, stop) in zip(keys, itertools.pairwise(bounds), strict=True):
            found[key] = _cells(rows.slice(start, stop - start), self._classes[key[0]])
        return found


def _cells(rows: pa.Table, classes: list[str]) -> Numbers:
    """From rows in the order of their piece and least value."""
    cells = np.zeros(len(rows), CELL)
    for name in {"low", "high", "count", "mean"}.intersection(rows.column_names):
        cells[name] = rows[name].to_numpy() + 0  # which turns -0 into 0
    if "label" in rows.column_names:
        cells["label"] = pc.index_in(rows["label"], pa.array(classes, pa.string())).fill_null(len(classes)).to_numpy()
    pieces = rows["piece"].to_numpy()
    cells["slice"] = cells["low"][pieces.searchsorted(pieces)]
    return cells


def _cuts(sample: Numbers | None) -> list[float]:
    """Where the sample's slices begin. A value that it repeats gets a slice to itself."""
    if sample is None:
        return list(_FINITE)
    repeated = sample["low"][(sample["low"] == sample["high"]) & (sample["count"] > 1)]
    return sorted({*_FINITE, *sample["low"].tolist(), *_after(repeated).tolist()})


def _in_question(slices: Slices, reach: int) -> Numbers:
    """The places of the slices to split. Coarse ones take along so many neighbours, where their question may move."""
    layer, asked = slices.all, slices.questions
    is_asked = np.full(len(layer.lows), asked.wants_all)
    is_asked[layer.places(np.array(list(asked.ranks), int))] = True
    is_asked[layer.highs.searchsorted(list(asked.cuts))] = True
    for place in asked.coarse:
        is_asked[max(place - reach, 0) : place + reach + 1] = True
    return np.flatnonzero(is_asked & (layer.lows < layer.highs))


def _spans(slices: Slices, chosen: Numbers) -> list[float]:
    is_apart = np.diff(chosen) > 1
    starts, ends = (
        slices.all.lows[chosen[np.append(True, is_apart)]],
        slices.all.highs[chosen[np.append(is_apart, True)]],
    )
    return list(np.column_stack([starts, _after(ends)]).ravel())


def _by_width(slices: Slices, chosen: Numbers, pieces: int) -> _Request:
    lows, highs = slices.all.lows[chosen, None], slices.all.highs[chosen, None]
    shares = np.linspace(0, 1, max(pieces // len(chosen), 4), endpoint=False)[1:]
    inner = (lows * (1 - shares) + highs * shares).clip(_after(lows), highs)
    return _Request(_spans(slices, chosen), sorted({*lows.ravel(), *inner.ravel(), *slices.questions.cuts}))


def _by_rank(slices: Slices, chosen: Numbers, pieces: int) -> _Request:
    layer, asked = slices.all, slices.questions
    # The warehouse counts ranks among the rows of the chosen slices alone.
    starts = np.append(0, np.cumsum(np.diff(layer.bounds)[chosen]))
    ranks = np.array(list(asked.ranks), int)
    places = layer.places(ranks)
    ranks += starts[chosen.searchsorted(places)] - layer.bounds[places]
    stride = max(int(starts[-1]) // max(pieces, 4 * len(chosen)), 1) if asked.coarse else _NEVER
    halves = (starts[:-1] + np.diff(starts) // 2)[np.diff(starts) <= stride] if asked.coarse else ranks
    marks = np.unique(np.concatenate([ranks, ranks + 1, halves]))
    cuts = sorted({*layer.lows[chosen], *asked.cuts})
    return _Request(_spans(slices, chosen), cuts, marks.tolist(), stride, (MOST_LISTED + 1) * asked.wants_all)


def _after(values: Numbers) -> Numbers:
    with np.errstate(over="ignore"):
        return np.asarray(np.nextafter(values, np.inf))
