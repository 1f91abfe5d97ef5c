import re
from typing import Annotated

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Lines
from dbmine.core.plans import Plan, Query
from dbmine.core.reading import Encoding
from dbmine.core.registry import table_function
from dbmine.core.tables import Table


@table_function()
def read_baskets(
    path: Annotated[Table, Lines, "A text file, or a glob of them, with one basket a line. It may be compressed."],
    delimiter: Annotated[
        str | None,
        """The character between items; a space stands for any run of blanks. By default, whichever of tab,
        semicolon, comma and `|` parts items on the most lines. A space wins where more lines are numbers and
        blanks alone, and where none of them occurs, unless the file is a .csv or .tsv.""",
    ] = None,
    encoding: Encoding = None,
) -> Plan:
    """Read a file that has one basket a line and no header.

    Items are trimmed, and may stand in double quotes as in CSV, within a line. Empty fields and blank lines are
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
    is_spreadsheet = re.search(r"\.[ct]sv(\.\w+)?$", path.label, re.I)
    # The first wins a tie, which includes a file that has none of them.
    candidates = [delimiter] if delimiter else [*([] if is_spreadsheet else " "), "\t", ";", ",", "|"]
    return Query("patterns/read_baskets.sql", {"path": path, "patterns": {c: _field_pattern(c) for c in candidates}})


def _field_pattern(delimiter: str) -> str:
    """A field runs to the next delimiter, not counting those inside quotation marks that open it."""
    ends, indent = (r"\s", "") if delimiter == " " else (rf"\x{{{ord(delimiter):x}}}", " *")
    return rf'{indent}"(?:[^"]|"")*"[^{ends}]*|[^{ends}]+'
