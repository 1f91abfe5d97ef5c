"""Fits each candidate in each fold, and measures it."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.families.evaluation.validation.candidates import Candidate
from dbmine.families.evaluation.validation.design import Design, Fold
from dbmine.families.evaluation.validation.predictions import Judge, Measures, Predictions
from dbmine.learning.dataset import Dataset

# The chance that a row is in a bootstrap sample, as Efron rounds it.
_IN_SAMPLE = 0.632


@dataclass(frozen=True)
class Trial:
    repeat: int
    fold: int | None  # None where the folds are pooled
    n_train: int | None
    n_test: int
    measures: Measures


@dataclass
class Record:
    """How one candidate fares."""

    candidate: Candidate
    judge: Judge
    is_named: bool  # whether messages must tell it from others
    trials: list[Trial] = field(default_factory=list)
    _pool: list[Predictions] = field(default_factory=list)
    _fits: int = 0
    _offered: int = 0  # rows, in all folds together
    _held: int = 0
    _unscored: int = 0
    _doubted: int = 0  # how many fits gave warnings
    _doubts: Sequence[str] = ()  # those of the first

    @property
    def test_to_train(self) -> float:
        return self._held / self._offered

    @property
    def warnings(self) -> list[str]:
        warnings = [f"{self._doubted:,} of {self._fits:,} fits warn; the first: {doubt}" for doubt in self._doubts]
        if self._unscored:
            warnings.append(f"{self._unscored:,} held-out rows got no prediction, and are not in the measures")
        return warnings

    def attempt(self, fold: Fold, train: Dataset, test: Dataset, is_pooled: bool) -> None:
        with self._blaming(f"fold {fold.number}" + (f" of repeat {fold.repeat}" if fold.repeat else "")):
            fitted = self.candidate.fit(train)
            found = self.judge.predictions(fitted.form, test)
        self._fits += 1
        self._offered += train.count
        self._held += test.count
        self._unscored += test.count - len(found.actual)
        self._doubted += bool(fitted.warnings)
        self._doubts = self._doubts or fitted.warnings
        if is_pooled:
            self._pool.append(found)
            train.job.hold(self, sum(array.nbytes for array in found))
        else:
            used, measures = train.count - fitted.dropped, self.judge.measures(found)
            self.trials.append(Trial(fold.repeat, fold.number, used, len(found.actual), measures))

    def pool(self, data: Dataset) -> None:
        self.judge.require(data)
        found = Predictions.pooled(self._pool)
        self.trials = [Trial(0, None, None, len(found.actual), self.judge.measures(found))]

    def temper(self, data: Dataset) -> None:
        """Efron's .632 rule: a sample has too few different rows to do a learner justice, and own rows flatter it."""
        with self._blaming("the fit on all rows"):
            apparent = self.judge.measures(self.judge.predictions(self.candidate.fit(data).form, data))
        for trial in self.trials:
            for name, held in trial.measures.items():
                own = apparent[name]
                trial.measures[name] = None if held is None or own is None else own + _IN_SAMPLE * (held - own)

    @contextlib.contextmanager
    def _blaming(self, place: str) -> Iterator[None]:
        try:
            yield
        except DbmineError as refusal:
            model = f', model "{self.candidate.name}"' if self.is_named else ""
            raise DbmineError(f"{refusal} (in {place}{model})") from None


def validate(data: Dataset, design: Design, candidates: Sequence[Candidate], judge: Judge) -> list[Record]:
    records = [Record(candidate, judge, len(candidates) > 1) for candidate in candidates]
    job, data = data.job, replace(data, job=cast(Job, _Quiet(data.job)))
    for fold in design.deal(data):
        done, total = fold.repeat * fold.count + fold.number, design.repeats * fold.count
        job.report(f"fold {done + 1:,} of {total:,}", (done / total).__float__)
        _attempt(data, fold, records, design.method == "leave_one_out")
    for record in records:
        if design.method == "leave_one_out":
            record.pool(data)
        elif design.method == "bootstrap":
            record.temper(data)
    return records


def _attempt(data: Dataset, fold: Fold, records: Sequence[Record], is_pooled: bool) -> None:
    """A fold's rows are freed when this returns."""
    if (is_held := fold.copies == 0).any():  # a bootstrap sample of few rows may have them all
        train, test = data.subset(fold.copies), data.subset(is_held)
        for record in records:
            record.attempt(fold, train, test, is_pooled)


class _Quiet:
    """A job on which a learner's stages do not take the place of the folds in the progress bar."""

    def __init__(self, job: Job) -> None:
        self._job = job

    def __getattr__(self, name: str) -> Any:
        return getattr(self._job, name)

    def report(self, _stage: str, _done: Callable[[], float] | None = None) -> None:
        self._job.map(bool, ())  # which raises if the statement is gone
