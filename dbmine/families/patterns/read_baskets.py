import re
from typing import Annotated

from dbmine.core.errors import DbmineError
from dbmine.core.plans import Plan, Query
from dbmine.core.registry import table_function


@table_function()
def read_baskets(
    path: Annotated[str, "A text file, or a glob of them, with one basket a line. It may be compressed."],
    delimiter: Annotated[
        str | None,
        """The character between items; a space stands for any run of blanks. By default, whichever of tab,
        semicolon, comma and `|` is on the most lines, or else a space unless the file is a .csv or .tsv.""",
    ] = None,
) -> Plan:
    """Read a file that has one basket a line and no header.

    Items are trimmed, and may stand in double quotes as in CSV. Empty fields and blank lines are
    no items and no baskets.

    Returns:
        `basket` (counted from 1) and `item` (text), in the order of the file.

    Example:
        FROM dbmine.read_baskets('baskets.txt')
    """
    if delimiter == "\\t":
        delimiter = "\t"
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise DbmineError(f"delimiter must be one character other than a quotation mark, not '{delimiter}'")
    is_spreadsheet = re.search(r"\.[ct]sv(\.\w+)?$", path, re.I)
    # The first wins a tie, which includes a file that has none of them.
    candidates = [delimiter] if delimiter else [*([] if is_spreadsheet else " "), "\t", ";", ",", "|"]
    return Query("patterns/read_baskets.sql", {"path": path, "patterns": {c: _field_pattern(c) for c in candidates}})


def _field_pattern(delimiter: str) -> str:
    ends = r"\s" if delimiter == " " else rf"\x{{{ord(delimiter):x}}}"
    return rf' *"(?:[^"]|"")*" *|[^{ends}]+' if delimiter != " " else rf'"(?:[^"]|"")*"|[^{ends}]+'
