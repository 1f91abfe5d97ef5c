"""Runs a plan's algorithm over all groups, on a thread of its own, as that algorithm's `Job`."""

import contextlib
import threading
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import IO, Any, NoReturn

import numpy as np

from dbmine.core.errors import DbmineError, byte_size, needs_rows
from dbmine.core.jobs import R, Rows, T, Tallies
from dbmine.core.plans import Run
from dbmine.engine.budget import Budget
from dbmine.engine.feeds import Feed
from dbmine.engine.results import Result
from dbmine.engine.scratch import ScratchDatabase, scratch_database


class StoppedError(Exception):
    """Unwinds an algorithm whose statement is gone."""


class ReserveCalledError(Exception):
    """Unwinds an algorithm that needs the reserve feeds."""


_EXPECTED = (DbmineError, ReserveCalledError)


class Attempt:
    def __init__(self, plan: Run, feeds: Mapping[str, Feed], budget: Budget) -> None:
        self.threads = budget.threads
        self.is_remote = plan.remote is not None
        self.stop = np.zeros(1, np.int64)
        self.rows_returned = 0
        self.group: int | None = None
        self.result: Result | None = None
        self.failure: BaseException | None = None
        self.finished = threading.Event()
        self._plan, self._feeds = plan, feeds
        self._budget = Budget(budget.threads, budget.total, budget.temp_directory, budget.held)
        self._group_count = 1
        self._stage: tuple[str, Callable[[], float] | None] = ("starting", None)
        self._pool = ThreadPoolExecutor(self.threads, "dbmine-kernel")
        self._database: ScratchDatabase | None = None
        self._together: dict[str, Mapping[int, Any]] = {}
        threading.Thread(target=self._work, name="dbmine-run").start()

    def cancel(self) -> None:
        self.stop[0] = 1
        if database := self._database:
            database.interrupt()

    def progress(self) -> tuple[str, float | None]:
        stage, done = self._stage
        if self._group_count > 1 and (group := self.group) is not None:
            return f"group {group + 1:,} of {self._group_count:,}", group / self._group_count
        return stage, done() if done else None

    @property
    def free_memory(self) -> int:
        return self._budget.free

    def rows(self, feed: str) -> Rows:
        if self._plan.remote and feed not in self._feeds:
            return self._plan.remote.rows(feed, self.group)
        return self._feeds[feed].rows(self.group)

    def call_reserve(self) -> NoReturn:
        raise needs_rows("this call") if self.is_remote else ReserveCalledError

    def each_group(self, count: int) -> Iterator[int]:
        return self._entering(range(count))

    def hold(self, owner: object, nbytes: int) -> None:
        self._budget.hold(nbytes)
        weakref.finalize(owner, self._budget.hold, -nbytes)

    def require(self, nbytes: float, purpose: str, remedy: str) -> None:
        if nbytes > self.free_memory:
            raise DbmineError(
                f"{purpose} would take about {byte_size(nbytes)}, and {byte_size(self.free_memory)} of "
                f"dbmine's half of memory_limit is free; {remedy}, or raise memory_limit"
            )

    def report(self, stage: str, done: Callable[[], float] | None = None) -> None:
        self._check()
        self._stage = (stage, done)

    def map(self, work: Callable[[T], R], tasks: Sequence[T]) -> list[R]:
        def checked(task: T) -> R:
            self._check()
            return work(task)

        if self.threads == 1 or len(tasks) == 1:
            results = [checked(task) for task in tasks]
        else:
            futures = [self._pool.submit(checked, task) for task in tasks]
            try:
                results = [future.result() for future in futures]
            finally:  # after a failure no task may go on using what the caller is about to free
                wait([future for future in futures if not future.cancel()])
        self._check()  # a kernel that was stopped has returned only a part
        return results

    def scratch_file(self) -> IO[bytes]:
        return self._budget.scratch_file()

    def tallies(self) -> contextlib.AbstractContextManager[Tallies]:
        return self._plan.remote.tallies(self.group) if self._plan.remote else self._scratch_database()

    def tallied_together(self, key: str, work: Callable[[Tallies], Mapping[int, T]]) -> T | None:
        assert self._plan.remote
        if key not in self._together:
            group, self.group = self.group, None  # a failure is not this group's
            with self.tallies() as tallies:
                self._together[key] = work(tallies)
            self.group = group
        return self._together[key].get(self.group or 0)

    @contextlib.contextmanager
    def _scratch_database(self) -> Iterator[ScratchDatabase]:
        fed = sum(self.rows(feed).nbytes for feed in self._feeds)
        # Small inputs must not need a writable temp directory.
        with scratch_database(self._budget, spills=fed * 200 > self.free_memory) as database:
            self._database = database
            try:
                yield database
            finally:
                self._database = None

    def _check(self) -> None:
        if self.stop[0]:
            raise StoppedError

    def _entering(self, groups: Sequence[int]) -> Iterator[int]:
        self._group_count = len(groups)
        for group in groups:
            self._check()
            self.group = group
            yield group
        self.group = None

    def _work(self) -> None:
        try:
            result = Result(self._plan.shape, self.threads)
            fed_groups = sorted(set().union(*(feed.group_ids for feed in self._feeds.values())))
            for group in self._entering(fed_groups) if self._plan.groups and self._plan.per_group else [0]:
                self._budget.hold(result.add(group, self._plan.algorithm(self)))
                self.rows_returned = result.count
            self.result = result
        except BaseException as failure:
            self.failure = failure.with_traceback(None) if isinstance(failure, _EXPECTED) else failure
        finally:
            self._stage = ("finishing", None)
            self._pool.shutdown()
            self.finished.set()
