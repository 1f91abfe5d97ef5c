"""The weight, mean and variance of each numeric feature in each class, from sums about a rough centre."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dbmine.core.errors import DbmineError
from dbmine.families.learners.bayes import NUMBERS_AT_ONCE
from dbmine.learning.blocks import Block
from dbmine.learning.dataset import Dataset
from dbmine.learning.remote import RemoteRows
from dbmine.learning.tallied import matrix, places
from dbmine.models.form import Floats
from dbmine.tallies.numbers import LEAST_SQUARE, TOO_LARGE, TOO_SMALL

# A centre is too rough if less than this share of the shifted squares is spread.
_LEAST_SPREAD = 1e-4


@dataclass(frozen=True)
class Moments:
    """A row for each feature. A column for each class, and a last one for all classes together."""

    weights: Floats
    means: Floats
    variances: Floats


def class_moments(data: Dataset) -> Moments:
    with np.errstate(all="ignore"):
        centers, sums = _sums(data, None)
        moments, is_rough = _moments(centers, sums)
        for _ in range(2):  # the first mean of equal values may miss them by a rounding error
            if is_rough:
                centers, sums = _sums(data, moments.means[:, -1].copy())
                moments, is_rough = _moments(centers, sums)
    if not np.isfinite(moments.variances).all() or (sums[..., 2].sum(axis=1) < LEAST_SQUARE).any():
        for column, own in zip(data.schema.features.numbers, sums, strict=True):
            if not np.isfinite(own).all():
                raise DbmineError(f'column "{column.name}" {TOO_LARGE}')
            if own[:, 1].any() and own[:, 2].sum() < LEAST_SQUARE:
                raise DbmineError(f'column "{column.name}" {TOO_SMALL}')
    return moments


def _moments(centers: Floats, sums: Floats) -> tuple[Moments, bool]:
    weights, shifted, squares = np.concatenate([sums, sums.sum(axis=1, keepdims=True)], axis=1).transpose(2, 0, 1)
    divisors = np.where(weights > 0, weights, 1)
    offsets = shifted / divisors
    spread = np.maximum(squares - shifted * offsets, 0)
    is_rough = (spread[:, -1] < _LEAST_SPREAD * squares[:, -1]).any()
    return Moments(weights, centers[:, None] + offsets, spread / divisors), is_rough


def _sums(data: Dataset, centers: Floats | None) -> tuple[Floats, Floats]:
    if data.remote:
        return _from_warehouse(data, data.remote, centers)
    return _from_tally(data) if data.tallies and centers is None else _from_rows(data, centers)


def _from_warehouse(data: Dataset, remote: RemoteRows, centers: Floats | None) -> tuple[Floats, Floats]:
    names, template = data.schema.features.number_names, "learning/remote/moments.sql"
    about = remote.centers if centers is None else dict(zip(names, centers.tolist(), strict=True))
    sums = np.zeros((len(data.schema.classes), len(names), 3))
    for start in range(0, len(names), NUMBERS_AT_ONCE):
        own = slice(start, start + NUMBERS_AT_ONCE)
        if centers is None:
            tally = remote.shared(template, {"names": names[own]}) if start else data.tallies["moments"]
        else:
            tally = remote.fetch(template, {"names": names[own], "centers": about})
        tally = tally.filter(tally["is_usable"])
        found = matrix(tally["moments"]).reshape(len(tally), -1, 3)
        np.add.at(sums[:, own], places(tally["label"], data.schema.classes), np.where(found[..., :1] > 0, found, 0))
    return np.array([about[name] for name in names]), sums.transpose(1, 0, 2) * data.class_weights[:, None]


def _from_tally(data: Dataset) -> tuple[Floats, Floats]:
    tally, names = data.tallies["class_moments"], data.schema.features.number_names
    at, labels = places(tally["name"], names), places(tally["label"], data.schema.classes)
    centers, sums = np.zeros(len(names)), np.zeros((len(names), len(data.schema.classes), 3))
    centers[at] = tally["center"]
    sums[at, labels] = np.column_stack([tally[name] for name in ("weight", "shifted", "squares")])
    return centers, sums * data.class_weights[:, None]


def _from_rows(data: Dataset, centers: Floats | None) -> tuple[Floats, Floats]:
    from dbmine.kernels.bayes import add_class_moments

    shift = _some_values(data) if centers is None else centers

    def add(blocks: Iterator[Block]) -> Floats:
        sums = np.zeros((len(shift), len(data.schema.classes), 3))
        for block in blocks:
            add_class_moments(block.numbers, block.target, block.weights, shift, sums)
        return sums

    return shift, data.total(add)


def _some_values(data: Dataset) -> Floats:
    """One of each column's own values, so that equal ones are shifted to exactly 0."""
    found = np.full(len(data.schema.features.numbers), np.nan)
    for block in data.blocks():
        firsts = block.numbers[np.arange(len(found)), np.isfinite(block.numbers).argmax(axis=1)]
        found = np.where(np.isfinite(found), found, firsts)
        if np.isfinite(found).all():
            return found
    return np.where(np.isfinite(found), found, 0)
