"""One execution of a plan: it is fed, works, and hands back its rows."""

import logging
import math
import threading
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.core.errors import DbmineError, signed
from dbmine.core.plans import Run
from dbmine.engine import sigint
from dbmine.engine.attempt import Attempt, ReserveCalledError
from dbmine.engine.budget import Budget
from dbmine.engine.feeds import Feed
from dbmine.engine.progress import ProgressBar
from dbmine.engine.results import Result

INTERRUPTED = "interrupted"
_STEP_SECONDS = 0.1
_log = logging.getLogger("dbmine")


@dataclass(frozen=True)
class BoundCall:
    function: str
    plan: Run
    in_foreground: bool  # whether Ctrl-C is meant for it


@dataclass(frozen=True)
class Outcome:
    rows: int | None = None
    failure: str | None = None
    failed_group: int | None = None
    calls_reserve: bool = False


class LiveRun:
    def __init__(self, call: BoundCall, settings: dict[str, Any]) -> None:
        self.touched = time.monotonic()
        self._call = call
        self._budget = Budget.from_settings(settings)
        self._feeds = {name: Feed(self._budget) for name in (*call.plan.feeds, *call.plan.reserve)}
        self._channels = list(self._feeds.values())
        self._bar = ProgressBar(f"dbmine.{call.function}", settings["print_progress"], settings["progress_ms"] / 1e3)
        self._lock = threading.Lock()
        self._feed_failure: Exception | None = None
        self._attempt: Attempt | None = None
        self._watched: Attempt | None = None
        self._patience = math.inf if call.plan.remote else 0.5  # a warehouse's call ends its own statements
        self._result: Result | None = None
        self._emitted = 0
        if call.in_foreground:
            sigint.arrived()  # forget presses from before this statement

    def feed(self, place: int, chunk: pa.StructArray) -> None:
        self.touched = time.monotonic()
        if self._feed_failure is None:
            try:
                self._channels[place].add(chunk)
            except (DbmineError, OSError) as failure:
                self._feed_failure = failure

    def step(self) -> Outcome | None:
        """Wait a moment for the algorithm. DuckDB looks for an interrupt between two steps."""
        self.touched = time.monotonic()
        try:
            attempt = self._current_attempt()
            finished = attempt.finished.wait(_STEP_SECONDS)
            if self._call.in_foreground and sigint.arrived():
                raise KeyboardInterrupt
            if not finished or attempt.stop[0]:
                self._watch(attempt)
                self._bar.draw(*attempt.progress())
                return None
        except (KeyboardInterrupt, DbmineError, OSError) as failure:
            return Outcome(failure=self._worded(failure))
        if isinstance(attempt.failure, ReserveCalledError):
            self._attempt = None
            return Outcome(calls_reserve=True)
        self._result = attempt.result
        self._release_inputs()
        if self._result is None:
            return Outcome(failure=self._worded(attempt.failure), failed_group=attempt.group)
        return Outcome(rows=self._result.count)

    def emit(self, rows: NDArray[np.int64]) -> tuple[pa.Array, bool]:
        """The rows asked for, and whether the run has nothing more to give."""
        assert self._result
        self.touched = time.monotonic()
        with self._lock:
            chunk = self._result.take(rows)
            self._emitted += len(rows)
            return chunk, self._emitted >= self._result.count and not self._result.apply

    def apply(self, rows: pa.StructArray) -> pa.StructArray:
        assert self._result
        assert self._result.apply
        self.touched = time.monotonic()
        return self._result.apply(rows)

    def close(self) -> None:
        self._release_inputs()
        if self._result:
            self._result.close()

    def _release_inputs(self) -> None:
        if attempt := self._attempt:
            attempt.cancel()
        self._attempt = self._watched = None
        self._bar.clear()
        for feed in self._feeds.values():
            feed.close()

    def _current_attempt(self) -> Attempt:
        if self._feed_failure:
            raise self._feed_failure
        attempt = self._attempt
        if attempt and attempt.stop[0] and attempt.finished.is_set():
            # The statement was not gone but held up, as when the process is suspended.
            attempt = None
            self._patience *= 4
        if attempt is None:
            for feed in self._feeds.values():
                feed.seal()
            attempt = self._attempt = Attempt(self._call.plan, self._feeds, self._budget)
        return attempt

    def _watch(self, attempt: Attempt) -> None:
        """Nothing tells Python of an interrupt but that the steps cease, so stop the work when they do."""

        def watch() -> None:
            while not attempt.finished.wait(_STEP_SECONDS):
                if attempt.stop[0] or time.monotonic() - self.touched > self._patience:
                    attempt.cancel()  # again and again, as a database may be between two statements
                    self._bar.clear()

        if self._watched is not attempt:
            self._watched = attempt
            threading.Thread(target=watch, name="dbmine-watch", daemon=True).start()

    def _worded(self, failure: BaseException | None) -> str:
        match failure:
            case DbmineError():
                message = str(failure)
            case KeyboardInterrupt():
                message = INTERRUPTED
            case OSError():
                message = f"cannot use temp_directory '{self._budget.temp_directory}': {failure.strerror}"
            case _:
                _log.debug("dbmine.%s failed", self._call.function, exc_info=failure)
                message = f"{type(failure).__name__}: {failure}"
        return signed(self._call.function, message)
