import functools
from typing import Annotated, Literal

from dbmine.core.errors import DbmineError, listing
from dbmine.core.parameters import Categorical, Columns, Exclude, GroupBy, Range, Seed, Source, Structure, Weight
from dbmine.core.plans import Plan, Shape
from dbmine.core.registry import table_function
from dbmine.families.evaluation.judging.columns import Positive
from dbmine.families.evaluation.validation import reports
from dbmine.families.evaluation.validation.candidates import is_entry, rivals
from dbmine.families.evaluation.validation.design import Design, Folds, KeepTogether, TestFraction
from dbmine.families.evaluation.validation.predictions import METRICS
from dbmine.families.evaluation.validation.running import FOLD, FOOTING, SPREAD, Target, validation_run

_MODEL = {"model": "VARCHAR", "algorithm": "VARCHAR"}
_TEST = dict.fromkeys(("difference", "t_statistic", "p_value"), "DOUBLE")
# By whether the learners classify.
RANKINGS = {
    classifies: Shape(rank="BIGINT", **_MODEL, **SPREAD, **_TEST, **dict.fromkeys(metrics, "DOUBLE"), **FOOTING)
    for classifies, metrics in METRICS.items()
}
FOLDS = Shape(**_MODEL, **FOLD)


@table_function(shapes=[*RANKINGS.values(), FOLDS])
def compare_models(
    source: Source,
    target: Target,
    algorithms: Annotated[
        list[object],
        Structure("a list of learners' names, or a struct such as {tree: {algorithm: 'c45', max_depth: 3}}", is_entry),
        """Learners' names, or models by name with their options: `{tree: {algorithm: 'c45', max_depth: 3}}`.
        A model that is named after its learner needs no `algorithm`.""",
    ],
    *,
    rank_by: Annotated[str | None, "A metric of `cross_validate`. By default, `accuracy` or `rmse`."] = None,
    method: Annotated[Literal["kfold", "holdout"], "As in `cross_validate`."] = "kfold",
    folds: Folds = None,
    test_fraction: TestFraction = None,
    repeats: Annotated[int, Range(1), "How often the folds are drawn. More make the test steadier."] = 1,
    keep_together: KeepTogether = None,
    seed: Seed = 0,
    positive: Positive = None,
    output: Annotated[Literal["ranking", "folds"], "A row per model, or per model, fold and metric."] = "ranking",
    columns: Columns = None,
    exclude: Exclude = None,
    categorical: Categorical = None,
    weight: Weight = None,
    group_by: GroupBy = None,
) -> Plan:
    """Cross-validate several learners on the same folds, and rank them.

    Folds and metrics are those of `cross_validate`. Each model is tested against the first by Nadeau and Bengio's
    corrected paired t-test, over the k folds in which both have the metric: the variance of the differences is
    multiplied by 1/k + held-out rows / training rows. A small `p_value` says that the model is really worse.
    It is two-sided, and not adjusted for the number of models. It is NULL with one fold. The same difference,
    other than 0, in every fold gives a `p_value` of 0 and no `t_statistic`.

    Returns:
        A row per model, the best first; equals share a rank and keep their order. `rank`, `model`, `algorithm`; the
        `metric` of the ranking with its `mean`, `stddev` and `folds`; the mean `difference` from the first model,
        `t_statistic`, `p_value`; the mean of every metric under its name; `positive`, `n`, `n_skipped`, `warnings`.
        With `output := 'folds'`: `model`, `algorithm`, and what `cross_validate` gives for that.

    Example:
        FROM dbmine.compare_models('customers', 'churned', exclude := ['customer_id'],
            algorithms := {plain: 'naive_bayes', balanced: {algorithm: 'naive_bayes', class_weight: 'balanced'}})
    """
    candidates = rivals("compare_models", algorithms)
    learner = candidates[0].learner
    metrics = METRICS[learner.classifies]
    metric = ("accuracy" if learner.classifies else "rmse") if rank_by is None else rank_by.lower()
    if metric not in metrics:
        raise DbmineError(f"rank_by is '{rank_by}', but the metrics of {learner.name} are {listing(metrics)}")
    design = Design.of(method, folds, test_fraction, repeats, source.pick(keep_together), seed)
    ranking = functools.partial(reports.ranking, metric), RANKINGS[learner.classifies]
    report, shape = ranking if output == "ranking" else (reports.by_fold, FOLDS)
    return validation_run(
        source, target, candidates, design, report, shape, positive=positive,
        columns=columns, exclude=exclude, categorical=categorical, weight=weight, group_by=group_by,
    )  # fmt: skip
