import functools
import re
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import pyarrow as pa

from dbmine.core.errors import DbmineError, listing
from dbmine.core.jobs import Job
from dbmine.core.parameters import GroupBy, Source, Weight
from dbmine.core.plans import NO_ROWS, Deferred, Plan, Run, Shape
from dbmine.core.records import fed_records, table_of
from dbmine.core.registry import table_function
from dbmine.core.tables import Column, folded, refuse_clashes
from dbmine.families.evaluation.judging import classes
from dbmine.families.evaluation.judging.columns import (
    Actual,
    Positive,
    class_column,
    distinct,
    holds_numbers,
)
from dbmine.families.evaluation.judging.curve import curve
from dbmine.families.evaluation.judging.remote_scores import RemoteScores
from dbmine.families.evaluation.measures.ranking import area_under

SUMMARY = Shape(auc="DOUBLE", positive="VARCHAR", n="BIGINT", n_skipped="BIGINT")
CURVE = Shape(**dict.fromkeys(("threshold", "fpr", "tpr", "precision", "lift"), "DOUBLE[]"), **SUMMARY.columns)
_PROBABILITIES = re.compile(r"MAP\((.*), (?:DOUBLE|FLOAT|DECIMAL\(\d+, ?\d+\))\)", re.S)
# Classes of other types are fed as text, which takes longer.
_PLAIN_TYPES = ("BOOLEAN", "TINYINT", "UTINYINT", "SMALLINT", "INTEGER", "BIGINT", "FLOAT", "DOUBLE")
# A score still counts as a probability after it was stored as a FLOAT, or rounded to two places.
_ROUNDING = 0.00501


@table_function(shapes=[CURVE, SUMMARY], pushes_down=True)
def roc(
    source: Source,
    actual: Actual,
    score: Annotated[str, "The numeric column that is higher where the positive class is likelier."],
    *,
    positive: Positive = None,
    output: Annotated[Literal["curve", "summary"], "A row per threshold, or one row with the AUC."] = "curve",
    weight: Weight = None,
    group_by: GroupBy = None,
) -> Plan:
    """Trace the ROC, precision-recall and lift curves of a score, and find the area under the first.

    Each point calls a row positive if its score is at least `threshold`. `lift` is `precision` over the share
    of positive rows. `auc` is the chance that a positive row outscores a negative one, where a tie counts half.
    Without both kinds of row it is NULL, like every undefined rate. The curve uses the `n` rows that have
    a class, a score and a weight; `n_skipped` counts the others.

    Unless `positive` is named, and if the source has the MAP `probabilities` that `predict` adds (with the score's
    prefix), the positive class is the one whose probability the score is, to two places. Otherwise it is chosen as in
    `classification_metrics`, and must be named if there are more than two classes.

    The summary works in bounded memory on any number of rows. The curve needs 48 bytes per different score.
    From a warehouse it may have a million points in all; round the score to have fewer.

    Returns:
        `threshold`, `fpr`, `tpr`, `precision`, `lift`, `auc`, `positive`, `n`, `n_skipped`: a first row at
        infinity, where nothing is positive, then a row per different score, descending.
        With `output := 'summary'`: `auc`, `positive`, `n`, `n_skipped`.

    Example:
        FROM dbmine.roc('scored', 'churned', 'score')
    """
    groups, weights = source.pick(group_by), source.weights(weight)
    labels, scores = class_column(source, actual), source.numeric(score)
    shape = SUMMARY if output == "summary" else CURVE
    refuse_clashes(groups, shape.columns, "rename it")
    prefixed = source.find(folded(scores.name).removesuffix("score") + "probabilities")
    offered = (prefixed or source.find("probabilities")) if positive is None else None
    map_type = _PROBABILITIES.fullmatch(offered.type) if offered else None
    probabilities = offered if map_type else None
    context = {
        "actual": labels,
        "as_numbers": holds_numbers(labels),
        "is_fed_as_is": labels.type in _PLAIN_TYPES,
        "score": scores,
        "weight": weights,
        "probabilities": probabilities,
        "key_type": map_type and map_type[1],
    }
    feeds = {
        "scores": ("group_id", "actual", "score", *(["weight"] if weights else [])),
        "group_classes": ("group_id", "label", "row_count", "n", "gap", "rest_gap"),
        "classes": (*classes.FEED, "gap", "rest_gap"),
    }
    remote = RemoteScores(labels.type if labels.type in _PLAIN_TYPES else "VARCHAR", weights is not None)
    reads = distinct(labels, scores, weights, probabilities)
    trace = functools.partial(_traced, labels, positive, shape, remote)
    tallied = ("group_classes", "classes")
    return Run("evaluation/roc.sql", context, source, reads, feeds, trace, shape, groups, scans=2, tallied=tallied)


def _traced(actual: Column, named: str | None, shape: Shape, remote: RemoteScores, job: Job) -> pa.Table | Deferred:
    from dbmine.families.evaluation.judging.scores import score_tallies

    if not job.rows("group_classes").count:
        return NO_ROWS
    known = classes.Classes.fed(job, actual, f'column "{actual.name}"')
    here, overall = fed_records(job, "group_classes"), fed_records(job, "classes")
    # Each group may have been scored by a model of its own.
    positive = _scored_class(here)
    if positive is None and overall:
        positive = _scored_class(overall)
        positive = known.positive(named) if positive is None else positive
        if positive is None:
            raise DbmineError(
                f'the classes of column "{actual.name}" are {listing(known.labels)}; '
                "name the one that a high score stands for in positive"
            )
    n = sum(record["n"] for record in here if record["label"] is not None)
    facts = {"positive": positive, "n": n, "n_skipped": sum(record["row_count"] for record in here) - n}
    if job.is_remote and shape is SUMMARY:
        return table_of([{"auc": remote.area(job, positive), **facts}], SUMMARY)
    tallies = remote.tallies(job, positive) if job.is_remote else score_tallies(job, job.rows("scores"), positive)
    if shape is SUMMARY:
        return table_of([{"auc": area_under(tallies), **facts}], SUMMARY)
    row = table_of([facts], SUMMARY)
    return curve(job, tallies, {name: row[name][0] for name in facts})


def _scored_class(tallies: Sequence[dict[str, Any]]) -> str | None:
    """The class whose probability the score is, if there is just one."""
    misfits = {
        own["label"]: max([own["gap"], *(other["rest_gap"] or 0 for other in tallies if other is not own)])
        for own in tallies
        if own["gap"] is not None and own["gap"] <= _ROUNDING
    }
    least = min([_ROUNDING, *misfits.values()])
    best = [label for label, misfit in misfits.items() if misfit == least]
    return best[0] if len(best) == 1 else None
