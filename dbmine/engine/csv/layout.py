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
from dbmine.core.reading import Reading, set_option
from dbmine.core.tables import folded
from dbmine.engine.csv.formats import CODE, MARKERS

# On a tie the first wins: a comma may be a decimal sign.
_DELIMITERS = "\t;|,"
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")


@dataclass(frozen=True)
class Layout:
    delimiter: str
    skip: int  # the rows above the data
    header: tuple[str, ...]
    encoding: str = "utf-8"
    rows: int | None = None  # how many hold data, if a survey has found them all whole

    @property
    def repeated_header(self) -> str:
        """The joined cells of a row that only repeats the header. In a single column, that may be a value."""
        return "".join(self.header) if len(self.header) > 1 else ""

    @property
    def names(self) -> tuple[str, ...]:
        """The header, with its blanks and repeats named as DuckDB names them."""
        names: dict[str, str] = {}
        for position, cell in enumerate(self.header):
            name = base = re.sub(r"\s*[\r\n]\s*", " ", cell) or f"column{position}"
            copies = 0
            while folded(name) in names:
                copies += 1
                name = f"{base}_{copies}"
            names[folded(name)] = name
        return tuple(names.values())


def find_layout(path: str, lines: Sequence[str], reading: Reading) -> Layout:
    """`lines` are the first lines of the file."""
    if not any(map(any, _rows(lines, ","))):
        raise DbmineError(f"{path} is empty; a table needs at least a header line")
    top = reading.header_line or reading.data_line or 1
    delimiter = _delimiter(lines[top - 1 :] if reading.header_line is not None else lines, reading.delimiter)
    rows = _rows(lines, delimiter)
    if reading.header_line is not None and not any(map(any, rows[top - 1 : top if reading.header_line else None])):
        raise DbmineError(f"line {top} of {path} is blank or beyond its end; see header_line and data_line")
    if reading.header_line == 0:
        return Layout(delimiter, top - 1, ("",) * _usual_width(rows[top - 1 :]))
    line = reading.header_line or _preamble(rows, _usual_width(rows)) + 1
    skip = reading.data_line - 1 if reading.data_line else line
    if skip < line:
        raise DbmineError(f"data_line must be below the header, which is line {line} of {path}")
    header, body = rows[line - 1], [row for row in rows[skip:] if any(row)]
    if reading.header_line is None:
        _check_header(path, rows, line, body[: max(len(body) - (reading.footer_lines or 0), 0)])
    if reading.data_line is None and _continues_header(body):
        remedy = set_option("data_line", f"{line + 2} to leave it out, or {line + 1} if it is data")
        raise DbmineError(f"{path} has a second header line, of names or units, above its numbers; {remedy}")
    return Layout(delimiter, skip, tuple(header))


def ragged(path: str, finding: str, remedy: str) -> DbmineError:
    return DbmineError(
        f"{path} is not a table: {finding}; mend that line, or {remedy}, or {set_option('delimiter', 'the right one')}"
        ". For a file of one basket a line, use read_baskets"
    )


def _delimiter(lines: Sequence[str], given: str | None) -> str:
    if given is not None:
        delimiter = "\t" if given == "\\t" else given
        if len(delimiter) != 1 or delimiter in '"\r\n':
            raise DbmineError(f"delimiter must be one character other than a quotation mark, not '{given}'")
        return delimiter
    parsed = {delimiter: _rows(lines, delimiter) for delimiter in _DELIMITERS}
    best = max(_DELIMITERS, key=lambda candidate: _fit(parsed[candidate]))
    return "," if _fit(parsed[best]) <= 0.5 and len(next(filter(any, parsed[best]), [""])) == 1 else best


def _check_header(path: str, rows: Sequence[Sequence[str]], line: int, body: Sequence[Sequence[str]]) -> None:
    header, above = rows[line - 1], rows[line - 2] if line > 1 else []
    width = _usual_width([header, *body])
    name_it = set_option("header_line", "the line of the column names")
    if len(header) != width and not all(len(row) >= len(header) and not any(row[len(header) :]) for row in body):
        raise ragged(path, f"line {line} has {len(header)} fields, but most lines have {width}", name_it)
    if _looks_like_data(header, body):
        remedy = set_option("header_line", f"0 if it is, or {line} if it holds the column names")
        raise DbmineError(f"{path} has no header: line {line} looks like data; {remedy}")
    if any(above) and not above[0].startswith(("#", "sep=")) and not _names_numbers(header, body):
        raise DbmineError(f"line {line - 1} of {path} may be a title or an incomplete header; {name_it}")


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
        filled = sum(map(bool, row))
        is_set_off = 2 * filled <= width and not any(map(any, rows[position + 1 : position + 2]))
        is_title = position == start and width > 1 and (not any(row[1:]) or is_set_off)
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
    """Whether the first row has words, and no number or code, where all the others have numbers."""
    columns = list(itertools.zip_longest(*body, fillvalue=""))
    tops = [
        top for top, *rest in columns if sum(map(bool, rest)) > 2 and all(map(_NUMBER.fullmatch, filter(None, rest)))
    ]
    words = [top for top in tops if top not in MARKERS]
    is_data = any(re.match(r"\W*\d", word) or re.fullmatch(CODE, word) for word in words)
    return len(tops) > 1 and bool(words) and not is_data
