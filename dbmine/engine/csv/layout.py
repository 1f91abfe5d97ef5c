"""Finds the delimiter and the header of a CSV file.

DuckDB's own detection drops rows without a word: it skips the lines of a ragged file, and takes
`#` for a comment. Here a line is skipped only if it stands above the header and is plainly no data.
"""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from dbmine.core.errors import DbmineError
from dbmine.core.tables import folded
from dbmine.engine.csv.formats import MARKERS

# On a tie the first wins: a comma may be a decimal sign.
_DELIMITERS = "\t;|,"
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")


@dataclass(frozen=True)
class Layout:
    delimiter: str
    skip: int  # the rows above the header
    header: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        """The header, with its blanks and repeats named as DuckDB names them."""
        names: dict[str, str] = {}
        for position, cell in enumerate(self.header):
            name = base = cell or f"column{position}"
            copies = 0
            while folded(name) in names:
                copies += 1
                name = f"{base}_{copies}"
            names[folded(name)] = name
        return tuple(names.values())


def find_layout(path: str, lines: Sequence[str]) -> Layout:
    """`lines` are the first lines of the file."""
    parsed = {delimiter: _rows(lines, delimiter) for delimiter in _DELIMITERS}
    if not any(map(any, parsed[","])):
        raise DbmineError(f"{path} is empty; a CSV file needs at least a header line")
    delimiter = max(_DELIMITERS, key=lambda candidate: _fit(parsed[candidate]))
    if _fit(parsed[delimiter]) <= 0.5 and len(next(filter(any, parsed[delimiter]))) == 1:
        delimiter = ","
    rows = parsed[delimiter]
    width = _usual_width(rows)
    skip = _preamble(rows, width)
    header, body = rows[skip], [row for row in rows[skip + 1 :] if any(row)]
    if len(header) != width and not all(len(row) >= len(header) and not any(row[len(header) :]) for row in body):
        raise ragged(path, f"line {skip + 1} has {len(header)} fields, but most lines have {width}")
    if _looks_like_data(header, body):
        raise DbmineError(
            f"{path} has no header: line {skip + 1} looks like data; add a line of column names, "
            "or pass a SELECT over read_csv with header := true or false"
        )
    is_under_title = skip and any(rows[skip - 1]) and not rows[skip - 1][0].startswith(("#", "sep="))
    if is_under_title and not _names_numbers(header, body):
        raise DbmineError(
            f"line {skip} of {path} may be a title or an incomplete header; "
            "delete it, put a blank line below it, or name every column in it"
        )
    if _continues_header(body):
        raise DbmineError(
            f"{path} has a second header line, of names or units, above its numbers; keep one line of names"
        )
    return Layout(delimiter, skip, tuple(header))


def ragged(path: str, finding: str) -> DbmineError:
    return DbmineError(f"{path} is not a table: {finding}; for a file of one basket a line, use read_baskets")


def _rows(lines: Sequence[str], delimiter: str) -> list[list[str]]:
    reader = csv.reader(
        (line[: csv.field_size_limit() // 2] for line in lines), delimiter=delimiter, skipinitialspace=True
    )
    rows = []
    try:
        for row in reader:
            rows.append([cell.strip() for cell in row])
    except csv.Error:  # a quote that never closes
        pass
    return rows


def _usual_width(rows: Sequence[Sequence[str]]) -> int:
    widths = Counter(len(row) for row in rows if any(row))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _fit(rows: Sequence[Sequence[str]]) -> float:
    """The share of the rows that split into the usual number of fields."""
    widths = [len(row) for row in rows if any(row)]
    width = _usual_width(rows)
    return widths.count(width) / len(widths) if width > 1 else 0.0


def _preamble(rows: Sequence[Sequence[str]], width: int) -> int:
    """How many rows of titles, comments and blanks stand above the header."""
    start = 0
    for position, row in enumerate(rows):
        is_comment = bool(row) and row[0].startswith("#") and len(row) != width
        is_title = position == start and width > 1 and not any(row[1:])
        if not any(row) or is_comment or is_title:
            start = position + 1
        elif len(row) == width:
            break
    return start if start < len(rows) else next(position for position, row in enumerate(rows) if any(row))


def _looks_like_data(header: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    numbers = [cell for cell in header if _NUMBER.fullmatch(cell)]
    if not numbers:
        return False
    if len(numbers) > 2 and all(map(str.isdigit, numbers)):  # years, or a data frame's default names
        steps = {int(after) - int(before) for before, after in itertools.pairwise(numbers)}
        if len(steps) == 1 and 0 not in steps:
            return False
    return not _names_numbers(header, body)


def _names_numbers(header: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """Whether a word stands above numbers, as only a header's does."""
    return any(
        cell
        and not _NUMBER.fullmatch(cell)
        and any(_NUMBER.fullmatch(row[position]) for row in body if len(row) > position)
        for position, cell in enumerate(header)
    )


def _continues_header(body: Sequence[Sequence[str]]) -> bool:
    """Whether the first row has words, and no number, where all the others have numbers."""
    columns = list(itertools.zip_longest(*body, fillvalue=""))
    tops = [
        top for top, *rest in columns if sum(map(bool, rest)) > 2 and all(map(_NUMBER.fullmatch, filter(None, rest)))
    ]
    words = [top for top in tops if top not in MARKERS]
    return len(tops) > 1 and bool(words) and not any(re.search(r"^\W*\d", word) for word in words)
