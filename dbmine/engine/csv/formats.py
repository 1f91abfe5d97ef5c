"""The ways to spell a type in a CSV file. A column has a format only if every value of it does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dbmine.core.templates import literal

_TEXT_MARKERS = ("", "NA", "N/A", "n/a", "NaN", "NULL", "null", "#N/A", "?", "\\N")
# These are real categories too often to count as missing in text.
MARKERS = (
    *_TEXT_MARKERS,
    *("na", "nan", "NAN", "Null", "None", "<NA>", "NaT", "-", "--", "."),
    *("#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!"),
)
_GAPS = " '\u00a0\u202f"  # between groups of digits
_CURRENCIES = "$€£¥₹"
_MINUS = "\u2212"


@dataclass(frozen=True)
class Format:
    type: str
    pattern: str
    conversion: str = "{}"  # SQL around the cell's text
    markers: tuple[str, ...] = MARKERS
    mark: str = "CAST(NULL AS VARCHAR)"  # SQL for what must be the same in all cells where it is not NULL
    needs_mark: bool = False
    is_plain: bool = False  # whether it is a number as programs write it
    convention: str = ""  # what must be known to read it, such as the decimal sign
    reading: str = ""  # how it answers that

    def fits(self, cell: str) -> str:
        matches = f"regexp_full_match({cell}, {literal(self.pattern)})"
        if self.type.startswith(("DATE", "TIME")):  # a pattern does not know the length of February
            # AND would let DuckDB try every cell, and each failure costs an exception.
            return f"CASE WHEN {matches} THEN TRY({self._converted(cell)}) IS NOT NULL ELSE false END"
        return matches

    def value(self, cell: str) -> str:
        if self.type == "NULL":
            return "NULL"
        if not self.markers:
            return self._converted(cell)
        # DuckDB would plan a long IN list as a join, one per column.
        return f"CASE WHEN NOT list_contains({literal(self.markers)}, {cell}) THEN {self._converted(cell)} END"

    def _converted(self, cell: str) -> str:
        return f"CAST({self.conversion.replace('{}', cell)} AS {self.type})"


def _numbers(sign: str, other: str) -> list[Format]:
    # 0042 and numbers of 16 digits or more are codes, which a DOUBLE would merge.
    decimals = rf"\{sign}\d*"
    unsigned = rf"(0|[1-9]\d{{0,14}})|(0|[1-9]\d*){decimals}|{decimals}\d"
    plain = rf"[+-]?({unsigned})([eE][+-]?\d+)?|[+-]?(?i:inf|infinity)"
    whole = rf"0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}([{other}{_GAPS}]\d{{3}}){{1,4}}"
    amount = rf"[{_CURRENCIES}]? ?({unsigned}|({whole})({decimals})?)([{_GAPS}]?[{_CURRENCIES}%])?"
    # As spreadsheets and accounts show them: 1,234.50 and $5 and 12%, and (5) or 5- for a negative.
    dressed = rf"{plain}|[+{_MINUS}-]?{amount}|\({amount}\)|{amount}-"
    bare = f"translate({{}}, {literal(f'{sign}{_MINUS}({other}{_GAPS}{_CURRENCIES}%)')}, '.--')"
    undressed = f"regexp_replace({bare}, '^(.*)-$', '-\\1')"
    unit = f"nullif(regexp_extract({{}}, '[{_CURRENCIES}%]'), '')"
    how: dict[str, Any] = {"convention": "decimal", "reading": f"with the decimal sign '{sign}'"}
    return [
        Format("DOUBLE", plain, "{}" if sign == "." else "replace({}, ',', '.')", is_plain=True, **how),
        Format("BIGINT", f"-?({whole})", bare, **how),
        Format("DOUBLE", dressed, undressed, mark=unit, **how),
    ]


def _dates(order: str, pattern: str, reading: str = "") -> list[Format]:
    clocks = [order + clock for clock in (" %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", "")]
    convention = "date order" if reading else ""
    return [
        Format("DATE", pattern, f"strptime({{}}, '{order}')", convention=convention, reading=reading),
        Format("TIMESTAMP", f"{pattern}.*", f"strptime({{}}, {clocks})", convention=convention, reading=reading),
    ]


_ISO_DATE = r"\d{4}-\d\d-\d\d"
_ISO_CLOCK = r"[ T]\d\d?:\d\d(:\d\d(\.\d+)?)?"
_NAMED_MONTHS = ["%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y"]
TEXT = Format("VARCHAR", "", markers=_TEXT_MARKERS)
EMPTY = Format("NULL", "")  # the engine gives such a column a type that suits the call
FORMATS = (
    Format("BOOLEAN", "(?i:true|false)"),
    Format("BIGINT", r"-?(0|[1-9]\d{0,17})"),
    *_numbers(".", ","),
    *_numbers(",", "."),
    Format("DATE", _ISO_DATE),
    Format("TIMESTAMP", f"{_ISO_DATE}({_ISO_CLOCK})?"),
    Format("TIMESTAMPTZ", rf"{_ISO_DATE}{_ISO_CLOCK}(Z|[+-]\d\d(:?\d\d)?)"),
    *_dates("%Y/%m/%d", r"\d{4}/\d\d?/\d\d?"),
    *_dates("%d.%m.%Y", r"\d\d?\.\d\d?\.\d{4}"),
    *_dates("%d/%m/%Y", r"\d\d?/\d\d?/\d{4}", "day first"),
    *_dates("%m/%d/%Y", r"\d\d?/\d\d?/\d{4}", "month first"),
    Format("DATE", r"\d\d?[ -][A-Za-z]{3,9}[ -]\d{4}|[A-Za-z]{3,9} \d\d?, \d{4}", f"strptime({{}}, {_NAMED_MONTHS})"),
    # Among codes such as DE, US or EU, NA is Namibia or North America.
    Format(
        "VARCHAR",
        "[A-Z]{2,5}",
        markers=tuple(marker for marker in _TEXT_MARKERS if marker != "NA"),
        mark="CASE WHEN length({}) = 2 AND {} NOT IN ('NA', 'NO', 'OK') THEN 'code' END",
        needs_mark=True,
    ),
)


def rivals(fitting: Sequence[Format]) -> list[Format]:
    """The first format that fits, and the first that reads the same text another way."""
    if not fitting:
        return []
    first = fitting[0]
    others = (f for f in fitting if f.convention == first.convention and f.reading != first.reading)
    return [first, *list(others)[:1]]


def settle(columns: Mapping[str, Sequence[Format]], delimiter: str) -> dict[str, Sequence[Format]]:
    """Let the clear columns of a file decide how its ambiguous ones, such as 1.234, are read."""
    clear = {formats[0].reading for formats in columns.values() if len(formats) == 1}
    settled = {}
    for name, formats in columns.items():
        backed = [format for format in formats if format.reading in clear]
        is_usual = len(formats) == 2 and formats[0].conversion == "{}" and delimiter != ";"
        settled[name] = backed if len(backed) == 1 else formats[:1] if is_usual else formats
    return settled
