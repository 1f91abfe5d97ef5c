"""The way to each leaf, as a predicate of DuckDB's SQL that people can read."""

import functools
import math

from dbmine.models.forms.tree.nodes import Nodes
from dbmine.models.schema import shown_value
from dbmine.models.spelling import Spelling

# For each feature on the way to a node: the codes of its levels, or the bounds that it is above and at most.
_Tests = dict[int, list[int] | tuple[float | None, float | None]]

_TIME_LITERALS = {"DATE": "DATE '{}'", "TIMESTAMP": "TIMESTAMP '{}'"}
# DuckDB reads plain digits as a DECIMAL. With no more than these, it compares with a column as the double does.
_SAFE_DIGITS = 15
_SAFE_FLOAT_DIGITS = 7


def conditions(nodes: Nodes, sql: Spelling) -> dict[int, str]:
    """Those of the leaves that have rows, in the order of the tree."""
    found, waiting = {}, [(0, _Tests())]
    bounds = functools.cache(functools.partial(_bounds, nodes, sql))
    while waiting:
        node, tests = waiting.pop()
        feature, threshold = int(nodes.features[node]), float(nodes.thresholds[node])
        if feature < 0:
            texts = (
                bounds(place, *test) if isinstance(test, tuple) else _levels(sql, place - nodes.numbers, test)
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


def _levels(sql: Spelling, place: int, codes: list[int]) -> str:
    name, levels = sql.category(place), [sql.level(place, code) for code in codes]
    if len(levels) == 1:
        return f"{name} = {levels[0]}"
    return f"{name} IN ({', '.join(levels)})" if levels else "false"


def _bounds(nodes: Nodes, sql: Spelling, place: int, low: float | None, high: float | None) -> str:
    column, texts = nodes.columns[place], []
    for sign, bound in ((">", low), ("<=", high)):
        if bound is None:
            continue
        name, shown = sql.column(column), shown_value(bound, column)
        digits = len(shown.lstrip("-0.").replace(".", ""))
        if column.type in _TIME_LITERALS and "-" in shown[1:] and "e" not in shown:
            shown = _TIME_LITERALS[column.type].format(shown)
        elif column.is_temporal or not math.isfinite(bound) or digits > _SAFE_DIGITS or "e" in shown:
            name, shown = name if column.type == "DOUBLE" else sql.double(place), sql.constant(bound)
        elif column.type == "FLOAT" and digits > _SAFE_FLOAT_DIGITS:
            shown = sql.constant(bound)
        if high is None and column.type in ("DOUBLE", "FLOAT"):
            name = f"nullif({name}, 'NaN')"  # which DuckDB takes for the greatest number
        texts.append(f"{name} {sign} {shown}")
    return " AND ".join(texts)
