"""Puts SQL's tallies of products into the matrices that the kernels would have made."""

import itertools
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from dbmine.families.learners.regression.gaps import gap_warning
from dbmine.kernels.compiling import Ints
from dbmine.learning.dataset import Dataset
from dbmine.learning.tallied import matrix, places
from dbmine.learning.vocabulary import Vocabulary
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


class Entries:
    """The numbers that stacked_products.sql gives to terms and levels. They are the same in all groups."""

    def __init__(self, terms: Terms, vocabulary: Vocabulary) -> None:
        self._numeric, names = _numeric(terms), terms.schema.features.category_names
        texts = [pa.chunked_array([levels], pa.string()) for levels in vocabulary.levels]
        self._terms = np.concatenate([self._numeric, *(_levels(terms, at, own) for at, own in enumerate(texts))])
        self.width = len(self._terms)
        self.pairs = [(name, earlier) for earlier, name in itertools.combinations(names, 2)]
        self.tables = {
            f"codes_{name}": pa.table({f"level_{name}": own, f"code_{name}": start + np.arange(len(own))})
            for name, own, start in zip(names, texts, len(self._numeric) + vocabulary.starts, strict=False)
        }

    def put(self, sums: Floats, tally: pa.Table, across: Sequence[int]) -> None:
        """From one of its parts. `sums` has a last axis for the doubles that make up a sum."""
        if not len(tally):
            return
        first, second = np.divmod(tally["entry"].to_numpy(), self.width)
        is_pair, is_level, own = first > 0, (first == 0) & (second >= len(self._numeric)), self._terms[second]
        totals = matrix(tally["totals"])
        sums[self._terms[first[is_pair]], own[is_pair]] = totals[is_pair]
        sums[own[is_level], own[is_level]] = totals[is_level]
        sums[own[~is_pair], 0] = totals[~is_pair]
        down, columns = own[~is_pair, None], self._numeric[list(across)]
        found = matrix(tally["sums"].drop_null()).reshape(len(down), len(across), -1)
        sums[np.maximum(down, columns), np.minimum(down, columns)] = found


def _numeric(terms: Terms) -> Ints:
    return np.array([*range(terms.dense), terms.count])


def _levels(terms: Terms, category: int, texts: pa.ChunkedArray) -> Ints:
    found: Ints = terms.starts[category] + places(texts, terms.schema.levels[category])
    return found
