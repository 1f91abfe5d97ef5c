"""Which rows each fit learns from, and which it is measured on."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Labels, Range
from dbmine.core.tables import Column, Table
from dbmine.core.templates import macro
from dbmine.families.evaluation.validation.dealing import dealt
from dbmine.learning.dataset import KEPT_SHARE, Dataset, row_bytes
from dbmine.learning.problem import Problem
from dbmine.transforms.drawing import Counts, Lots, refuse_shortage, share_of

Folds = Annotated[int | None, Range(2), "For `kfold`: how many. By default, 10."]
TestFraction = Annotated[
    float | None, Range(0, 1, above=True), "For `holdout`: the share of rows that is held out. By default, 0.3."
]
KeepTogether = Annotated[
    list[str] | None,
    Labels,
    "Rows that are equal in these columns are held out together. They are no features unless `columns` names them.",
]

_BOOTSTRAP_SAMPLES = 50
_MOST_LEFT_OUT = 10_000
_WORTH_A_BLOCK = 5000  # rows


@dataclass(frozen=True)
class Fold:
    repeat: int
    number: int
    count: int  # how many folds its repeat has
    train: Dataset
    test: Dataset


@dataclass(frozen=True)
class Design:
    method: str
    folds: int
    test_fraction: float
    repeats: int
    units: tuple[Column, ...]
    seed: int

    @classmethod
    def of(
        cls,
        method: str,
        folds: int | None,
        test_fraction: float | None,
        repeats: int | None,
        units: tuple[Column, ...],
        seed: int,
    ) -> "Design":
        for name, given, owner in (("folds", folds, "kfold"), ("test_fraction", test_fraction, "holdout")):
            if given is not None and method != owner:
                raise DbmineError(f"{name} goes with method := '{owner}'")
        if method == "leave_one_out" and repeats not in (None, 1):
            raise DbmineError("method := 'leave_one_out' gives the same result each time, so drop repeats")
        repeats = repeats or (_BOOTSTRAP_SAMPLES if method == "bootstrap" else 1)
        return cls(method, folds or 10, test_fraction or 0.3, repeats, units, seed)

    def keys(self, source: Table, problem: Problem) -> dict[str, str]:
        """What the lots are drawn from. These are the hashes that `split` takes, so its folds are the same."""
        hashed = macro("transforms/hashes.sql", "hashed")
        keys = {"content": hashed(self.hashed_columns(source, problem))}
        return keys | {"stratum": hashed([problem.features.target])} if problem.features.has_classes else keys

    def hashed_columns(self, source: Table, problem: Problem) -> tuple[Column, ...]:
        return self.units or tuple(column for column in source.columns if column not in problem.groups)

    def deal(self, data: Dataset) -> Iterator[Fold]:
        for repeat in range(self.repeats):
            labels = dealt(data, self._divide, self.seed + repeat, bool(self.units))
            data.job.hold(labels, labels.nbytes)
            if self.method in ("kfold", "leave_one_out"):
                yield from _in_turn(data, labels, repeat)
            elif self.method == "holdout":
                yield Fold(repeat, 0, 1, _with(data, labels, 0), _with(data, labels, 1))
            elif not labels.all():  # a sample of few rows may have them all
                yield Fold(repeat, 0, 1, data.subset(labels), _with(data, labels, 0))
            del labels

    def _divide(self, lots: Lots) -> Counts:
        noun = "values of keep_together" if self.units else "rows to learn from"
        if lots.count < 2:
            raise DbmineError(f"at least two {noun} are needed, and there is one")
        if self.method == "bootstrap":
            return lots.with_replacement(lots.count)
        if self.method == "holdout":
            if not 0 < (held := share_of(lots.count, self.test_fraction)) < lots.count:
                raise DbmineError(
                    f"test_fraction is {self.test_fraction:g}, which holds out {'all' if held else 'none'} "
                    f"of the {lots.count:,} {noun}; {'lower' if held else 'raise'} it"
                )
            return lots.parts([held])
        if self.method == "kfold":
            refuse_shortage(lots, "folds", self.folds, noun, "lower it, or use method := 'leave_one_out'")
            return lots.folds(self.folds)
        if lots.count > _MOST_LEFT_OUT:
            raise DbmineError(
                f"leave_one_out would fit {lots.count:,} models, and takes on at most {_MOST_LEFT_OUT:,}; "
                "use method := 'kfold', which is as good on so many rows"
            )
        return lots.folds(lots.count)


def _in_turn(data: Dataset, labels: NDArray[Any], repeat: int) -> Iterator[Fold]:
    count = int(labels.max()) + 1
    nbytes = data.count * row_bytes(data.problem) + count * data.census.nbytes
    if data.count >= count * _WORTH_A_BLOCK and nbytes <= data.job.free_memory * KEPT_SHARE:
        # The fits share one copy of the rows.
        parts = [_with(data, labels, number) for number in range(count)]
        for number, part in enumerate(parts):
            yield Fold(repeat, number, count, Dataset.united(parts[:number] + parts[number + 1 :]), part)
    else:
        for number in range(count):
            is_trained_on = functools.partial(np.not_equal, number)
            yield Fold(repeat, number, count, data.subset(labels, is_trained_on), _with(data, labels, number))


def _with(data: Dataset, labels: NDArray[Any], label: int) -> Dataset:
    return data.subset(labels, lambda own: own == label)
