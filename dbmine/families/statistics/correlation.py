from typing import Annotated, Literal

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.parameters import Columns, Exclude, GroupBy, Source
from dbmine.core.plans import NO_ROWS, Deferred, Plan, Shape
from dbmine.core.registry import table_function
from dbmine.core.tables import refuse_clashes
from dbmine.tallies.comoment_runs import comoments_run
from dbmine.tallies.comoments import CoMoments
from dbmine.tallies.numbers import number_names, numbers_run
from dbmine.tallies.remote_comoments import remote_comoments, remote_run

PAIRS = Shape(x="VARCHAR", y="VARCHAR", n="BIGINT", covariance="DOUBLE", correlation="DOUBLE", p_value="DOUBLE")


@table_function(shapes=[PAIRS], pushes_down=True)
def correlation(
    source: Source,
    method: Annotated[Literal["pearson", "spearman"], "Correlates the values, or their ranks."] = "pearson",
    *,
    columns: Columns = None,
    exclude: Exclude = None,
    group_by: GroupBy = None,
) -> Plan:
    """Measure how each pair of numeric columns varies together.

    A pair uses the `n` rows in which both columns are finite, as pandas does: missing and infinite values
    are left out. `spearman` ranks those rows, gives tied values their average rank, and goes on as
    `pearson` does, so its `covariance` is that of the ranks. Values are read as DOUBLE, and dates and
    timestamps as seconds.

    `covariance` divides by n - 1. `p_value` is two-sided, from t = r * sqrt((n - 2) / (1 - r^2)) with
    n - 2 degrees of freedom. What is undefined is NULL: the covariance of fewer than two rows, the
    correlation with a column that is constant in the pair's rows, and the p-value of fewer than three.
    Deviations must have a square: beyond about 1e150 is an error, and under 1e-150 they lose digits or vanish.

    Returns:
        `x`, `y`, `n`, `covariance`, `correlation`, `p_value`: a row per pair, in the order of the columns.

    Example:
        FROM dbmine.correlation('customers', exclude := ['customer_id'])
    """
    groups = source.pick(group_by)
    chosen = source.choose_numeric(columns, exclude, groups)
    if len(chosen) < 2:
        raise DbmineError(f'two numeric columns are needed, and only "{chosen[0].name}" is left in {source.label}')
    refuse_clashes(groups, PAIRS.columns, "rename it")

    def report(_: Job, moments: CoMoments, rows: int) -> Deferred:
        from dbmine.families.statistics.association.coefficients import coefficients

        return coefficients(moments, [column.name for column in chosen]) if rows else NO_ROWS

    def of_ranks(job: Job) -> Deferred:
        # SQL would sort the table once per column, and twice more per pair with gaps.
        from dbmine.families.statistics.association.spearman import rank_comoments

        return report(job, rank_comoments(job, "numbers", number_names(chosen)), job.rows("numbers").count)

    def of_remote_ranks(job: Job) -> Deferred:
        found = remote_comoments(job, len(chosen), of_ranks=True)
        return report(job, found.moments, found.rows)

    if method == "spearman" and source.is_remote:
        return remote_run(source, groups, chosen, of_remote_ranks, PAIRS)
    if method == "spearman":
        return numbers_run(source, groups, chosen, of_ranks, PAIRS)
    return comoments_run(source, groups, chosen, report, PAIRS)
