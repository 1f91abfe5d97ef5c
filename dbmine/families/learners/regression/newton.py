"""Maximises a likelihood by Newton's method, with a pass over the rows for each step."""

import functools
import math
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dbmine.families.learners.regression.design import Solution, solved
from dbmine.families.learners.regression.products import Products, as_doubles
from dbmine.families.learners.regression.remote import Passes
from dbmine.kernels.compiling import Flags, Ints
from dbmine.kernels.regression.products import derivatives
from dbmine.learning.blocks import Block
from dbmine.learning.dataset import Dataset
from dbmine.models.form import Floats

MOST_PASSES = 100
_VANISHED = 1e-13  # the share of a term's information that counts as none
_ROUNDING = 1e-11  # of the loss
# Near a finite maximum the variances settle. On the way to an infinite one, each step multiplies them by e.
_GROWTH = 1.5


class Optimum(NamedTuple):
    slopes: Floats  # these three are [equation, term]
    variances: Floats
    is_unbounded: Flags
    loss: float  # without the penalty
    passes: int
    has_converged: bool


@dataclass
class Objective:
    """Minus the log-likelihood, less what does not depend on the slopes, plus half the penalty."""

    data: Dataset
    products: Products
    order: Ints  # the terms that are free
    classes: Ints  # of each equation; none for counts
    l2: float

    def minimum(self, start: Floats, tolerance: float) -> Optimum:
        """It is reached when the next step would gain less than `tolerance`."""
        slopes = best = start
        least, passes, has_converged = math.inf, 0, False
        solutions: list[Solution] = []
        while passes < MOST_PASSES and not has_converged:
            sums, passes = self._pass(slopes), passes + 1
            loss = sums.item(0, 0, -1, -1) + (self._penalise(sums, slopes) if self.l2 else 0)
            if solutions and not loss <= least + _ROUNDING * abs(least) + tolerance:
                slopes = best + (slopes - best) / 4
                continue
            sums[0, 0, -1, -1] = 0
            solution = solved(self.data.job, self.products, sums, self.order, _VANISHED)
            best, least, solutions = slopes, loss, [*solutions[-1:], solution]
            slopes, has_converged = best + solution.slopes, -solution.left <= tolerance
        variances, slopes = solutions[-1].variances, slopes if has_converged else best
        is_unbounded = (variances > _GROWTH * solutions[0].variances) | (solutions[-1].vagueness > variances)
        if self.l2:
            least -= float((best * self._pull(best)).sum()) / 2
        return Optimum(slopes, variances, is_unbounded & (has_converged and not self.l2), least, passes, has_converged)

    def _pass(self, slopes: Floats) -> Floats:
        if rows := self.data.remote:
            return Passes(self.data, rows, self.products.terms).derivatives(self.products.centers, slopes, self.classes)
        return self.data.total(functools.partial(self._derivatives, slopes))

    def _derivatives(self, slopes: Floats, blocks: Iterator[Block]) -> Floats:
        fixed = self.products.centers, self.products.terms.starts, slopes, self.classes, self.data.job.stop
        each = (derivatives(b.numbers, b.codes, as_doubles(b.target), b.weights, *fixed) for b in blocks)
        return functools.reduce(operator.iadd, each, next(each, np.zeros(1)))

    @functools.cached_property
    def _coupling(self) -> Floats:
        """With more than two classes, the penalty is on the slopes less their mean over all classes."""
        count = len(self.classes)
        return self.l2 * (np.eye(count) - 1 / (count + 1) if count > 1 else np.eye(1))

    def _pull(self, slopes: Floats) -> Floats:
        """The gradient of the penalty."""
        pull = self._coupling @ slopes
        pull[:, 0] = 0
        return pull

    def _penalise(self, sums: Floats, slopes: Floats) -> float:
        pull, terms, equations = self._pull(slopes), np.arange(1, slopes.shape[1]), np.arange(len(slopes))
        sums[:, :, terms, terms] += self._coupling[:, :, None]
        sums[equations, equations, -1, :-1] -= pull
        return float((slopes * pull).sum()) / 2
