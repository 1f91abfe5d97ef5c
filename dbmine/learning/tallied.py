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
from dbmine.models.form import Floats
from dbmine.tallies.features import Features

_BYTES_PER_FED_BYTE = 12


def tallied(job: Job, problem: Problem, names: Sequence[str]) -> tuple[Dataset, int]:
    """From the feeds `census`, `level_census` and `names`. Also gives the number of the source's rows."""
    fed = job.rows("census")
    if not fed.count or not len(census := fed.table().filter(pc.field("is_usable"))):
        raise screening.nothing_to_learn(problem)
    count, features = pc.sum(census["row_count"]).as_py(), problem.features
    tallies = {name: _table(job, name) for name in names}
    levels = _table(job, "level_census") if features.categories else pa.table({})
    vocabulary = vocabulary_of(problem, census, levels)
    if screening.may_count_rows(problem, count, {name: span(census, name) for name in problem.counters}):
        job.call_reserve()
    present = [pc.sum(own["row_count"]).as_py() or 0 for own in _by_feature(features, levels)]
    screening.refuse(problem, vocabulary, [count, *present], ())
    data = Dataset(job, problem, vocabulary, count, census_weights(vocabulary, census, levels), None, tallies)
    return data, pc.sum(fed.table()["row_count"]).as_py()


def vocabulary_of(problem: Problem, census: pa.Table, levels: pa.Table) -> Vocabulary:
    features = problem.features
    classes = _texts(features.target, census["label"]) if features.has_classes else []
    by_feature = zip(features.categories, _by_feature(features, levels), strict=True)
    return Vocabulary(features, classes, [_texts(column, own["level"]) for column, own in by_feature])


def census_weights(vocabulary: Vocabulary, census: pa.Table, levels: pa.Table) -> Floats:
    """A dataset's `census`. The tallies may have several rows for one of its cells."""
    classes = vocabulary.classes
    weights = np.zeros((vocabulary.starts[-1] + 1, len(classes) or 1))
    np.add.at(weights[-1], places(census["label"], classes), census["weight"].to_numpy())
    by_feature = _by_feature(vocabulary.features, levels)
    for start, texts, own in zip(vocabulary.starts, vocabulary.levels, by_feature, strict=False):
        cells = start + places(own["level"], texts), places(own["label"], classes)
        np.add.at(weights, cells, own["weight"].to_numpy())
    return weights


def places(texts: pa.ChunkedArray, known: Sequence[str]) -> np.ndarray:
    """Where each text of a tally stands among a schema's classes or levels. A regression's NULL label is at 0."""
    found: np.ndarray = pc.index_in(texts.cast(pa.string()), pa.array(known, pa.string())).fill_null(0).to_numpy()
    return found


def matrix(lists: pa.ChunkedArray) -> Floats:
    """A tally's column of equally long lists, of which there is at least one. NULL is NaN."""
    values: Floats = lists.combine_chunks().flatten().to_numpy(zero_copy_only=False)
    return values.reshape(len(lists), -1)


def _by_feature(features: Features, levels: pa.Table) -> list[pa.Table]:
    return [levels.filter(pc.field("name") == name) for name in features.category_names]


def _table(job: Job, feed: str) -> pa.Table:
    rows = job.rows(feed)
    job.require(rows.nbytes * _BYTES_PER_FED_BYTE, "the tallies", "exclude the columns with the most different values")
    return rows.table()


def _texts(column: Column, values: pa.ChunkedArray) -> list[str]:
    return list(declared(column)) or pc.unique(values).to_pylist()


def span(census: pa.Table, name: str) -> float:
    least, greatest = pc.min(census[f"least_{name}"]).as_py(), pc.max(census[f"greatest_{name}"]).as_py()
    return 0 if least is None else float(greatest - least + 1)
