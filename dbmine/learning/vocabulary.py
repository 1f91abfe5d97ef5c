"""Every class and category of a source. A dataset has those of its own rows, in their order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from dbmine.core.tables import Column
from dbmine.models.schema import Schema
from dbmine.tallies.features import Features
from dbmine.tallies.labels import level_order

_REMEMBERED = 64


@dataclass(frozen=True)
class Narrowing:
    schema: Schema
    classes: NDArray[np.intp]  # the vocabulary's code of each class in the schema
    entries: NDArray[np.intp]  # the same for all levels, one feature after another
    bounds: list[int]  # where each feature's entries start, and where the last end
    class_codes: NDArray[np.int32]  # the other way round, with -1 for what the schema lacks
    entry_codes: NDArray[np.int32]


class Vocabulary:
    """Codes count in the order in which the values were met. An entry is a level's code plus its feature's start."""

    def __init__(
        self,
        features: Features,
        classes: Sequence[str],
        levels: Sequence[Sequence[str]],
        class_totals: Mapping[str, float] | None = None,
    ) -> None:
        self.features, self.classes, self.levels = features, classes, levels
        self.class_totals = class_totals  # where there are groups, each class's weight in them all
        self.starts = np.cumsum([0, *map(len, levels)])
        self._class_order = _order(features.target, classes)
        self._orders = [_order(column, own) for column, own in zip(features.categories, levels, strict=True)]
        self._narrowings: dict[bytes, Narrowing] = {}

    def narrowed(self, has_class: NDArray[np.bool_], has_entry: NDArray[np.bool_]) -> Narrowing:
        """To the values that occur, and those that an ENUM declares. Groups and folds mostly share the answer."""
        key = has_class.tobytes() + has_entry.tobytes()
        if key not in self._narrowings:
            if len(self._narrowings) == _REMEMBERED:
                self._narrowings.clear()
            self._narrowings[key] = self._narrow(has_class, has_entry)
        return self._narrowings[key]

    def _narrow(self, has_class: NDArray[np.bool_], has_entry: NDArray[np.bool_]) -> Narrowing:
        classes = _kept(self.features.target, self._class_order, has_class)
        class_codes = np.full(len(has_class), -1, np.int32)
        class_codes[classes] = np.arange(len(classes))
        entries, levels, entry_codes = [np.zeros(0, np.intp)], [], np.full(len(has_entry), -1, np.int32)
        for column, texts, order, start in zip(
            self.features.categories, self.levels, self._orders, self.starts, strict=False
        ):
            kept = _kept(column, order, has_entry[start:])
            entries.append(start + kept)
            entry_codes[entries[-1]] = np.arange(len(kept))
            levels.append(tuple(texts[code] for code in kept.tolist()))
        schema = Schema(self.features, tuple(self.classes[code] for code in classes.tolist()), tuple(levels))
        bounds = np.cumsum(list(map(len, entries))).tolist()
        classes = classes if self.features.has_classes else np.zeros(1, np.intp)
        return Narrowing(schema, classes, np.concatenate(entries), bounds, class_codes, entry_codes)


def declared(column: Column) -> tuple[str, ...]:
    """The values that count even if no row has them."""
    return (column.levels or ()) if column.type != "BOOLEAN" else ()


def _order(column: Column, texts: Sequence[str]) -> NDArray[np.intp]:
    key = level_order(column)
    return np.array(sorted(range(len(texts)), key=lambda code: key(texts[code])), np.intp)


def _kept(column: Column, order: NDArray[np.intp], occurs: NDArray[np.bool_]) -> NDArray[np.intp]:
    return order if column.type.startswith("ENUM") else order[occurs[order]]
