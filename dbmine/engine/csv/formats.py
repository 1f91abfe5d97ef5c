"""The ways to spell a type in a CSV file. A column has a format only if every value of it does."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import duckdb

from dbmine.core.errors import DbmineError
from dbmine.core.reading import Reading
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
# A single letter needs a gap before it, as 5m and 12g are as often a million and a seat.
_UNIT = rf"[{_GAPS}]?([{_CURRENCIES}%]|[km]g|lbs?|oz|[kcm]m|ml|ms|min|kWh?|°[CF]|EUR|USD|GBP|CHF)|[{_GAPS}][gtmlhs]"
CODE = r"0\d+|\d{16,}|[A-Z]+[ ./-]?\d[\w./-]*|\d{4,}[A-Za-z]{1,2}|\d+(-\d+)+"


@dataclass(frozen=True)
class Format:
    type: str
    pattern: str
    conversion: str = "{}"  # SQL around the cell's text
    markers: tuple[str, ...] = MARKERS
    mark: str = "CAST(NULL AS VARCHAR)"  # SQL for what must be the same in all cells where it is not NULL
    needs_mark: bool = False
    is_plain: bool = False  # whether it is a number as programs write it
    convention: str = ""  # the option that says how to read it, if it can be read in two ways
    reading: str = ""  # that option's value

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
    size = rf"({unsigned}|({whole})({decimals})?)"
    amount = rf"[{_CURRENCIES}]? ?{size}({_UNIT})?"
    # As spreadsheets and accounts show them: 1,234.50 and $5 and 12%, and (5) or 5- for a negative.
    dressed = rf"{plain}|[+{_MINUS}-]?{amount}|[{_CURRENCIES}] ?-{size}|\({amount}\)|{amount}-"
    unitless = f"regexp_replace({{}}, {literal(f'({_UNIT})([)-]?)$')}, '\\3')"
    signs = f"{sign}{_MINUS}({other}{_GAPS}{_CURRENCIES})"
    bare = f"translate({unitless}, {literal(signs)}, '.--')"
    undressed = f"regexp_replace({bare}, '^(.*)-$', '-\\1')"
    unit = f"nullif(ltrim(regexp_extract({{}}, {literal(f'[{_CURRENCIES}]|({_UNIT})[)-]?$')}), {literal(_GAPS)}), '')"
    unit = f"rtrim({unit}, ')-')"
    how: dict[str, Any] = {"convention": "decimal_mark", "reading": sign}
    return [
        Format("DOUBLE", plain, "{}" if sign == "." else "replace({}, ',', '.')", is_plain=True, **how),
        Format("BIGINT", f"-?({whole})", bare, **how),
        Format("DOUBLE", dressed, undressed, mark=unit, **how),
    ]


def _dates(order: str, pattern: str, reading: str = "") -> list[Format]:
    clocks = [order + clock for clock in (" %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", "")]
    convention = "date_order" if reading else ""
    return [
        Format("DATE", pattern, f"strptime({{}}, '{order}')", convention=convention, reading=reading),
        Format("TIMESTAMP", f"{pattern}( .*)?", f"strptime({{}}, {clocks})", convention=convention, reading=reading),
    ]


_ISO_DATE = r"\d{4}-\d\d-\d\d"
_ISO_CLOCK = r"[ T]\d\d?:\d\d(:\d\d(\.\d+)?)?"
_NAMED_MONTHS = ["%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"]
TEXT = Format("VARCHAR", "", markers=_TEXT_MARKERS)
VERBATIM = Format("VARCHAR", "", markers=("",))
EMPTY = Format("NULL", "")  # the engine gives such a column a type that suits the call
_NUMBERS = {".": _numbers(".", ","), ",": _numbers(",", ".")}
_FORMATS = (
    Format("BOOLEAN", "(?i:true|false)"),
    Format("BIGINT", r"-?(0|[1-9]\d{0,17})"),
    *_NUMBERS["."],
    *_NUMBERS[","],
    Format("DATE", _ISO_DATE),
    Format("TIMESTAMP", f"{_ISO_DATE}({_ISO_CLOCK})?"),
    Format("TIMESTAMPTZ", rf"{_ISO_DATE}{_ISO_CLOCK}(Z|[+-]\d\d(:?\d\d)?)"),
    *_dates("%Y/%m/%d", r"\d{4}/\d\d?/\d\d?"),
    *_dates("%d.%m.%Y", r"\d\d?\.\d\d?\.\d{4}"),
    *_dates("%d.%m.%y", r"\d\d\.\d\d\.\d\d"),
    *(
        format
        for year, digits in (("%Y", 4), ("%y", 2))
        for gap in ("/-" if digits == 4 else "/")
        for order, reading in ((f"%d{gap}%m{gap}{year}", "dmy"), (f"%m{gap}%d{gap}{year}", "mdy"))
        for format in _dates(order, rf"\d\d?{gap}\d\d?{gap}\d{{{digits}}}", reading)
    ),
    Format("DATE", r"\d\d?[ -][A-Za-z]{3,9}[ -]\d{4}|[A-Za-z]{3,9} \d\d?,? \d{4}", f"strptime({{}}, {_NAMED_MONTHS})"),
    Format("DATE", r"\d\d?-[A-Za-z]{3}-\d\d", "strptime({}, '%d-%b-%y')"),
    # Among codes such as DE, US or EU, NA is Namibia or North America.
    Format(
        "VARCHAR",
        "[A-Z]{2,5}",
        markers=tuple(marker for marker in _TEXT_MARKERS if marker != "NA"),
        mark="CASE WHEN length({}) = 2 AND {} NOT IN ('NA', 'NO', 'OK') THEN 'code' END",
        needs_mark=True,
    ),
)


def allowed_formats(reading: Reading) -> list[Format]:
    chosen = {"": None, "decimal_mark": reading.decimal_mark, "date_order": reading.date_order}
    allowed = [format for format in _FORMATS if chosen[format.convention] in (None, format.reading)]
    return [_own_date(reading.date_format), *allowed] if reading.date_format else allowed


def _own_date(spelling: str) -> Format:
    parsed = f"strptime({{}}, {literal(spelling)})"
    with duckdb.connect() as con:
        try:
            con.sql(f"SELECT {parsed.replace('{}', 'cell')} FROM (SELECT '' AS cell)")
        except duckdb.Error:
            raise DbmineError(f"date_format must be a format for strptime, not '{spelling}'") from None
    type = "TIMESTAMPTZ" if re.search("%[zZ]", spelling) else "TIMESTAMP" if re.search("%-?[HI]", spelling) else "DATE"
    # strptime alone would take 12345 for a day of %Y%m%d.
    digits = re.sub("%[mdy]", r"\\d\\d", spelling.replace("%Y", r"\d{4}"))
    return Format(type, digits if re.fullmatch("(%[Ymdy])+", spelling) else r".*\d.*", parsed)


def any_number(decimal_mark: str | None = None) -> str:
    """A pattern for a number, however it is dressed."""
    return "|".join(formats[-1].pattern for mark, formats in _NUMBERS.items() if decimal_mark in (None, mark))


def only_number(cell: str, decimal_mark: str | None) -> str:
    """SQL for the cell without units and leading zeros, or NULL if it is no number."""
    for pattern, replacement in (
        (rf"[{_CURRENCIES}] ?|(\d)[{_GAPS}]?[\pL%°/²³]+$", r"\1"),
        (r"^([+-]?)0+(\d)", r"\1\2"),
        (r"^[+-]?\d{19,}$", rf"\0{decimal_mark or '.'}"),
    ):
        cell = f"regexp_replace({cell}, {literal(pattern)}, {literal(replacement)}, 'g')"
    pattern = rf"^(?:{any_number(decimal_mark)}|-?\d+)$"
    return f"nullif(regexp_extract({cell}, {literal(pattern)}), '')"


def rivals(fitting: Sequence[Format]) -> list[Format]:
    """The first format that fits, and the first that reads the same text another way."""
    if not fitting:
        return []
    first = fitting[0]
    others = (f for f in fitting if f.convention == first.convention and f.reading != first.reading)
    return [first, *list(others)[:1]]


def settle(
    columns: Mapping[str, Sequence[Format]], point_is_usual: bool, is_sheet: bool
) -> dict[str, Sequence[Format]]:
    """Let the clear columns of a file decide how its ambiguous ones, such as 1.234, are read."""
    clear = {formats[0].reading for formats in columns.values() if len(formats) == 1}
    if is_sheet:  # its own numbers are copied with a point, whatever its text cells have
        clear -= {".", ","}
    settled = {}
    for name, formats in columns.items():
        backed = [format for format in formats if format.reading in clear]
        is_usual = len(formats) == 2 and formats[0].conversion == "{}" and point_is_usual
        settled[name] = backed if len(backed) == 1 else formats[:1] if is_usual else formats
    return settled
