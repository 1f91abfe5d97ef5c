"""A dataset that is only tallies, made by the caller's own statement. Rows follow if a learner asks for them."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dbmine.core.jobs import Job
from dbmine.core.tables import Column
from dbmine.learning import screening
from dbmine.learning.dataset import Dataset
from dbmine.learning.problem import Problem
from dbmine.learning.vocabulary import Vocabulary, declared

_BYTES_PER_FED_BYTE = 12


def tallied(job: Job, problem: Problem, names: Sequence[str]) -> tuple[Dataset, int]:
    """From the feeds `census`, `level_census` and `names`. Also gives the number of the source's rows."""
    fed = job.rows("census")
    if not fed.count or not len(census := fed.table().filter(pc.field("is_usable"))):
        raise screening.nothing_to_learn(problem)
    count, features = pc.sum(census["row_count"]).as_py(), problem.features
    spans = {name: _span(census, name) for name in problem.counters}
    tallies = {name: _table(job, name) for name in names}
    cells = _table(job, "level_census") if features.categories else None
    by_feature = [cells.filter(pc.field("name") == name) if cells else _NO_CELLS for name in features.category_names]
    classes = _texts(features.target, census["label"]) if features.has_classes else []
    levels = [_texts(column, own["level"]) for column, own in zip(features.categories, by_feature, strict=True)]
    vocabulary = Vocabulary(features, classes, levels)
    if screening.may_count_rows(problem, count, spans):
        job.call_reserve()
    screening.refuse(problem, vocabulary, [count, *(pc.sum(own["row_count"]).as_py() or 0 for own in by_feature)], ())
    weights = np.zeros((vocabulary.starts[-1] + 1, len(classes) or 1))
    weights[-1, places(census["label"], classes)] = census["weight"]
    for start, texts, own in zip(vocabulary.starts, levels, by_feature, strict=False):
        weights[start + places(own["level"], texts), places(own["label"], classes)] = own["weight"]
    data = Dataset(job, problem, vocabulary, count, weights, None, tallies)
    return data, pc.sum(fed.table()["row_count"]).as_py()


def places(texts: pa.ChunkedArray, known: Sequence[str]) -> np.ndarray:
    """Where each text of a tally stands among a schema's classes or levels. A regression's NULL label is at 0."""
    found: np.ndarray = pc.index_in(texts.cast(pa.string()), pa.array(known, pa.string())).fill_null(0).to_numpy()
    return found


_NO_CELLS = pa.table({"level": pa.nulls(0), "label": pa.nulls(0), "row_count": np.zeros(0), "weight": np.zeros(0)})


def _table(job: Job, feed: str) -> pa.Table:
    rows = job.rows(feed)
    job.require(rows.nbytes * _BYTES_PER_FED_BYTE, "the tallies", "exclude the columns with the most different values")
    return rows.table()


def _texts(column: Column, values: pa.ChunkedArray) -> list[str]:
    return list(declared(column)) or pc.unique(values).to_pylist()


def _span(census: pa.Table, name: str) -> float:
    least, greatest = pc.min(census[f"least_{name}"]).as_py(), pc.max(census[f"greatest_{name}"]).as_py()
    return 0 if least is None else float(greatest - least + 1)
