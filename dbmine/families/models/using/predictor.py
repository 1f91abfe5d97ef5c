"""Scores the chunks of rows that stream past, each row with the model of its group."""

from typing import Any

import numpy as np
import pyarrow as pa

from dbmine.core.jobs import Job
from dbmine.core.plans import Streamed
from dbmine.core.tables import Table
from dbmine.models import format
from dbmine.models.lookup import Router, lookup_for, matrices
from dbmine.models.scoring import Decision, Scorer, common_schema
from dbmine.models.signature import FEED, Signature


def predictor(
    job: Job, signature: Signature, source: Table, positive: str | None, threshold: float | None, explain: bool
) -> Streamed:
    """A chunk has the numbers, then the categories, then the group columns. The one row has the classes."""
    models = format.read(job, FEED, signature.features)
    keys = [tuple(key) for array in job.rows(FEED).column("key") for key in array.to_pylist()] if models else []
    if not models or len(set(keys)) < len(keys):
        raise signature.miscounted(max(map(keys.count, keys), default=0))
    schema = common_schema([model.form.schema for model in models])
    job.require(12 * len(models) * schema.starts[-1], "the levels of all groups' models", "score fewer groups at once")
    scorer = Scorer([model.form for model in models], schema)
    decision = Decision.of(models, schema, positive, threshold)
    categories = zip(schema.levels, schema.features.categories, strict=True)
    lookups = [lookup_for(levels, column, source.column(column.name)) for levels, column in categories]
    router, width = Router(keys), len(schema.features.numbers)

    def apply(chunk: pa.StructArray) -> pa.StructArray:
        columns, size = chunk.flatten(), len(chunk)
        numbers, codes = matrices(columns, width, lookups)
        which, is_unseen = router.models(columns[width + len(lookups) :], size)
        scores = scorer.score(numbers, codes, which)
        fields: dict[str, Any]
        if schema.classes:
            labels = decision.classes(scores)
            if np.isnan(scores[0].sum()):  # some rows give the model nothing to go by
                is_unseen = pa.array(np.isnan(scores[0]) | (False if is_unseen is None else np.array(is_unseen)))
            offsets = np.arange(0, scores.size + 1, len(scores), dtype=np.int32)
            fields = {"label": labels, "probabilities": pa.ListArray.from_arrays(offsets, scores.T.ravel())}
        else:
            labels, fields = np.zeros(size, np.int32), {"value": pa.array(scores[0], from_pandas=True)}
        if explain:
            fields["reason"] = pa.array(scorer.reasons(numbers, codes, which, labels), pa.string())
        return pa.StructArray.from_arrays(list(fields.values()), list(fields), mask=is_unseen)

    classes = pa.array([schema.classes], pa.list_(pa.string()))
    return Streamed(pa.table({"classes": classes, "positive": pa.array([decision.positive], pa.int32())}), apply)
