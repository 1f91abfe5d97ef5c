"""Goes through a file row by row, where DuckDB's strict reader will not do.

That reader refuses mixed line ends, lines of spaces and short footers. The lenient one takes them,
but would also drop fields and rows without a word. It is used only once all rows are known to be whole.
"""

import csv
import itertools
from collections import deque
from collections.abc import Iterator
from dataclasses import replace

from dbmine.core.errors import DbmineError
from dbmine.core.reading import set_option
from dbmine.engine.csv.layout import Layout, ragged


def surveyed(label: str, lines: Iterator[str], layout: Layout, footer_lines: int) -> Layout:
    """The layout with its number of rows."""
    width = len(layout.header)
    held: deque[tuple[int, list[str]]] = deque()  # rows that may yet turn out to be the footer
    count = 0
    for numbered in _rows(label, lines, layout):
        held.append(numbered)
        if len(held) > footer_lines:
            line, row = held.popleft()
            if len(row) < width or "".join(row[width:]).strip():
                than = "more" if len(row) > width else "fewer"
                finding = f"line {line} has {than} fields than the header's {width}"
                raise ragged(label, finding, set_option("footer_lines", "the number of lines below the data"))
            count += 1
    return replace(layout, rows=count)


def _rows(label: str, lines: Iterator[str], layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """Those that engine/csv/cells.sql keeps, with their lines."""
    above = csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=True)
    deque(itertools.islice(above, layout.skip), maxlen=0)
    reader = csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=True, strict=True)
    no_data = ("", layout.repeated_header)
    line = above.line_num + 1
    try:
        for row in reader:
            if "".join(map(str.strip, row)) not in no_data:
                yield line, row
            line = above.line_num + reader.line_num + 1
    except csv.Error:
        raise DbmineError(
            f"{label} has a quotation mark in line {line} that does not close at the end of its field; mend that line"
        ) from None
