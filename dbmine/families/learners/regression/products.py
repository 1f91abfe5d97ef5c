"""The sums of products of a regression's terms and target, from SQL's tally or from the rows."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dbmine.core.errors import DbmineError
from dbmine.families.learners.regression.gaps import count_gaps, gap_warning
from dbmine.families.learners.regression.tallied import complete_cells, sums_of_cells
from dbmine.kernels.regression.precise import precise_products
from dbmine.kernels.regression.products import cross_products
from dbmine.kernels.regression.rows import typical_values
from dbmine.kernels.regression.solving import Numbers, accumulate
from dbmine.learning.blocks import Block
from dbmine.learning.dataset import Dataset
from dbmine.models.form import Floats
from dbmine.models.forms.linear.terms import Terms
from dbmine.tallies.numbers import TOO_LARGE, TOO_SMALL

_LEAST_SQUARES = 1e-250  # which leaves room for what cancels
_SMALL_BYTES = 1 << 16


@dataclass
class Products:
    """Over the complete rows, laid out as dbmine/kernels/regression/ says."""

    terms: Terms
    centers: Floats  # of each number, and last of the target
    sums: Numbers  # [1, 1, term, term]
    dropped: int
    warnings: list[str]
    cells: Floats | None = None  # from a warehouse: the weight of each level in each class, and last of the classes

    def __post_init__(self) -> None:
        self.rounded: Floats = np.ascontiguousarray(self.sums[0, 0].real)
        self.weight: float = self.rounded.item(0)
        squares = self.rounded.diagonal().tolist()
        if not (min(squares[: self.terms.dense]) > _LEAST_SQUARES < squares[-1] and sum(squares) < math.inf):
            self._refuse_extremes(squares)

    @property
    def means(self) -> Floats:
        """Of each number, and of the target."""
        firsts = [*range(1, self.terms.dense, self.terms.degree), -1]
        return self.centers + self.rounded[firsts, 0] / self.weight

    def _refuse_extremes(self, squares: list[float]) -> None:
        features, degree = self.terms.schema.features, self.terms.degree
        for place, column in enumerate((*features.numbers, features.target)):
            first, count = (1 + place * degree, degree) if place < self.terms.numbers else (self.terms.count, 1)
            own, remedy = squares[first : first + count], ", or lower degree" if count > 1 else ""
            if not sum(own) < math.inf:
                raise DbmineError(f'column "{column.name}" {TOO_LARGE}{remedy}')
            if min(own) <= _LEAST_SQUARES and (own[0] or self.rounded[first, 0]):
                raise DbmineError(f'column "{column.name}" {TOO_SMALL}{remedy}')


def require_room(data: Dataset, terms: Terms, outputs: int = 1, is_precise: bool = False) -> None:
    """Each thread has two matrices of all terms by all terms, and solving takes a few more."""
    nbytes = (16 if is_precise else 8) * (outputs * terms.count + 1) ** 2
    if nbytes > _SMALL_BYTES:
        remedy = "use fewer columns"
        if terms.count > 2 * terms.dense:
            sizes = np.diff(terms.starts)
            remedy = f'exclude "{data.schema.features.categories[sizes.argmax()].name}" with its {sizes.max():,} values'
        data.job.require(nbytes * (2 * data.job.threads + 3), f"fitting {outputs * terms.count:,} terms", remedy)


def typical_centers(data: Dataset, terms: Terms) -> Floats:
    centers: Floats = np.full(terms.numbers + 1, np.nan)
    for block in data.blocks():
        if typical_values(block.numbers, as_doubles(block.target), centers):
            return centers
    return np.nan_to_num(centers)


def as_doubles(target: Numbers) -> Floats:
    """Classes too, so that one compiled kernel serves all."""
    return target.astype(np.float64, copy=False)


def from_rows(data: Dataset, terms: Terms, centers: Floats, is_precise: bool = False) -> Products:
    require_room(data, terms, is_precise=is_precise)
    tally = precise_products if is_precise else cross_products

    def of_block(block: Block) -> tuple[Numbers, int]:
        rows = block.numbers, block.codes, as_doubles(block.target), block.weights
        return tally(*rows, centers, terms.degree, terms.starts, data.job.stop)

    def of_share(blocks: Iterator[Block]) -> tuple[Numbers, int] | None:
        return functools.reduce(_added, map(of_block, blocks), None)

    sums, complete = functools.reduce(_added, data.map(of_share)) or (np.zeros(0), 0)
    dropped = data.count - complete
    return Products(terms, centers, sums, dropped, [gap_warning(data, dropped, count_gaps(data))] if dropped else [])


def from_tally(data: Dataset, terms: Terms) -> Products:
    require_room(data, terms)
    cells, dropped, warnings = complete_cells(data, data.tallies["cross_products"])
    sums = sums_of_cells(terms, cells)[None, None]
    return Products(terms, np.array(cells["centers"][0].as_py()), sums, dropped, warnings)


def _added(total: tuple[Numbers, int] | None, more: tuple[Numbers, int] | None) -> tuple[Numbers, int] | None:
    if total is None or more is None:
        return total or more
    accumulate(total[0].ravel(), more[0].ravel())
    return total[0], total[1] + more[1]
