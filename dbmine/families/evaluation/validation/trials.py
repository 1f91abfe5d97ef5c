"""Fits each candidate in each fold, and measures it."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, cast

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.families.evaluation.validation.candidates import Candidate
from dbmine.families.evaluation.validation.design import Design, Fold
from dbmine.families.evaluation.validation.predictions import Judge, Measures, Pool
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
    pool: Pool | None  # where the predictions of all folds go, if they are measured as one
    trials: list[Trial] = field(default_factory=list)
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
        if not self._fits:
            warnings.append("every sample has all rows, so none was held out; use method := 'leave_one_out'")
        return warnings

    def attempt(self, fold: Fold) -> None:
        train, test = fold.train, fold.test
        pool = self.pool or Pool(test.job)
        earlier = pool.count
        with self._blaming(f"fold {fold.number}" + (f" of repeat {fold.repeat}" if fold.repeat else "")):
            fitted = self.candidate.fit(train)
            self.judge.predict(fitted.form, test, pool)
        self._fits += 1
        self._offered += train.count
        self._held += test.count
        self._unscored += test.count - (pool.count - earlier)
        self._doubted += bool(fitted.warnings)
        self._doubts = self._doubts or fitted.warnings
        if not self.pool:
            used = train.count - fitted.dropped
            self.trials.append(Trial(fold.repeat, fold.number, used, pool.count, self.judge.measures(pool)))

    def temper(self, data: Dataset) -> None:
        """Efron's .632 rule: a sample has too few different rows to do a learner justice, and own rows flatter it."""
        with self._blaming("the fit on all rows"):
            self.judge.predict(self.candidate.fit(data).form, data, pool := Pool(data.job))
        apparent = self.judge.measures(pool)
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
    job, data = data.job, replace(data, job=cast(Job, _Quiet(data.job)))
    is_pooled = design.method == "leave_one_out"
    records = [Record(one, judge, len(candidates) > 1, Pool(data.job) if is_pooled else None) for one in candidates]
    for fold in design.deal(data):
        done, total = fold.repeat * fold.count + fold.number, design.repeats * fold.count
        job.report(f"fold {done + 1:,} of {total:,}", (done / total).__float__)
        for record in records:
            record.attempt(fold)
        del fold  # so that its rows are freed before the next are made
    for record in records:
        if record.pool:
            record.trials = [Trial(0, None, None, record.pool.count, judge.measures(record.pool))]
        elif design.method == "bootstrap":
            record.temper(data)
    return records


class _Quiet:
    """A job on which a learner's stages do not take the place of the folds in the progress bar."""

    def __init__(self, job: Job) -> None:
        self._job = job

    def __getattr__(self, name: str) -> Any:
        return getattr(self._job, name)

    def report(self, _stage: str, _done: Callable[[], float] | None = None) -> None:
        self._job.map(bool, ())  # which raises if the statement is gone
