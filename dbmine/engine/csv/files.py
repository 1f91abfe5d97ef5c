"""Looks into local text files through a private DuckDB, and explains what is wrong with them.

That database knows nothing of the caller's access rules. So the caller's binder must first show that
it can read the file's first line, and it is always the caller's statement that reads the rows.
"""

import contextlib
import glob
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import duckdb

from dbmine.core.errors import DbmineError
from dbmine.core.templates import render
from dbmine.engine.csv.layout import ragged
from dbmine.engine.row_types import row_type_sql


def lines_sql(path: str, is_strict: bool = True, first_as_name: bool = False) -> str:
    return render("engine/csv/lines.sql", path=path, is_strict=is_strict, first_as_name=first_as_name)


def access_probe(path: str) -> str:
    return row_type_sql(lines_sql(path, is_strict=False, first_as_name=True))


def matches(path: str) -> list[str]:
    expanded = str(Path(path).expanduser())
    return sorted(glob.glob(expanded, recursive=True)) or [expanded]  # noqa: PTH207


@dataclass(frozen=True)
class LocalFiles:
    """Equal only while the files are unchanged, so that what is learnt about them can be cached."""

    path: str
    names: tuple[str, ...]
    versions: tuple[tuple[int, int, int], ...]
    access: str | None  # what the caller's binder made of `access_probe`
    threads: int

    @classmethod
    def find(cls, path: str, access: str | None, threads: int) -> "LocalFiles | None":
        """None for files that only the caller's database can reach, with its secrets and file systems."""
        if "://" in path:
            return None
        names = matches(path)
        if not all(Path(name).is_file() for name in names):
            raise DbmineError(f"{path} is no regular file as seen from {Path.cwd()}; give the full path of one")
        stats = (Path(name).stat() for name in names)
        return cls(path, tuple(names), tuple((s.st_ino, s.st_size, s.st_mtime_ns) for s in stats), access, threads)

    @contextlib.contextmanager
    def opened(self) -> Iterator[duckdb.DuckDBPyConnection]:
        with duckdb.connect(config={"threads": self.threads, "temp_directory": ""}) as con:
            con.execute("SET enable_progress_bar = false")
            try:
                if con.execute(f"SELECT {access_probe(self.path)}").fetchall() != [(self.access,)]:
                    raise DbmineError(f"{self.path} changed while it was being read; call again")
                yield con
            except duckdb.Error as failure:
                raise _explained(self.path, str(failure)) from failure


def _explained(path: str, failure: str) -> DbmineError:
    line = re.search(r"Error on Line: (\d+)", failure)
    place = f"line {line[1]}" if line else "a line"
    if "Invalid unicode" in failure:
        return DbmineError(f"{path} is not UTF-8 ({place}); save it as UTF-8")
    if re.search(r"^Original Line: *$", failure, re.M):
        return DbmineError(f"{path} has nothing but spaces in {place}; delete that line")
    if "state machine" in failure:
        return DbmineError(f"{path} mixes kinds of line ends, or has a stray quotation mark; save it again")
    if widths := re.search(r"Expected Number of Columns: (\d+) Found: (\d+)", failure):
        if re.search(r"^Original Line: .*\x01", failure, re.M):
            return DbmineError(f"{path} has a control character in {place}; delete it")
        than = "more" if int(widths[2]) > int(widths[1]) else "fewer"
        return ragged(path, f"{place} has {than} fields than the header's {widths[1]}")
    if "unterminated quote" in failure:
        return DbmineError(f"{path} has a quotation mark in {place} that is never closed")
    return DbmineError(f"cannot read {path}: {failure.splitlines()[0]}")
