"""The options that settle how a CSV file or a sheet is read."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from dbmine.core.options import Options
from dbmine.core.parameters import FileOption, Range

Encoding = Annotated[
    str | None,
    FileOption,
    """The file's encoding, if it is neither UTF-8 nor UTF-16 with a BOM. In SQL `utf-16` or `latin-1`; from Python
    and the command line any that Python knows, such as `windows-1252`.""",
]


@dataclass(frozen=True)
class Reading(Options):
    encoding: Encoding = None
    sheet: Annotated[str | None, FileOption, "The name of a workbook's sheet, if several hold cells."] = None
    delimiter: Annotated[str | None, FileOption, r"The character between fields; `\t` is a tab."] = None
    header_line: Annotated[
        int | None,
        FileOption,
        Range(0),
        "The line of the column names, counted from 1. With 0 there is none, and they are `column0`, `column1`...",
    ] = None
    data_line: Annotated[
        int | None, FileOption, Range(1), "The first line of data. By default, the one below the header."
    ] = None
    footer_lines: Annotated[
        int | None, FileOption, Range(0), "How many last lines, such as totals, are no data. Blank ones do not count."
    ] = None
    decimal_mark: Annotated[Literal[".", ","] | None, FileOption, "The sign before a number's fraction."] = None
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, FileOption, "Whether 01/02/2024 has the day or the month first."
    ] = None
    date_format: Annotated[
        str | None, FileOption, "One more spelling of dates or timestamps, as for `strptime`, such as `%Y%m%d`."
    ] = None
    missing_markers: Annotated[list[str] | None, FileOption, "More texts that stand for a missing value."] = field(
        default=None, hash=False
    )
    types: Annotated[
        dict[str, Literal["number", "text", "verbatim"]] | None,
        FileOption,
        """By column: `number` drops units and makes all that is no number missing, `text` keeps digits as they are
        written, and `verbatim` keeps markers such as `NA` too.""",
    ] = field(default=None, hash=False)


def set_option(name: str, value: str) -> str:
    """The remedy in a message, worded for SQL, Python and the command line at once."""
    return f"set {name} to {value} (in dbmine.read, or as --{name.replace('_', '-')})"
