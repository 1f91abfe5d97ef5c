from typing import Annotated

from dbmine.core.errors import DbmineError, needs_rows, suggestion
from dbmine.core.jobs import Job
from dbmine.core.parameters import Prefix, Source
from dbmine.core.plans import Plan, Run, Shape, Streamed, StreamShape
from dbmine.core.registry import table_function
from dbmine.core.tables import Column, Kind, Table, refuse_clashes
from dbmine.families.models.using.lazy import SPELT, lazy_scores
from dbmine.models import format
from dbmine.models.signature import FEED, Models, Positive, Signature, Threshold

CLASSES = Shape(classes="VARCHAR[]", positive="INTEGER")
_SCORES = {True: {"label": "INTEGER", "probabilities": "DOUBLE[]"}, False: {"value": "DOUBLE"}}
# By whether the model classifies, and whether it explains.
_SHAPES = {
    (classifies, explains): StreamShape(**scores, **({"reason": "VARCHAR"} if explains else {}))
    for classifies, scores in _SCORES.items()
    for explains in (True, False)
}


@table_function(shapes=[CLASSES, SPELT, *_SHAPES.values()], pushes_down=True)
def predict(
    model: Models,
    source: Source,
    *,
    positive: Positive = None,
    threshold: Threshold = None,
    explain: Annotated[bool, "Adds `reason`: the path through a tree, or the values that weighed most."] = False,
    prefix: Prefix = "",
) -> Plan:
    """Score rows with a model.

    Columns go by name, and are read as the model's types. One that is absent, or has a value that cannot be read so,
    is an error. A category that the model has not seen counts as missing, and each learner says how it scores a
    missing value. Each row goes to the model of its group, and gets NULLs if that has none.

    A feature that was text in training may come as BOOLEAN or as numbers: true then finds 'yes', and 7.0 finds '007'.

    In a warehouse, the model must be one that `to_sql` can write, and is read from here. Text, BOOLEANs, numbers and
    times with or without a zone cannot stand for one another there, and there is no `explain`.

    Returns:
        Every row of the source, in order, with `prediction`: a class in the target's type, or else a DOUBLE or a
        timestamp. A classifier adds `probabilities` (a MAP by class), `confidence` (the probability of the prediction)
        and `score` (that of the positive class, if there is one).

    Example:
        WITH churn AS (FROM dbmine.naive_bayes('customers', 'churned', exclude := ['customer_id']))
        FROM dbmine.predict('churn', 'customers')
    """
    signature = Signature.of(model)
    features = signature.features
    signature.refuse_decision(positive, threshold)
    added = ["prediction", *["probabilities", "confidence", "score"] * features.has_classes, *["reason"] * explain]
    refuse_clashes(source.columns, [prefix + name for name in added], "set prefix")

    def algorithm(job: Job) -> Streamed:
        from dbmine.families.models.using.predictor import predictor

        return predictor(job, signature, source, positive, threshold, explain)

    names = {name: prefix + name for name in added}
    context = {
        "features": features,
        "keys": signature.groups,
        "source": source,
        "numbers": [(_counterpart(source, column, "a feature"), column) for column in features.numbers],
        "categories": [
            *((_counterpart(source, column, "a feature"), column) for column in features.categories),
            *((_counterpart(source, column, "a group column"), column) for column in signature.groups),
        ],
        "applied": _SHAPES[features.has_classes, explain],
        "added": names,
    }
    if model.is_remote:
        raise DbmineError("the model is in a warehouse; give it as a relation, a table or a Parquet file here")
    if source.is_remote:
        if explain:
            raise needs_rows("explain := true")
        return lazy_scores(signature, source, positive, threshold, names)
    feeds = {FEED: (*format.READ, "key")}
    return Run("models/predict.sql", context, model, (*signature.groups, *signature.reads), feeds, algorithm, CLASSES)


def _counterpart(source: Table, column: Column, role: str) -> Column:
    if not (found := source.find(column.name)):
        hint = suggestion(column.name, (other.name for other in source.columns))
        raise DbmineError(f'no column "{column.name}" in {source.label}, but it is {role} of the model; {hint}')
    is_scalar = found.kind in (Kind.NUMERIC, Kind.CATEGORICAL) or found.type == column.type
    if not is_scalar or (found.kind is column.kind is Kind.NUMERIC and found.is_temporal != column.is_temporal):
        raise DbmineError(f'column "{found.name}" is {found.type} in {source.label}, but {column.type} in the model')
    return found
