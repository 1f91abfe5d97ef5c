"""Refuses what no learner should be given: identifiers as features, and measurements as classes."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from dbmine.core.errors import DbmineError, listing
from dbmine.core.tables import Column, Kind
from dbmine.core.templates import literal
from dbmine.learning.blocks import Piece
from dbmine.learning.problem import Problem
from dbmine.learning.vocabulary import Vocabulary
from dbmine.tallies.classes import MOST_CLASSES

_NAMED_LIKE_A_KEY = re.compile(r"(.*[^a-zA-Z])?[iI][dD]|.*[a-z]I[dD]|[A-Z]ID")
_FEWEST_ROWS = 10  # below this, all values may well differ by chance
_FEWEST_COUNTED_ROWS = 50
_FEW_VALUES = 20
# A counter still covers this share of its range after a usual split or filter.
_LEAST_DENSITY = 0.25
ROWS_COMPARED = 1_000_000


def may_be_counter(column: Column, count: int, span: float) -> bool:
    """Whether an integer column, which ranges over `span` numbers, is a row counter if all its values differ."""
    is_dense = count >= _FEWEST_COUNTED_ROWS and count >= span * _LEAST_DENSITY
    return _FEWEST_ROWS <= count <= span and (is_dense or is_named_like_a_key(column))


def is_named_like_a_key(column: Column) -> bool:
    return _NAMED_LIKE_A_KEY.fullmatch(column.name) is not None


def may_count_rows(problem: Problem, count: int, spans: Mapping[str, float]) -> list[str]:
    return [name for name, span in spans.items() if may_be_counter(problem.counters[name], count, span)]


def all_differ(parts: Sequence[NDArray[np.float64]]) -> bool:
    values = np.sort(np.concatenate(parts))
    return bool((values[1:] > values[:-1]).all())


def counters(problem: Problem, pieces: Sequence[Piece], spans: Mapping[str, float]) -> list[Column]:
    sizes = np.cumsum([0, *(piece.size for piece in pieces)])
    first, place = pieces[: int(sizes.searchsorted(ROWS_COMPARED))], problem.features.number_names.index
    return [
        problem.counters[name]
        for name in may_count_rows(problem, sizes[-1], spans)
        if all_differ([piece.read().numbers[place(name)].copy() for piece in first])
    ]


def is_mostly_unique(levels: int, rows: int) -> bool:
    # An ENUM may declare more values than there are rows.
    return levels <= rows and (levels > max(_FEW_VALUES, rows / 2) or levels == rows >= _FEWEST_ROWS)


def most_levels(problem: Problem, column: Column) -> float:
    """Beyond so many, the column is of no use, and need not be encoded any further."""
    return MOST_CLASSES if problem.is_lenient and column in problem.suspects else math.inf


def identifiers(problem: Problem, sizes: Sequence[tuple[int, int]], counted: Sequence[Column]) -> list[Column]:
    """`sizes` says of each categorical feature how many levels it has, and how many rows have a value."""
    found = {*counted}
    for column, (levels, rows) in zip(problem.features.categories, sizes, strict=True):
        if is_mostly_unique(levels, rows) or levels > most_levels(problem, column):
            found.add(column)
    return [column for column in problem.suspects if column in found]


def level_sizes(vocabulary: Vocabulary, present: Sequence[int]) -> list[tuple[int, int]]:
    """`present` says how many rows have a value: of the target, and then of each categorical feature."""
    return list(zip(map(len, vocabulary.levels), present[1:], strict=True))


def refuse(problem: Problem, vocabulary: Vocabulary, present: Sequence[int], counted: Sequence[Column]) -> None:
    refuse_classes(problem.features.target, len(vocabulary.classes), present[0])
    refuse_identifiers(identifiers(problem, level_sizes(vocabulary, present), counted), problem.excluded)


def refuse_classes(target: Column, classes: int, rows: int) -> None:
    if classes > MOST_CLASSES:
        raise too_many_classes(target, f"more than {MOST_CLASSES:,} values")
    if classes > max(_FEW_VALUES, rows / 2) and not target.levels:
        raise too_many_classes(target, f"{classes:,} values in {rows:,} rows")


def refuse_identifiers(columns: Sequence[Column], excluded: Sequence[str]) -> None:
    if names := [column.name for column in columns]:
        verb = "is an identifier" if len(names) == 1 else "are identifiers"
        raise DbmineError(
            f"{listing(names)} {verb} (a row counter, or mostly unique text), from which nothing can be learned; "
            f"use exclude := {literal([*excluded, *names])}, or name the features in columns"
        )


def too_many_classes(target: Column, finding: str) -> DbmineError:
    remedy = "use linear_regression, or discretize it" if target.kind is Kind.NUMERIC else "merge them"
    return DbmineError(f'the target "{target.name}" has {finding}, too many for classes; {remedy}')


def nothing_to_learn(problem: Problem) -> DbmineError:
    weight = f' and a "{problem.weight.name}" above 0' if problem.weight else ""
    return DbmineError(f'no row of {problem.source.label} has a value of "{problem.features.target.name}"{weight}')
