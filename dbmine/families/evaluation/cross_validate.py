from typing import Annotated, Any, Literal, cast

from dbmine.core.parameters import Categorical, Columns, Exclude, GroupBy, Range, Seed, Source, Structure, Weight
from dbmine.core.plans import Plan, Shape
from dbmine.core.registry import table_function
from dbmine.families.evaluation.judging.columns import Positive
from dbmine.families.evaluation.validation import reports
from dbmine.families.evaluation.validation.candidates import Candidate, lifted
from dbmine.families.evaluation.validation.design import Design, Folds, KeepTogether, TestFraction
from dbmine.families.evaluation.validation.running import FOLD, FOOTING, SPREAD, Target, validation_run

SUMMARY = Shape(**SPREAD, **FOOTING)
FOLDS = Shape(**FOLD)


@table_function(shapes=[SUMMARY, FOLDS])
def cross_validate(
    source: Source,
    target: Target,
    algorithm: Annotated[str, "The name of any learner, such as `'c45'`."],
    *,
    options: Annotated[
        object,
        Structure("a struct such as {max_depth: 3}", lambda given: isinstance(given, dict)),
        "What the learner's own function takes: `{max_depth: 3, class_weight: 'balanced'}`.",
    ] = None,
    method: Annotated[Literal["kfold", "leave_one_out", "holdout", "bootstrap"], "See above."] = "kfold",
    folds: Folds = None,
    test_fraction: TestFraction = None,
    repeats: Annotated[
        int | None, Range(1), "How often rows are drawn. By default once, or 50 for `bootstrap`."
    ] = None,
    keep_together: KeepTogether = None,
    seed: Seed = 0,
    positive: Positive = None,
    output: Annotated[Literal["summary", "folds"], "A row per metric, or per fold and metric."] = "summary",
    columns: Columns = None,
    exclude: Exclude = None,
    categorical: Categorical = None,
    weight: Weight = None,
    group_by: GroupBy = None,
) -> Plan:
    """Estimate how well a learner predicts rows that it has not seen.

    - `kfold`: each of `folds` parts is held out in turn.
    - `holdout`: one part, of `test_fraction`.
    - `leave_one_out`: each row, or each value of `keep_together`, up to 10,000 of them. The predictions are pooled
      and measured as one fold.
    - `bootstrap`: Efron's .632. Each repeat draws as many rows as there are, with replacement. Its value is 0.632
      times the measure on the rows never drawn, plus 0.368 times that of a model of all rows on those same rows.

    A model knows nothing of its held-out rows: categories, scales and class weights all come from its own.
    Folds are stratified by class, and follow the rows' values and `seed`, not their order. Repeat r has the folds that
    `split` with `seed` + r, and a classifier's target as `strata`, gives the `n` rows that have a target and a weight.

    The metrics are those of `classification_metrics` and `auc`, or those of `regression_metrics`. Held-out rows count
    with their `weight`, and never with `class_weight`. The positive class is chosen once, from all rows. Without one,
    `auc` too is a plain mean, of each class against the rest. A fold in which a metric is undefined is left out of it.

    Returns:
        `metric`, its `mean` and sample `stddev` over `folds` folds, `positive`, `n`, `n_skipped`, and the learner's
        `warnings`. With `output := 'folds'`: `repeat` and `fold` (from 0), `n_train`, `n_test`, `metric`, `value`.

    Example:
        FROM dbmine.cross_validate('customers', 'churned', 'naive_bayes', exclude := ['customer_id'])
    """
    choice = {"columns": columns, "exclude": exclude, "categorical": categorical, "weight": weight}
    given = cast(dict[str, Any], options or {})
    own, shared = lifted("cross_validate", given, positive=positive, group_by=group_by, **choice)
    candidate = Candidate.of("cross_validate", algorithm, algorithm, own)
    design = Design.of(method, folds, test_fraction, repeats, source.pick(keep_together), seed)
    report, shape = (reports.summary, SUMMARY) if output == "summary" else (reports.by_fold, FOLDS)
    return validation_run(source, target, [candidate], design, report, shape, **shared)
