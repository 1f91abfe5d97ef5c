"""The rows that a regression drops, as they lack a feature, and what it says about them."""

from collections.abc import Iterator

import numpy as np

from dbmine.core.errors import DbmineError
from dbmine.core.templates import literal
from dbmine.learning.blocks import Block
from dbmine.learning.dataset import Dataset
from dbmine.models.form import Floats

_COLUMNS_NAMED = 12


def complete_weights(block: Block) -> Floats:
    """The weights, with 0 for the rows that are dropped."""
    weights: Floats = block.weights * (np.isfinite(block.numbers).all(axis=0) & (block.codes >= 0).all(axis=0))
    return weights


def count_gaps(data: Dataset) -> Floats:
    """How many rows lack each feature, with the numbers first."""

    def count(blocks: Iterator[Block]) -> Floats:
        gaps = np.zeros(len(data.schema.features.columns))
        for block in blocks:
            gaps += np.concatenate([~np.isfinite(block.numbers), block.codes < 0]).sum(axis=1)
        return gaps

    return data.total(count)


def gap_warning(data: Dataset, dropped: int, gaps: Floats) -> str:
    """It is an error if no row is left."""
    features = data.schema.features
    counts = zip((*features.numbers, *features.categories), map(int, gaps.tolist()), strict=True)
    worst = sorted(((column.name, count) for column, count in counts if count), key=lambda gap: -gap[1])
    named = ", ".join(f'"{name}" ({count:,})' for name, count in worst[:_COLUMNS_NAMED])
    finding = f"a missing or infinite value in {named}{' and more' if len(worst) > _COLUMNS_NAMED else ''}"
    remedy = ""
    if 2 * dropped > data.count:
        # Without these, at least half of the rows are complete.
        remaining = np.cumsum([count for _, count in reversed(worst)])[::-1]
        culprits = [name for (name, _), rest in zip(worst, remaining, strict=True) if 2 * rest > data.count]
        remedy = "; fill them with impute"
        if len(culprits) < len(features.columns):
            remedy += f", or use exclude := {literal([*data.problem.excluded, *culprits])}"
    if dropped == data.count:
        raise DbmineError(f"no row is complete: each has {finding}{remedy}")
    return f"dropped {dropped:,} of {data.count:,} rows, which have {finding}{remedy}"
