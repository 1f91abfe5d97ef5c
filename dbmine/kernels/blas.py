"""Keeps numpy's BLAS from starting threads of its own, so that a job's threads are all there are."""

import contextlib
import functools
import threading
from collections.abc import Iterator
from typing import Any

_lock = threading.Lock()
_limits: list[Any] = []  # each remembers the setting that it found; the first, the process's own


@contextlib.contextmanager
def single_threaded() -> Iterator[None]:
    """The setting is the process's, so whichever call leaves last restores it."""
    with _lock:
        _limits.append(_controller().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _lock:
            _limits.pop().restore_original_limits()


@functools.cache
def _controller() -> Any:
    import threadpoolctl

    return threadpoolctl.ThreadpoolController()
