"""Arrays in a scratch file that threads share."""

import threading
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:
    from numpy.typing import NDArray


class ArrayFile:
    """Places count bytes, and every array is C-contiguous."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._lock = file, threading.Lock()

    def append(self, *arrays: "NDArray[Any]") -> int:
        """Returns where they start, one after another."""
        with self._lock:
            start = self._file.seek(0, 2)
            self._file.writelines(array.data for array in arrays if array.size)
        return start

    def write(self, start: int, array: "NDArray[Any]") -> None:
        with self._lock:
            self._file.seek(start)
            self._file.write(array.data)

    def read_into(self, start: int, *arrays: "NDArray[Any]") -> None:
        """What lies beyond the file's end stays as it is."""
        with self._lock:  # plain reads, as a memory map would count as resident
            self._file.seek(start)
            for array in arrays:
                self._file.readinto(array)  # type: ignore[attr-defined]
