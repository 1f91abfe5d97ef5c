"""What a column's values in order can tell, whether they are here or in a warehouse."""

import abc
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Numbers: TypeAlias = NDArray[Any]
Tally: TypeAlias = tuple[Numbers, NDArray[np.int64]]  # different values in ascending order, and their counts


class Tie(NamedTuple):
    """All copies of a value: the ranks from `start` to `stop`."""

    value: float
    start: int
    stop: int


class Ranked(abc.ABC):
    """A column's finite values. Infinities are only counted, and NULL and NaN are missing."""

    count: int
    missing: int
    below: int  # how often -inf occurs
    above: int

    @abc.abstractmethod
    def at(self, ranks: Sequence[int] | NDArray[np.int64]) -> Numbers:
        """The values at these places of the ascending order, from 0."""

    @abc.abstractmethod
    def ties(self) -> Callable[[int], Tie]:
        """Finds the tie at each rank that it is given. No rank may lie before the tie that it last found."""

    @abc.abstractmethod
    def summed(self, cuts: NDArray[np.float64]) -> Iterator[Tally]:
        """All values in ascending blocks. A mean may stand for neighbours, unless one of `cuts` parts them."""

    def quantiles(self, shares: Sequence[float] | NDArray[np.float64]) -> NDArray[np.float64]:
        return quantiles(self.at, self.count, shares)


def quantiles(
    at: Callable[[NDArray[np.int64]], Numbers], count: int, shares: Sequence[float] | NDArray[np.float64]
) -> NDArray[np.float64]:
    """Interpolated as numpy's and `quantile_cont` are. `at` gives the values at ranks; there must be one."""
    places = np.asarray(shares) * (count - 1)
    lower = np.floor(places).astype(np.int64)
    low, high = at(np.append(lower, np.ceil(places).astype(np.int64))).astype(np.float64).reshape(2, -1)
    share = places - lower
    with np.errstate(over="ignore", invalid="ignore"):
        gap = high - low
        between = np.where(np.isfinite(gap), low + gap * share, low * (1 - share) + high * share)
    return np.asarray(between, np.float64)
