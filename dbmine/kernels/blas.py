"""Keeps numpy's BLAS from starting threads of its own, so that a job's threads are all there are."""

import contextlib
import ctypes
import functools
import importlib
import threading
from collections.abc import Callable, Iterator

# As numpy's wheels and as system libraries spell OpenBLAS's calls.
_SPELLINGS = ("scipy_openblas_{}_num_threads64_", "scipy_openblas_{}_num_threads", "openblas_{}_num_threads")
_lock = threading.Lock()
_found: list[int] = []  # the thread count that each open context found; the first is the process's own


@contextlib.contextmanager
def single_threaded() -> Iterator[None]:
    """The setting is the process's, and the last to leave restores it. Only OpenBLAS is reached, and not on Windows."""
    get_threads, set_threads = _controls()
    with _lock:
        _found.append(get_threads())
        set_threads(1)
    try:
        yield
    finally:
        with _lock:
            set_threads(_found.pop())


@functools.cache
def _controls() -> tuple[Callable[[], int], Callable[[int], object]]:
    with contextlib.suppress(ImportError, OSError):
        # A lookup in one of numpy's extensions also searches the libraries that it links to.
        library = ctypes.CDLL(importlib.import_module("numpy.linalg._umath_linalg").__file__)
        for spelling in _SPELLINGS:
            if hasattr(library, spelling.format("set")):
                return library[spelling.format("get")], library[spelling.format("set")]
    return lambda: 1, lambda _: None
