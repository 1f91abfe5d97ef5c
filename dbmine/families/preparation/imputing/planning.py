"""The transform: a run fits the models and stays to answer for rows with gaps. Mean and mode fill what it leaves."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import replace

import pyarrow as pa

from dbmine.core.jobs import Job
from dbmine.core.plans import Deferred, Plan, Query, Run, Shape, Streamed, StreamShape
from dbmine.core.tables import Column, Table
from dbmine.core.templates import macro
from dbmine.families.preparation.imputing.recipe import Recipe
from dbmine.learning.problem import ROWS, Problem
from dbmine.tallies.features import Features
from dbmine.transforms import imputation
from dbmine.transforms.transform import Parameters, Transform, training_copies

COHORTS = Shape(cohort="INTEGER")
GUESSES = StreamShape(numbers="DOUBLE[]", texts="VARCHAR[]")
_GUESS = "__dbmine_guess"
# Every column is a target in its turn. Rows are encoded with one that none of them lacks.
_NO_TARGET = Column("__dbmine_group", "INTEGER")


def modelled(
    recipe: Recipe,
    constants: Mapping[Column, str],
    methods: Mapping[Column, str],
    *,
    filled: Sequence[Column],
    predictors: Sequence[Column],
    trusted: Sequence[Column],
    fit_on: Table | None,
    exclude: Sequence[str] | None,
) -> Transform:
    """`methods` has `mean` or `mode` for each column that is `filled` or a predictor, in the source's order.

    The `trusted` are never taken for identifiers.
    """
    columns = tuple(methods)
    copy = dict(zip(columns, training_copies(fit_on, (), columns)[2] if fit_on else columns, strict=True))
    numbers, categories = ([c for c in columns if methods[c] == method] for method in ("mean", "mode"))
    features = Features(_NO_TARGET, False, *(tuple(copy[c] for c in part) for part in (columns, numbers, categories)))
    guesses = {
        column: f"{_GUESS}.{field}[{place}]"
        for field, kind in (("numbers", numbers), ("texts", categories))
        for place, column in enumerate(kind, 1)
    }
    plain = imputation.filling("impute", constants, {column: methods[column] for column in filled}, exclude, guesses)
    if not (fit_plain := plain.fit):
        return plain

    def fit(table: Table, groups: tuple[Column, ...], fitted: tuple[Column, ...]) -> Plan:
        training = replace(table, sql="__dbmine_known", stable=True)
        suspects = tuple(copy[column] for column in columns if column not in trusted)
        problem = Problem(training, features, groups, suspects=suspects, is_lenient=True)
        roles = [copy[column] for column in filled], [copy[column] for column in predictors]
        algorithm = functools.partial(_fit_models, problem, recipe, *roles, fit_on is not None)
        models = Run(
            "preparation/impute/models.sql", {"problem": problem, "tallies": {}}, training, features.columns,
            {ROWS: problem.fed}, algorithm, COHORTS, groups, per_group=False,
        )  # fmt: skip
        context = {"source": table, "groups": groups, "models": models, "plain": fit_plain(training, groups, fitted)}
        return Query("preparation/impute/fit.sql", context)

    def prepare(parameter: Parameters) -> dict[str, str]:
        inputs = ([(column, copy[column]) for column in kind] for kind in (numbers, categories))
        guess = macro("preparation/impute/guess.sql", "guess")
        return {_GUESS: guess("impute", GUESSES.key, parameter("run_id", 1), parameter("cohort", 1), filled, *inputs)}

    return replace(plain, fit=fit, parameters=(*plain.parameters, "run_id", "cohort"), prepare=prepare)


def _fit_models(
    problem: Problem, recipe: Recipe, filled: list[Column], predictors: list[Column], serves_others: bool, job: Job
) -> pa.Table | Deferred | Streamed:
    from dbmine.families.preparation.imputing.chain import fit_chain

    return fit_chain(job, problem, recipe, filled, predictors, serves_others)
