"""Looks into local text files, through Python and a private DuckDB.

Neither knows the caller's access rules. So the caller's binder must first show that it can read
the file's first line, and it is always the caller's statement that reads the rows.
"""

import codecs
import contextlib
import glob
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import duckdb
import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.reading import Reading, set_option
from dbmine.core.templates import render
from dbmine.engine.row_types import row_type_sql

# By Python's names for them.
DUCKDB_ENCODINGS = {
    "utf-8": "utf-8",
    "utf-8-sig": "utf-8",
    "utf-16": "utf-16",
    "utf-16-le": "utf-16",
    "iso8859-1": "latin-1",
}
_NOT_IN_SQL = "which DuckDB cannot decode; read it from Python or with a function's own command, or save it as UTF-8"


def lines_sql(path: str, encoding: str = "utf-8", first_as_name: bool = False) -> str:
    return render("engine/csv/lines.sql", path=path, encoding=encoding, first_as_name=first_as_name)


def access_probe(path: str) -> str:
    return row_type_sql(lines_sql(path, first_as_name=True))


def matches(path: str) -> list[str]:
    expanded = str(Path(path).expanduser())
    return sorted(glob.glob(expanded, recursive=True)) or [expanded]  # noqa: PTH207


def codec(encoding: str) -> str:
    try:
        return codecs.lookup(io.TextIOWrapper(io.BytesIO(), encoding).encoding).name
    except (LookupError, ValueError):
        raise DbmineError(f"encoding must be the name of one, such as 'windows-1252', not '{encoding}'") from None


@contextlib.contextmanager
def decoded(path: str, encoding: str, label: str) -> Iterator[io.TextIOWrapper]:
    """The file's text, uncompressed, with its own line ends."""
    try:
        with io.TextIOWrapper(pa.input_stream(path), encoding.replace("utf-8", "utf-8-sig"), newline="") as text:
            yield text
    except UnicodeDecodeError as failure:
        nearby = failure.object[max(failure.start - 20, 0) : failure.end + 10]
        raise wrong_encoding(label, encoding, f" near {repr(nearby)[1:]}") from None
    except UnicodeError:
        raise wrong_encoding(label, encoding) from None
    except OSError as failure:
        raise DbmineError(f"cannot read {label}: {failure}") from None


def wrong_encoding(label: str, encoding: str, place: str = "") -> DbmineError:
    remedy = set_option("encoding", "the one it has, such as 'windows-1252' or 'utf-16'")
    return DbmineError(f"{label} is not {encoding.upper()}{place}; {remedy}")


@dataclass(frozen=True)
class TextSource:
    """A path or glob, and how to read it."""

    path: str
    label: str
    reading: Reading = field(default_factory=Reading)
    originals: tuple[str, ...] = ()  # if its files are copies, what each was made from
    is_sheet: bool = False
    has_typed_points: bool = False  # whether a sheet has text such as 2.500, which may be thousands


@dataclass(frozen=True)
class LocalFiles:
    """Equal only while the files are unchanged, so that what is learnt about them can be cached."""

    source: TextSource
    names: tuple[str, ...]
    versions: tuple[tuple[int, int, int], ...]
    access: str | None  # what the caller's binder made of `access_probe`
    threads: int

    @classmethod
    def find(cls, source: TextSource, access: str | None, threads: int) -> "LocalFiles | None":
        """None for files that only the caller's database can reach, with its secrets and file systems."""
        if "://" in source.path:
            return None
        names = local_names(source.path)
        stats = (Path(name).stat() for name in names)
        return cls(source, tuple(names), tuple((s.st_ino, s.st_size, s.st_mtime_ns) for s in stats), access, threads)

    def label(self, name: str) -> str:
        return self.source.originals[self.names.index(name)] if self.source.originals else name

    def encoding(self, name: str) -> str:
        """By DuckDB's name: the one that was given, or else the one that a BOM declares."""
        with decoded(name, "latin-1", self.label(name)) as text:
            start = text.buffer.read(2)
        given = self.source.reading.encoding or ("utf-16" if start == codecs.BOM_UTF16_LE else "utf-8")
        encoding = DUCKDB_ENCODINGS.get(codec(given))
        if encoding is None or (encoding == "utf-16" and start == codecs.BOM_UTF16_BE):
            raise DbmineError(f"{self.label(name)} is {'big-endian ' * bool(encoding)}{given}, {_NOT_IN_SQL}")
        return encoding

    def text(self, name: str) -> contextlib.AbstractContextManager[io.TextIOWrapper]:
        return decoded(name, self.encoding(name), self.label(name))

    @contextlib.contextmanager
    def opened(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with duckdb.connect(config={"threads": self.threads, "temp_directory": ""}) as con:
            con.execute("SET enable_progress_bar = false")
            try:
                if con.execute(f"SELECT {access_probe(self.source.path)}").fetchall() != [(self.access,)]:
                    raise DbmineError(f"{self.source.label} changed while it was being read; call again")
                yield con
            except duckdb.Error as failure:
                raise self._explained(str(failure)) from failure

    def _explained(self, failure: str) -> DbmineError:
        if re.search(r"Invalid unicode|File is not \S+ encoded", failure):
            return wrong_encoding(self.source.label, self.source.reading.encoding or "utf-8")
        return DbmineError(f"cannot read {self.source.label}: {failure.splitlines()[0]}")


def local_names(path: str) -> list[str]:
    names = matches(path)
    if not all(Path(name).is_file() for name in names):
        raise DbmineError(f"{path} is no regular file as seen from {Path.cwd()}; give the full path of one")
    return names
