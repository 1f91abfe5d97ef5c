"""Finds the codes and the groups of rows that stream past."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dbmine.core.tables import Column, Kind
from dbmine.models.form import Codes, Floats

# The texts that DuckDB casts to a BOOLEAN.
_TRUTHS = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(("false", "f", "no", "n", "0"), False)
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?")


class Lookup:
    """Finds the places of values among texts, in whichever type they are fed. What is not there gets -1."""

    def __init__(self, texts: Sequence[str | None]) -> None:
        self._texts = pa.array(texts, pa.string())
        self._options: dict[pa.DataType, Any] = {}

    def __call__(self, values: pa.Array) -> Codes:
        if (options := self._options.get(values.type)) is None:
            options = self._options[values.type] = pc.SetLookupOptions(self._texts.cast(values.type))
        places = pc.call_function("index_in", [values], options)
        codes: Codes = (places.fill_null(-1) if places.null_count else places).to_numpy()
        return codes


class LooseLookup(Lookup):
    """For a column that was text in training, and has been read as BOOLEAN or as numbers since: true finds 'yes'."""

    def __init__(self, texts: Sequence[str], column: Column) -> None:
        super().__init__(texts)
        self._meaning = _truth if column.type == "BOOLEAN" else _number
        meanings = [*map(self._meaning, texts)]
        counts = Counter(meanings)
        self._places = {own: place for place, own in enumerate(meanings) if own is not None and counts[own] == 1}

    def __call__(self, values: pa.Array) -> Codes:
        found = values.dictionary_encode()
        exact = zip(found.dictionary.to_pylist(), super().__call__(found.dictionary).tolist(), strict=True)
        places = [place if place >= 0 else self._places.get(self._meaning(text), -1) for text, place in exact]
        codes: Codes = np.array([*places, -1], np.int32)[found.indices.fill_null(-1).to_numpy()]
        return codes


def lookup_for(texts: Sequence[str], trained: Column, given: Column) -> Lookup:
    is_retyped = given.type == "BOOLEAN" or (given.kind is Kind.NUMERIC and not given.is_temporal)
    return LooseLookup(texts, given) if trained.type == "VARCHAR" and is_retyped else Lookup(texts)


def _truth(text: str) -> object:
    return _TRUTHS.get(text.lower())


def _number(text: str) -> object:
    return Decimal(text) if _NUMBER.fullmatch(text) else None


def matrices(columns: Sequence[pa.Array], width: int, lookups: Sequence[Lookup]) -> tuple[Floats, Codes]:
    """The first `width` columns as numbers, and the next ones as codes."""
    size = len(columns[0])
    numbers, codes = np.empty((width, size)), np.empty((len(lookups), size), np.int32)
    for place in range(width):
        numbers[place] = columns[place].to_numpy(zero_copy_only=False)
    for place, lookup in enumerate(lookups):
        codes[place] = lookup(columns[width + place])
    return numbers, codes


class Router:
    """Finds the model of each row's group. Keys are narrowed a column at a time, so that their numbers stay small."""

    def __init__(self, keys: list[tuple[str | None, ...]]) -> None:
        self._steps: list[tuple[Lookup, int, NDArray[np.int64]]] = []
        places = np.zeros(len(keys), np.int64)
        for values in zip(*keys, strict=True):
            texts = list(dict.fromkeys(values))
            lookup = Lookup(texts)
            known, places = np.unique(places * len(texts) + lookup(pa.array(values, pa.string())), return_inverse=True)
            self._steps.append((lookup, len(texts), known))
        self._models = np.argsort(places).astype(np.int32)

    def models(self, columns: Sequence[pa.Array], size: int) -> tuple[Codes, pa.Array | None]:
        """Some model for every row, and the rows whose group has none."""
        if not self._steps:
            return np.zeros(size, np.int32), None
        places, is_unseen = np.zeros(size, np.int64), np.zeros(size, np.bool_)
        for values, (lookup, count, known) in zip(columns, self._steps, strict=True):
            codes = lookup(values)
            wanted = places * count + codes
            places = np.minimum(known.searchsorted(wanted), len(known) - 1)
            is_unseen |= (codes < 0) | (known[places] != wanted)
        return self._models[places], pa.array(is_unseen) if is_unseen.any() else None
