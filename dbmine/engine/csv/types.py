"""Finds the format of each column of a CSV file, from all of its cells."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import duckdb
import pyarrow as pa

from dbmine.core.templates import render
from dbmine.engine.csv.formats import EMPTY, MARKERS, TEXT, Format, rivals

_SAMPLED_CELLS = 5000


class _Verdict(NamedTuple):
    is_possible: bool  # no cell speaks against the format
    is_shown: bool  # and some speak for it
    has_values: bool
    markers: tuple[str, ...]  # those that occur


_NO_CELLS = _Verdict(True, False, False, ())


def find_formats(
    con: duckdb.DuckDBPyConnection, cells: str, names: Sequence[str], allowed: Sequence[Format]
) -> dict[str, list[Format]]:
    """Each column's format, two if it is ambiguous, and none for text."""
    # The first lines narrow what the whole file is tested for.
    sampled = _test(con, cells, dict.fromkeys(names, allowed), _SAMPLED_CELLS // len(names) + 1)
    hopeful = {name: [format for format in allowed if sampled[name, format].is_possible] for name in names}
    proven: dict[tuple[str, Format], Format] = {}
    # Even with nothing to test, one pass finds broken lines.
    tests = {name: rivals(formats) for name, formats in hopeful.items()}
    while tests:
        for (name, format), verdict in _test(con, cells, tests, lines=None).items():
            if verdict.is_possible and not verdict.has_values and set(verdict.markers) <= set(TEXT.markers):
                hopeful[name], proven[name, EMPTY] = [EMPTY], EMPTY
            elif verdict.is_shown:
                proven[name, format] = replace(format, markers=verdict.markers) if format.type != "VARCHAR" else format
            elif format in hopeful[name]:
                hopeful[name].remove(format)
        undecided = [name for name in names if any((name, format) not in proven for format in rivals(hopeful[name]))]
        tests = {name: [format for format in hopeful[name] if (name, format) not in proven] for name in undecided}
    return {name: [proven[name, format] for format in rivals(hopeful[name])] for name in names}


def _test(
    con: duckdb.DuckDBPyConnection, cells: str, tests: Mapping[str, Sequence[Format]], lines: int | None
) -> dict[tuple[str, Format], _Verdict]:
    verdicts = {(name, format): _NO_CELLS for name, formats in tests.items() for format in formats}
    if not verdicts:
        con.execute(f"SELECT count(*) FROM ({cells})").fetchall()
        return {}
    formats = dict(enumerate(dict.fromkeys(format for _, format in verdicts)))
    numbers = {format: number for number, format in formats.items()}
    con.register("tests", pa.table({"name": [n for n, _ in verdicts], "format": [numbers[f] for _, f in verdicts]}))
    names = [name for name in tests if tests[name]]
    sql = render("engine/csv/test.sql", cells=cells, names=names, formats=formats, lines=lines, markers=MARKERS)
    for name, number, fitting, marked, marks_agree, rest_is_missing, markers in con.execute(sql).fetchall():
        format, seen = formats[number], tuple(sorted(markers or ()))
        is_possible = rest_is_missing and marks_agree and set(seen) <= set(format.markers)
        is_shown = is_possible and (marked if format.needs_mark else fitting) > 0
        verdicts[name, format] = _Verdict(is_possible, is_shown, fitting > 0, seen)
    return verdicts
