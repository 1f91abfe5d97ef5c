import functools
from typing import Annotated, Literal

import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.plans import Plan, Shape
from dbmine.core.registry import table_function
from dbmine.models.format import Model
from dbmine.models.signature import Models, Signature
from dbmine.models.spelling import Spelling

_MEASURES = {"prediction": "VARCHAR", **dict.fromkeys(("covered", "accuracy", "coverage", "class_coverage"), "DOUBLE")}
RULES = Shape(condition="VARCHAR", **_MEASURES)
NODES = Shape(node="BIGINT", parent="BIGINT", depth="INTEGER", test="VARCHAR", **_MEASURES)


@table_function(shapes=[RULES, NODES])
def rules(
    model: Models, *, output: Annotated[Literal["rules", "nodes"], "A row per leaf, or per node of the tree."] = "rules"
) -> Plan:
    """Read a tree as rules, one for each leaf that training rows reached.

    `condition` is a predicate of DuckDB's SQL, with the tests on one column merged. A row with a missing value on the
    way meets none of the conditions; the tree shares it out among the branches, which is why `covered` may have a
    fraction. Counts are of the training rows, by their weights but without class weights.

    Returns:
        `condition`, `prediction`, `covered`, `accuracy` (right / covered), `coverage` (covered / all rows) and
        `class_coverage` (right / the rows of the predicted class), in the order of the tree.
        With `output := 'nodes'`, level by level, and in place of `condition`: `node` (the root is 0), `parent`,
        `depth`, and the `test` that leads to it, for people.

    Example:
        WITH churn AS (FROM dbmine.c45('customers', 'churned', exclude := ['customer_id']))
        FROM dbmine.rules('churn')
    """
    signature = Signature.of(model)
    if not signature.features.has_classes:
        raise DbmineError("a regression has no rules; see coefficients")
    return signature.run(
        functools.partial(_measured, output), NODES if output == "nodes" else RULES, labels="prediction"
    )


def _measured(output: str, model: Model) -> pa.Table:
    found = model.form.branches() if output == "nodes" else model.form.rules(Spelling(model.form.schema))
    totals = model.class_counts
    labels, covered, right = (found[name].to_numpy() for name in ("label", "covered", "right"))
    return pa.table(
        {
            **{name: found[name] for name in found.column_names[:-3]},
            "prediction": pa.array(model.form.schema.classes).take(labels),
            "covered": covered,
            "accuracy": right / covered,
            "coverage": covered / totals.sum(),
            "class_coverage": right / totals[labels],
        }
    )
