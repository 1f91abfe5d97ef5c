"""Lets any thread see Ctrl-C.

Python runs signal handlers on the main thread alone, and that thread may be asleep inside DuckDB
while another runs the steps. The wake-up socket is written to regardless.
"""

import atexit
import contextlib
import functools
import signal
import socket
import threading


@functools.cache
def _sockets() -> tuple[socket.socket, socket.socket]:
    pair = socket.socketpair()
    for end in pair:
        end.setblocking(False)
    atexit.register(_close, pair)
    return pair


def _close(pair: tuple[socket.socket, socket.socket]) -> None:
    with contextlib.suppress(ValueError):  # raised off the main thread
        signal.set_wakeup_fd(-1)
    for end in pair:
        end.close()


def listen() -> bool:
    """Start listening; return whether Ctrl-C is meant for a statement issued from this thread."""
    if threading.current_thread() is not threading.main_thread():
        return False
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        return False
    ours = _sockets()[1].fileno()
    theirs = signal.set_wakeup_fd(ours, warn_on_full_buffer=False)
    if theirs not in (-1, ours):  # an event loop was there first
        signal.set_wakeup_fd(theirs)
    return True


def arrived() -> bool:
    """Whether Ctrl-C was pressed since the last time of asking."""
    with contextlib.suppress(BlockingIOError):
        return signal.SIGINT in _sockets()[0].recv(1 << 20)
    return False
