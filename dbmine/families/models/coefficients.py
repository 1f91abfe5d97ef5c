from typing import Annotated

import pyarrow as pa

from dbmine.core.parameters import Range
from dbmine.core.plans import Plan, Shape
from dbmine.core.registry import table_function
from dbmine.models.format import Model
from dbmine.models.signature import Models, Signature

_FIGURES = dict.fromkeys(("estimate", "std_error", "statistic", "p_value", "lower", "upper"), "DOUBLE")
COEFFICIENTS = Shape(term="VARCHAR", **_FIGURES)
BY_CLASS = Shape(**COEFFICIENTS.columns, **{"class": "VARCHAR"})


@table_function(shapes=[COEFFICIENTS, BY_CLASS])
def coefficients(
    model: Models,
    *,
    confidence: Annotated[float, Range(0, 0.999999, above=True), "The level of the intervals."] = 0.95,
) -> Plan:
    """List the terms of a regression, with their standard errors, tests and intervals.

    Returns:
        `term`, `estimate`, `std_error`, `statistic` (t for a linear regression, otherwise Wald's z), `p_value`, and the
        interval from `lower` to `upper`; for a classifier also the `class` whose log odds the term belongs to.
        `(intercept)` is first, and the others follow their columns. What cannot be estimated is NULL.

    Example:
        WITH churn AS (FROM dbmine.logistic_regression('customers', 'churned', exclude := ['customer_id']))
        FROM dbmine.coefficients('churn')
    """
    signature = Signature.of(model)

    def listed(model: Model) -> pa.Table:
        found = model.form.coefficients(confidence)
        return found.append_column("class", pa.array(model.form.schema.classes, pa.string()).take(found["label"]))

    return signature.run(listed, BY_CLASS if signature.features.has_classes else COEFFICIENTS, labels="class")
