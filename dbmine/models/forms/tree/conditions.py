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

_DIGITS, _TIME = re.compile(r"-?[\d.]+"), re.compile(r"\d+-\d+-\d+.*")
_TIME_KEYWORDS = {"DATE": "DATE", "TIMESTAMP WITH TIME ZONE": "TIMESTAMPTZ"}  # any other is a TIMESTAMP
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
    column, texts = nodes.columns[feature], nodes.schema.levels[feature - nodes.numbers]
    name, levels = sql.column(column), [_level(column, sql, texts[code]) for code in codes]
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


def _level(column: Column, sql: Spelling, text: str) -> str:
    if column.is_temporal and column.type != "TIMESTAMP_NS":
        return _time(column, sql, text)
    return text if column.type == "DOUBLE" and _is_plain(text) else sql.value(column, text)


def _sides(column: Column, sql: Spelling, feature: int, bound: float) -> tuple[str, str]:
    name, shown = sql.column(column), shown_value(bound, column)
    if not column.is_temporal:
        return name, shown if _is_plain(shown) else sql.constant(bound)
    if not _TIME.fullmatch(shown):
        return sql.double(feature), sql.constant(bound)
    time = _time(column, sql, shown)
    # `epoch` drops the nanoseconds, as it did in training.
    return (f"epoch({name})", f"epoch({time})") if column.type == "TIMESTAMP_NS" else (name, time)


def _time(column: Column, sql: Spelling, text: str) -> str:
    return f"{_TIME_KEYWORDS.get(column.type, 'TIMESTAMP')} {sql.construct('string', text)}"


def _is_plain(number: str) -> bool:
    return bool(_DIGITS.fullmatch(number)) and len(number.lstrip("-0.").replace(".", "")) <= _SAFE_DIGITS
