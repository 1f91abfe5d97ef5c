"""A tree of probabilistic concepts. A row goes down to the child that it makes most useful, and ends at a class."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dbmine.core.tables import Column
from dbmine.kernels.incremental.concepts import NONE, OVERLAP, Concepts
from dbmine.kernels.incremental.operators import classify
from dbmine.models.form import Codes, Floats, Form, Scoring
from dbmine.models.forms.exemplars import as_points, by_model, certainly, loaded_scaling, scaling_arrays
from dbmine.models.schema import Schema, shown_bell
from dbmine.models.stored import Stored
from dbmine.proximity.matrix import Ints
from dbmine.proximity.scaling import Scaling

_TRAITS = 3
_SHOWN = 200
_COUNTED = ("sizes", "known", "means", "squares", "tallies")


@dataclass(frozen=True, eq=False)
class Hierarchy:
    """Concepts level by level from the root, and children in the order of their parents."""

    concepts: Concepts
    parents: Ints

    @classmethod
    def of(cls, counted: Sequence[Floats], parents: Ints, starts: Ints, acuities: Floats) -> "Hierarchy":
        firsts, nexts = np.full((2, len(parents)), NONE, np.int32)
        is_later = np.append(False, parents[1:] == parents[:-1])
        eldest = np.flatnonzero(~is_later)[1:]
        firsts[parents[eldest]], nexts[np.flatnonzero(is_later) - 1] = eldest, np.flatnonzero(is_later)
        sizes, known, means, squares, tallies = counted
        return cls(Concepts(sizes, known, means, squares, tallies, firsts, nexts, starts, acuities), parents)

    @classmethod
    def among(cls, concepts: Concepts, nodes: Ints, parents: Ints) -> "Hierarchy":
        counted = [getattr(concepts, name)[nodes] for name in _COUNTED]
        return cls.of(counted, parents, concepts.starts, concepts.acuities)

    def leading_to(self, ends: Ints) -> tuple["Hierarchy", Ints]:
        """Only these nodes and their ancestors, with their former places."""
        is_kept = np.zeros(len(self.parents), bool)
        while len(ends):
            is_kept[ends] = True
            ends = np.unique(self.parents[ends[ends > 0]])
        kept = np.flatnonzero(is_kept)
        return self.among(self.concepts, kept, np.append(NONE, kept.searchsorted(self.parents[kept[1:]]))), kept

    def leaves_of(self, points: Floats) -> Ints:
        return classify(self.concepts, points, len(self.parents))

    @functools.cached_property
    def depths(self) -> Ints:
        ends = [0, 1]
        while ends[-1] < len(self.parents):
            ends.append(int(self.parents.searchsorted(ends[-1])))
        return np.repeat(np.arange(len(ends) - 1), np.diff(ends))

    @functools.cached_property
    def chances(self) -> Floats:
        """For each concept and column, that of guessing a value right."""
        own, width = self.concepts, len(self.concepts.acuities)
        chances = own.squares / np.maximum(own.known, 1) ** 2
        chances[:, :width] = OVERLAP / np.maximum(self._deviations, own.acuities)
        return np.where(own.known > 0, chances, 0)

    def descriptions(self, axes: Sequence[Column], levels: Sequence[Sequence[str]], scaling: Scaling) -> list[str]:
        """Of each concept: the columns in which it departs most from its parent."""
        own, width, above = self.concepts, len(self.concepts.acuities), np.maximum(self.parents, 0)
        departures, modes = np.zeros(own.known.shape), np.zeros(own.known.shape, np.int64)
        spreads = np.maximum(self._deviations[above], own.acuities)
        departures[:, :width] = np.abs(own.means - own.means[above]) / spreads
        figures = np.zeros(own.known.shape)  # a number's mean, or the share of a category's mode
        figures[:, :width] = own.means * scaling.spreads[:width] + scaling.shifts[:width]
        for axis, tallies in enumerate(np.split(own.tallies, own.starts[1:], axis=1)[:-1], width):
            if tallies.size:
                modes[:, axis], known = tallies.argmax(axis=1), np.maximum(own.known[:, axis], 1)
                figures[:, axis], usual = tallies.max(axis=1) / known, tallies[above, modes[:, axis]] / known[above]
                departures[:, axis] = (figures[:, axis] - usual) / np.sqrt(np.maximum(usual * (1 - usual), 1e-12))
        departures = np.where(own.known > 0, departures.round(9), 0)
        deviations = self._deviations * scaling.spreads[:width]

        def trait(node: int, axis: int) -> str:
            if axis < width:
                return shown_bell(axes[axis], figures[node, axis], deviations[node, axis])
            return f"{axes[axis].name} = {levels[axis - width][modes[node, axis]]} ({figures[node, axis]:.0%})"

        strongest = np.argsort(-departures, axis=1, kind="stable")[:, :_TRAITS].tolist()
        return ["all rows"] + [
            ", ".join(trait(node, axis) for axis in strongest[node] if departures[node, axis] > 0) or "like its parent"
            for node in range(1, len(strongest))
        ]

    @functools.cached_property
    def _deviations(self) -> Floats:
        width = len(self.concepts.acuities)
        deviations: Floats = np.sqrt(self.concepts.squares[:, :width] / np.maximum(self.concepts.known[:, :width], 1))
        return deviations


@dataclass(frozen=True, eq=False)
class Taxonomy(Form):
    name = "concepts"

    schema: Schema
    scaling: Scaling
    hierarchy: Hierarchy
    classes: Ints  # the place of each leaf's class

    @classmethod
    def load(cls, schema: Schema, stored: Stored) -> Self:
        width, numbers = len(schema.features.columns), len(schema.features.numbers)
        parents = stored.integers("parents", -1, low=NONE, high=2**31)
        count = len(parents)
        is_tree = count and (parents < np.arange(count)).all() and (parents[1:] >= np.maximum(parents[:-1], 0)).all()
        stored.require(is_tree, '"parents" is no tree')
        shapes = ((), (width,), (numbers,), (width,), (int(schema.starts[-1]),))
        counted = [
            stored.floats(name, count, *shape, low=-np.inf if name == "means" else 0)
            for name, shape in zip(_COUNTED, shapes, strict=True)
        ]
        hierarchy = Hierarchy.of(counted, parents, schema.starts, stored.floats("acuities", numbers, low=1e-300))
        classes = stored.integers("classes", count, low=0, high=len(schema.classes) - 1)
        scaling = loaded_scaling(stored, width)
        keeps_codes = not (scaling.logged or scaling.ladders or scaling.shifts[numbers:].any())
        stored.require(keeps_codes and (scaling.spreads[numbers:] == 1).all(), "it scales a category")
        return cls(schema, scaling, hierarchy, classes)

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        own = {name: getattr(self.hierarchy.concepts, name) for name in (*_COUNTED, "acuities")}
        return {**scaling_arrays(self.scaling), **own, "parents": self.hierarchy.parents, "classes": self.classes}

    @classmethod
    def scoring(cls, forms: Sequence[Self]) -> Scoring:
        def score(form: Self, points: Floats) -> Floats:
            return certainly(form.classes[form._leaves(points)], form.schema.outputs)

        return by_model(forms, score)

    def description(self) -> str:
        concepts, lines, waiting = self.hierarchy.concepts, list[str](), [0]
        while waiting and len(lines) < _SHOWN:
            node = waiting.pop()
            waiting += [link for link in (concepts.nexts[node], concepts.firsts[node]) if link != NONE]
            label = f"{self.schema.classes[self.classes[node]]}: " * (int(concepts.firsts[node]) == NONE)
            indent = "  " * int(self.hierarchy.depths[node])
            lines.append(f"{indent}{label}{self._descriptions[node]} [{concepts.sizes[node]:,.0f}]")
        return "\n".join(lines + [f"and {len(self.classes) - _SHOWN:,} more"] * bool(waiting))

    def reasons(self, numbers: Floats, codes: Codes, predicted: Codes) -> list[str]:
        return [f"best fits {self._descriptions[leaf]}" for leaf in self._leaves(as_points(numbers, codes))]

    def importance(self) -> Floats:
        """How much likelier a value is guessed right in the classes than in all rows."""
        concepts, chances = self.hierarchy.concepts, self.hierarchy.chances
        gains = ((chances - chances[0]) * concepts.known)[concepts.firsts == NONE].sum(axis=0)
        gains = np.maximum(gains / np.maximum(concepts.known[0], 1), 0)
        return np.array(gains[self.schema.order])

    def _leaves(self, points: Floats) -> Ints:
        return self.hierarchy.leaves_of(self.scaling.apply(points))

    @functools.cached_property
    def _descriptions(self) -> list[str]:
        features = self.schema.features
        return self.hierarchy.descriptions((*features.numbers, *features.categories), self.schema.levels, self.scaling)


FORM = Taxonomy
