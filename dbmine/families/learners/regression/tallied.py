"""Puts SQL's tallies of products into the matrices that the kernels would have made."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from dbmine.families.learners.regression.gaps import gap_warning
from dbmine.kernels.compiling import Ints
from dbmine.learning.dataset import Dataset
from dbmine.learning.tallied import matrix, places
from dbmine.models.form import Floats
from dbmine.models.forms.linear.terms import Terms


def complete_cells(data: Dataset, cells: pa.Table) -> tuple[pa.Table, int, list[str]]:
    """Those of a tally like cross_products.sql, how many rows the others have, and the warning about them."""
    rows = cells["row_count"].to_numpy()
    lacking = [cells[name].is_null().to_numpy() * rows for name in data.schema.features.category_names]
    gaps = np.column_stack([rows[:, None] - matrix(cells["present"])[:, :-1], *lacking])
    is_complete = ~gaps.any(axis=1)
    dropped = int(rows[~is_complete].sum())
    warnings = [gap_warning(data, dropped, gaps.sum(axis=0))] if dropped else []
    return cells.filter(pa.array(is_complete)), dropped, warnings


def sums_of_cells(terms: Terms, cells: pa.Table) -> Floats:
    """From the `products` in each combination of levels."""
    sums, numeric = np.zeros((terms.count + 1, terms.count + 1)), _numeric(terms)
    if not len(cells):
        return sums
    products, (down, across) = matrix(cells["products"]), np.tril_indices(len(numeric))
    totals = products[:, across == 0]
    entries = [_levels(terms, at, cells[name]) for at, name in enumerate(terms.schema.features.category_names)]
    with np.errstate(all="ignore"):
        sums[numeric[down], numeric[across]] = products.sum(axis=0)
        for place, own in enumerate(entries):
            np.add.at(sums[:, : terms.dense], own, totals[:, :-1])
            np.add.at(sums[-1], own, totals[:, -1])
            for earlier in entries[: place + 1]:
                np.add.at(sums, (own, earlier), totals[:, 0])
    return sums


def category_pairs(terms: Terms) -> list[tuple[int, int]]:
    """Each category with itself, and then with each earlier one."""
    categories = range(len(terms.schema.levels))
    return [(at, at) for at in categories] + [(at, earlier) for at in categories for earlier in range(at)]


def put_entries(sums: Floats, terms: Terms, entries: pa.Table, across: Sequence[int]) -> None:
    """From one part of stacked_products.sql. `sums` has a last axis for the doubles that make up a sum."""
    if not len(entries):
        return
    numeric, entry = _numeric(terms), entries["entry"].to_numpy()
    down, other = numeric[np.minimum(entry, terms.dense)], np.zeros(len(entry), np.int64)
    for place, (first, second) in enumerate(category_pairs(terms), len(numeric)):
        own = entries.select(["level", "other"]).filter(is_own := entry == place)
        down[is_own], other[is_own] = _levels(terms, first, own["level"]), _levels(terms, second, own["other"])
    sums[down, other] = totals = matrix(entries["totals"])
    has_sums = entries["sums"].is_valid().to_numpy()
    found = matrix(entries["sums"].drop_null()).reshape(-1, len(across), sums.shape[-1])
    down, columns = down[has_sums, None], numeric[list(across)]
    sums[down[:, 0], 0] = totals[has_sums]
    sums[np.maximum(down, columns), np.minimum(down, columns)] = found


def _numeric(terms: Terms) -> Ints:
    return np.array([*range(terms.dense), terms.count])


def _levels(terms: Terms, category: int, texts: pa.ChunkedArray) -> Ints:
    found: Ints = terms.starts[category] + places(texts, terms.schema.levels[category])
    return found
