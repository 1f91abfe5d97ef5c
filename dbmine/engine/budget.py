"""The caller's threads, memory and temp directory, as far as one run may use them."""

import atexit
import contextlib
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from dbmine.core.errors import DbmineError

_UNITS = ("bytes", "KiB", "MiB", "GiB", "TiB", "PiB")


@dataclass
class Budget:
    threads: int
    total: int
    temp_directory: str
    held: int = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @classmethod
    def from_settings(cls, settings: dict[str, str]) -> "Budget":
        amount, unit = settings["memory_limit"].split()
        limit = float(amount) * 1024 ** _UNITS.index(unit)
        return cls(int(settings["threads"]), int(limit / 2), settings["temp_directory"])

    @property
    def free(self) -> int:
        return max(self.total - self.held, 0)

    def hold(self, nbytes: int) -> None:
        with self._lock:
            self.held += nbytes

    def scratch_file(self) -> IO[bytes]:
        # It has no name, so not even a killed process leaves it behind.
        return tempfile.TemporaryFile(dir=self.spill_directory())

    def spill_directory(self) -> Path:
        if not self.temp_directory:
            raise DbmineError("the rows do not fit in memory_limit and temp_directory is not set; set either")
        directory = Path(self.temp_directory).expanduser().absolute()
        if not directory.exists():
            directory.mkdir(exist_ok=True)
            # Not sooner: DuckDB may start to use the directory, and would not make it again.
            atexit.register(_remove_if_empty, directory)
        return directory


def _remove_if_empty(directory: Path) -> None:
    with contextlib.suppress(OSError):
        directory.rmdir()
