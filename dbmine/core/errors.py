"""The error that users see, and helpers for wording it."""

import contextlib
import difflib
import re
from collections.abc import Iterable, Iterator

_LISTED_NAMES = 12
_FETCH = "bring the rows here with .fetch(), or some of them with dbmine.sample(table, size).fetch()"
_OPTIONS = r"/[^/?@]*\?\w+="
# A password that is not percent-encoded may hold any sign, and an option such as user=me@work may hold an @.
_PASSWORD = re.compile(
    rf"(postgres[\w+]*://[^:/@\s]*:)(?!\d+{_OPTIONS})((?:(?!{_OPTIONS}).)*|.*)(?=@)"
    r"|([?&\s](?:ssl)?password=)((?:(?!&\w+=).)*)",
    re.I | re.S,
)


class DbmineError(Exception):
    """A call that dbmine refuses. The message names the cause and what would do."""


def signed(function: str, message: object) -> str:
    """The message as users read it. Functions raise without their name; the engine adds it."""
    return str(message) if str(message).startswith("dbmine.") else f"dbmine.{function}: {message}"


def without_passwords(text: str) -> str:
    return _PASSWORD.sub(lambda found: f"{found[1] or found[3]}***", text)


def passwords_in(uri: str) -> list[str]:
    return [password for found in _PASSWORD.finditer(uri) if (password := found[2] or found[4])]


def needs_rows(what: str, remedy: str = _FETCH) -> DbmineError:
    return DbmineError(f"{what} cannot run inside a warehouse; {remedy}")


@contextlib.contextmanager
def extra_needed(function: str, extra: str) -> Iterator[None]:
    """Around the import of what only an extra installs."""
    try:
        yield
    except ModuleNotFoundError as missing:
        message = f"{missing.name} is not installed; install dbmine with its extra [{extra}]"
        raise DbmineError(signed(function, message)) from None


def suggestion(wrong: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the nearest known one, or else a list."""
    by_lower = {name.lower(): name for name in known}
    if nearest := difflib.get_close_matches(wrong.lower(), by_lower, n=1):
        return f'did you mean "{by_lower[nearest[0]]}"?'
    return f"there are {listing(by_lower.values())}"


def listing(names: Iterable[str]) -> str:
    quoted = [f'"{name}"' for name in names]
    more = len(quoted) - _LISTED_NAMES
    return ", ".join(quoted[:_LISTED_NAMES]) + (f" and {more} more" if more > 0 else "")


def byte_size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:,.1f} MB"
