"""What `audit` finds in one numeric column."""

import datetime
from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from dbmine.core.errors import DbmineError
from dbmine.families.statistics.description.cells import Cells
from dbmine.families.statistics.description.findings import EXAMPLES, Facts, Finding, Rules
from dbmine.families.statistics.description.summary import Frequencies
from dbmine.tallies.distribution import Distribution

REPEATS = "values occur more than once"
DISGUISES = "these may stand for missing values"
_NINES = [Decimal("9" * digits + places) for digits in range(2, 11) for places in ("", ".9", ".99")]
_NUMBER_CODES = {0, -1, -9, 2**31 - 1, -(2**31), *_NINES, *(-nines for nines in _NINES)}
_DAYS = ("0001-01-01", "1753-01-01", "1899-12-30", "1900-01-01", "1970-01-01", "2099-12-31", "9999-12-31")
_DAY_CODES = {(datetime.date.fromisoformat(day) - datetime.date(1970, 1, 1)).days for day in _DAYS}
_NEIGHBOURS = 10  # the values next to a code, whose spacing tells whether it lies apart
_APART = 5  # in such spacings
_CODES_PER_END = 3
End = list[tuple[float, int]]  # values and their counts, from one end of the column inwards


def check_numbers(cells: Cells, distribution: Distribution, rules: Rules) -> tuple[Facts, list[Finding]]:
    frequencies, kept = Frequencies(), _NEIGHBOURS + _CODES_PER_END
    lowest: End = []
    highest: End = []
    repeated: End = [(-np.inf, distribution.below), (np.inf, distribution.above)]
    frequencies.add_infinity(*repeated[0])
    for values, counts in distribution.tallies():
        frequencies.add(values, counts)
        lowest = (lowest + list(zip(values[:kept].tolist(), counts[:kept].tolist(), strict=True)))[:kept]
        highest = (highest + list(zip(values[-kept:].tolist(), counts[-kept:].tolist(), strict=True)))[-kept:]
        if cells.column in rules.unique:
            top = np.argsort(-counts, kind="stable")[:EXAMPLES]
            repeated += zip(values[top].tolist(), counts[top].tolist(), strict=True)
    frequencies.add_infinity(*repeated[1])
    count = distribution.count + distribution.below + distribution.above
    median = distribution.at([distribution.count // 2]).item() if distribution.count else None
    mode = "" if frequencies.mode is None else cells.spelled(frequencies.mode)
    facts = Facts(count, frequencies.distinct_count, frequencies.mode_count, mode, median)
    findings = []
    if cells.column in rules.unique and count > facts.distinct_count and not cells.is_text:
        examples = _most_frequent(cells, [entry for entry in repeated if entry[1] > 1])
        findings.append(Finding("not_unique", count - facts.distinct_count, REPEATS, examples, is_spelled=False))
    if cells.column in rules.consecutive:
        findings += _gaps(cells, distribution)
    if codes := [*_codes(cells, lowest, facts), *_codes(cells, highest[::-1], facts)]:
        rows = sum(count for _, count in codes)
        findings.append(Finding("disguised_missing", rows, DISGUISES, _most_frequent(cells, codes), is_spelled=False))
    return facts, findings


def _most_frequent(cells: Cells, entries: End) -> list[str]:
    return [cells.spelled(value) for value, _ in sorted(entries, key=lambda entry: (-entry[1], entry[0]))[:EXAMPLES]]


def _gaps(cells: Cells, distribution: Distribution) -> Iterator[Finding]:
    skipped: list[int] = []
    first, last, present = None, 0, 0
    for values, _ in distribution.tallies():
        if values.dtype.kind == "f" and ((values % 1 != 0) | (abs(values) > 2**53)).any():
            raise DbmineError(f'consecutive column "{cells.column.name}" has values that are not exact whole numbers')
        if first is None:
            first = last = int(values[0])
        ordered = np.insert(values, 0, last)
        for at in np.flatnonzero((ordered[:-1] + 1 != ordered[1:]) & (ordered[:-1] != ordered[1:]))[:EXAMPLES]:
            skipped += range(int(ordered[at]) + 1, int(ordered[at + 1]))[: EXAMPLES - len(skipped)]
        last, present = int(values[-1]), present + len(values)
    if skipped and first is not None:
        count = min(last - first + 1 - present, 2**63 - 1)
        yield Finding("not_consecutive", count, "values are skipped", [*map(str, skipped)], is_spelled=False)


def _codes(cells: Cells, end: End, facts: Facts) -> End:
    """The values at this end that are customary codes, as far as the last one that lies apart from the rest."""
    found: End = []
    for at, (value, count) in enumerate(end[:_CODES_PER_END]):
        meant = Decimal(str(np.float32(value) if cells.column.type == "FLOAT" else value)) * cells.unit
        if not (int(meant) // 86400 in _DAY_CODES if cells.column.is_temporal else meant in _NUMBER_CODES):
            break
        rest = [value for value, _ in end[at + 1 : at + 1 + _NEIGHBOURS]]
        if len(rest) > 1 and _lies_apart(value, count, rest, facts, None if cells.column.is_temporal else meant):
            found = end[: at + 1]
    return found


def _lies_apart(value: float, count: int, rest: list[float], facts: Facts, number: Decimal | None) -> bool:
    gap, span = abs(rest[0] - value), abs(rest[-1] - rest[0])
    if number == -1 and rest[0] >= 0:  # there is no room for a gap below counts; but -1, 0, 1 is a scale
        return len(rest) >= _NEIGHBOURS // 2
    if gap < _APART * span / (len(rest) - 1):
        return False
    # Any long tail ends in a gap, so a code must also be repeated, or be far off.
    is_far = gap > max(abs(rest[0] - (facts.median or 0)), span)
    if number == 0:  # zero is often a true amount
        is_clear = len(rest) == _NEIGHBOURS and gap >= abs(facts.median or 0) / 10
        return is_clear and 2 * count < facts.count and (count > 1 or is_far)
    return count > 1 or is_far
