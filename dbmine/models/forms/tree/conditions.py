"""The way to each leaf, as a predicate of DuckDB's SQL that people can read."""

import functools
import re

import numpy as np
from numpy.typing import NDArray

from dbmine.core.tables import Column
from dbmine.models.forms.tree.nodes import Nodes
from dbmine.models.schema import shown_value
from dbmine.models.spelling import Spelling

Flags = NDArray[np.bool_]
# For each feature on the way to a node: the codes of its levels, or the bounds that it is above and at most.
_Tests = dict[int, list[int] | tuple[float | None, float | None]]

_DIGITS, _TIME = re.compile(r"-?[\d.]+"), re.compile(r"(\d+-\d+-\d+)( .+)?")
_TIME_LITERALS = {
    "DATE": "DATE '{}'",
    "TIMESTAMP": "TIMESTAMP '{}{}'",
    "TIMESTAMP WITH TIME ZONE": "TIMESTAMPTZ '{}{}+00'",
}
# DuckDB reads plain digits as a DECIMAL. With no more than these, it compares with a column as the double does.
_SAFE_DIGITS = 15


def conditions(nodes: Nodes, sql: Spelling, is_float: Flags) -> dict[int, str]:
    """Those of the leaves that have rows, in the order of the tree."""
    found, waiting = {}, [(0, _Tests())]
    bounds = functools.cache(functools.partial(_bounds, nodes, sql, is_float))
    while waiting:
        node, tests = waiting.pop()
        feature, threshold = int(nodes.features[node]), float(nodes.thresholds[node])
        if feature < 0:
            texts = (
                bounds(place, *test) if isinstance(test, tuple) else _levels(nodes, sql, place, test)
                for place, test in tests.items()
            )
            found[node] = " AND ".join(texts) or "true"
            continue
        earlier, own = tests.get(feature), list[list[int] | tuple[float | None, float | None]]()
        if feature < nodes.numbers:
            low, high = earlier or (None, None)
            own += [(low, threshold if high is None else min(high, threshold))]
            own += [(threshold if low is None else max(low, threshold), high)]
        else:
            own += [[code for code in codes if earlier is None or code in earlier] for codes in nodes.codes(node)]
        for child, test in reversed(list(zip(nodes.children(node), own, strict=True))):
            if nodes.weights[child]:
                waiting.append((child, tests | {feature: test}))
    return found


def _levels(nodes: Nodes, sql: Spelling, feature: int, codes: list[int]) -> str:
    name, levels = sql.column(nodes.columns[feature]), [sql.level(feature - nodes.numbers, code) for code in codes]
    if len(levels) == 1:
        return f"{name} = {levels[0]}"
    return f"{name} IN ({', '.join(levels)})" if levels else "false"


def _bounds(nodes: Nodes, sql: Spelling, is_float: Flags, feature: int, low: float | None, high: float | None) -> str:
    texts = []
    for sign, bound in ((">", low), ("<=", high)):
        if bound is not None:
            name, shown = _sides(nodes.columns[feature], sql, feature, bound)
            # DuckDB takes NaN for the greatest number.
            texts.append(
                f"nullif({name}, 'NaN') > {shown}" if high is None and is_float[feature] else f"{name} {sign} {shown}"
            )
    return " AND ".join(texts)


def _sides(column: Column, sql: Spelling, feature: int, bound: float) -> tuple[str, str]:
    shown = shown_value(bound, column)
    if not column.is_temporal:
        is_plain = _DIGITS.fullmatch(shown) and len(shown.lstrip("-0.").replace(".", "")) <= _SAFE_DIGITS
        return sql.column(column), shown if is_plain else sql.constant(bound)
    if column.type not in _TIME_LITERALS or not (time := _TIME.fullmatch(shown)):
        return sql.double(feature), sql.constant(bound)
    return sql.column(column), _TIME_LITERALS[column.type].format(time[1], time[2] or " 00:00:00")
