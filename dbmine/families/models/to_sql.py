from typing import Annotated, Literal

import pyarrow as pa

from dbmine.core.plans import Plan, Shape
from dbmine.core.records import table_of
from dbmine.core.registry import table_function
from dbmine.families.models.using.expression import expressions
from dbmine.models.format import Model
from dbmine.models.scoring import Decision, common_schema
from dbmine.models.signature import Models, Positive, Signature, Threshold

EXPRESSIONS = Shape(expression="VARCHAR", score="VARCHAR")


@table_function(shapes=[EXPRESSIONS])
def to_sql(
    model: Models,
    dialect: Annotated[Literal["duckdb", "postgres", "spark"], "The engine that is to run it."] = "duckdb",
    *,
    positive: Positive = None,
    threshold: Threshold = None,
) -> Plan:
    """Write a model as an expression of plain SQL, which scores with no dbmine installed.

    It gives the predictions of `predict`, for missing values and unseen categories too, where the columns have the
    names and types that they had in training. Engines limit how deeply an expression may nest, so a tree of several
    hundred levels may be refused there.

    Returns:
        A row for each model, with `expression`, which is the prediction, and `score`, which is the probability of the
        positive class if there is one.

    Example:
        WITH churn AS (FROM dbmine.naive_bayes('customers', 'churned', exclude := ['customer_id']))
        FROM dbmine.to_sql('churn', dialect := 'postgres')
    """
    signature = Signature.of(model)
    signature.refuse_decision(positive, threshold)

    def written(models: list[Model]) -> list[pa.Table]:
        schema = common_schema([model.form.schema for model in models])
        decision = Decision.of(models, schema, positive, threshold)
        return [table_of([expressions(model.form, dialect, decision, schema)], EXPRESSIONS) for model in models]

    return signature.run_together(written, EXPRESSIONS)
