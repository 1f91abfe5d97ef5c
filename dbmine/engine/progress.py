"""A one-line progress bar for long work, in a terminal or a notebook."""

import shutil
import sys
import time

_BAR_WIDTH = 24


class ProgressBar:
    def __init__(self, title: str, wanted: bool, delay: float) -> None:
        self._title = title
        self._wanted = wanted and ("ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty()))
        self._started = time.monotonic()
        self._delay = delay
        self._drawn = 0

    def draw(self, stage: str, done: float | None) -> None:
        elapsed = time.monotonic() - self._started
        if not self._wanted or elapsed < self._delay:
            return
        bar = ""
        if done is not None:
            done = min(done, 1.0)
            bar = f" [{'#' * round(done * _BAR_WIDTH):.<{_BAR_WIDTH}}] {done:.0%}"
        self._write(f"{self._title}{bar} {stage}, {elapsed:.0f} s"[: shutil.get_terminal_size().columns - 1])

    def clear(self) -> None:
        if self._drawn:
            self._write("")

    def _write(self, line: str) -> None:
        sys.stderr.write(f"\r{line:<{self._drawn}}\r")
        sys.stderr.flush()
        self._drawn = len(line)
