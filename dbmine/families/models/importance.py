import numpy as np
import pyarrow as pa

from dbmine.core.plans import Plan, Shape
from dbmine.core.registry import table_function
from dbmine.models.format import Model
from dbmine.models.signature import Models, Signature

IMPORTANCE = Shape(column_name="VARCHAR", importance="DOUBLE")


@table_function(shapes=[IMPORTANCE])
def importance(model: Models) -> Plan:
    """Rank a model's features by how much it relies on them.

    - A tree: the information gained by the splits on the feature, each weighted by its rows
    - Naive Bayes: the information that the feature's fitted distributions hold about the class
    - A regression: the standard deviation, over the training rows, of the feature's part in the linear predictor

    Returns:
        `column_name` and `importance`, from the greatest down, and equals in the columns' order.
        The importances add up to 1, unless all are 0.

    Example:
        WITH churn AS (FROM dbmine.naive_bayes('customers', 'churned', exclude := ['customer_id']))
        FROM dbmine.importance('churn')
    """
    return Signature.of(model).run(_ranked, IMPORTANCE)


def _ranked(model: Model) -> pa.Table:
    amounts = model.form.importance()
    shares = amounts / (amounts.sum() or 1)
    names = [column.name for column in model.form.schema.features.columns]
    return pa.table({"column_name": names, "importance": shares}).take(np.argsort(-shares.round(12), kind="stable"))
