"""Scores the chunks of rows that stream past, each row with the model of its group."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from dbmine.core.jobs import Job
from dbmine.core.plans import Streamed
from dbmine.models import format
from dbmine.models.form import Codes
from dbmine.models.scoring import Decision, Scorer, common_schema
from dbmine.models.signature import FEED, Signature


def predictor(job: Job, signature: Signature, positive: str | None, threshold: float | None, explain: bool) -> Streamed:
    """A chunk has the numbers, then the categories, then the group columns. The one row has the classes."""
    models = format.read(job, FEED, signature.features)
    keys = [tuple(key) for array in job.rows(FEED).column("key") for key in array.to_pylist()] if models else []
    if not models or len(set(keys)) < len(keys):
        raise signature.miscounted(max(map(keys.count, keys), default=0))
    schema = common_schema([model.form.schema for model in models])
    job.require(12 * len(models) * schema.starts[-1], "the levels of all groups' models", "score fewer groups at once")
    scorer, decision = (
        Scorer([model.form for model in models], schema),
        Decision.of(models, schema, positive, threshold),
    )
    lookups, router, width = [*map(_Lookup, schema.levels)], _Router(keys), len(schema.features.numbers)

    def apply(chunk: pa.StructArray) -> pa.StructArray:
        columns, size = chunk.flatten(), len(chunk)
        numbers, codes = np.empty((width, size)), np.empty((len(lookups), size), np.int32)
        for place in range(width):
            numbers[place] = columns[place].to_numpy(zero_copy_only=False)
        for place, lookup in enumerate(lookups):
            codes[place] = lookup(columns[width + place])
        which, is_unseen = router.models(columns[width + len(lookups) :], size)
        scores = scorer.score(numbers, codes, which)
        fields: dict[str, Any]
        if schema.classes:
            labels = decision.classes(scores)
            offsets = np.arange(0, scores.size + 1, len(scores), dtype=np.int32)
            fields = {"label": labels, "probabilities": pa.ListArray.from_arrays(offsets, scores.T.ravel())}
        else:
            labels, fields = np.zeros(size, np.int32), {"value": pa.array(scores[0], from_pandas=True)}
        if explain:
            fields["reason"] = pa.array(scorer.reasons(numbers, codes, which, labels), pa.string())
        return pa.StructArray.from_arrays(list(fields.values()), list(fields), mask=is_unseen)

    classes = pa.array([schema.classes], pa.list_(pa.string()))
    return Streamed(pa.table({"classes": classes, "positive": pa.array([decision.positive], pa.int32())}), apply)


class _Lookup:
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


class _Router:
    """Finds the model of each row's group. Keys are narrowed a column at a time, so that their numbers stay small."""

    def __init__(self, keys: list[tuple[str | None, ...]]) -> None:
        self._steps: list[tuple[_Lookup, int, NDArray[np.int64]]] = []
        places = np.zeros(len(keys), np.int64)
        for values in zip(*keys, strict=True):
            texts = list(dict.fromkeys(values))
            lookup = _Lookup(texts)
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
