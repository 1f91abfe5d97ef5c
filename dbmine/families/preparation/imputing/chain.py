"""Fits a model per group, column and round. Each learns from the latest guesses in the other columns."""

import functools
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from dbmine.core.errors import DbmineError
from dbmine.core.jobs import Job
from dbmine.core.plans import NO_ROWS, Deferred, Streamed
from dbmine.core.tables import Column
from dbmine.families.preparation.imputing.equation import Equation
from dbmine.families.preparation.imputing.recipe import Recipe
from dbmine.families.preparation.imputing.replay import Replay
from dbmine.families.preparation.imputing.sheets import Margins, Sheet, sheets_of
from dbmine.kernels import blas
from dbmine.learning.dataset import Dataset
from dbmine.learning.encoding import encoded
from dbmine.learning.problem import ROWS, Problem
from dbmine.learning.vocabulary import Vocabulary
from dbmine.models.form import Codes, Form
from dbmine.models.scoring import Scorer
from dbmine.tallies.classes import MOST_CLASSES

_FEWEST_ROWS = 3  # any two lie on a line
_BYTES_PER_MODEL = 4000


def fit_chain(
    job: Job,
    problem: Problem,
    recipe: Recipe,
    filled: Sequence[Column],
    predictors: Sequence[Column],
    serves_others: bool,
) -> Deferred | Streamed:
    """Where the models serve other rows than their own, a column without gaps needs one too."""
    if not job.rows(ROWS).count:
        return NO_ROWS
    with blas.single_threaded(), encoded(job, problem, job.rows(ROWS)) as rows:
        features, count = problem.features, len(rows.fed)
        sizes = dict(zip(features.categories, map(len, rows.vocabulary.levels), strict=True))
        usable = [column for column in features.columns if column not in rows.identifiers and sizes.get(column) != 0]
        predictors = [column for column in usable if column in predictors]
        chain = _Chain(job, recipe, rows.vocabulary, count)
        equations = [
            Equation(column, predictors, rows.vocabulary, chain.margins)
            for column in usable
            if sizes.get(column, 0) <= MOST_CLASSES
        ]
        for group in job.each_group(count):
            chain.fit(rows.dataset(group), group, equations, filled, serves_others)
    groups = np.arange(count, dtype=np.int32)
    return Streamed(pa.table({"group_id": groups, "cohort": groups}), chain.replay(equations))


class _Chain:
    def __init__(self, job: Job, recipe: Recipe, vocabulary: Vocabulary, groups: int) -> None:
        self._job, self._recipe, self._vocabulary, self._groups = job, recipe, vocabulary, groups
        self.margins = Margins.blank(len(vocabulary.features.numbers), len(vocabulary.levels), groups)
        self._forms: dict[tuple[int, Equation], dict[int, Form]] = defaultdict(dict)  # by round, then by group

    def fit(
        self, data: Dataset, group: int, equations: Sequence[Equation], filled: Sequence[Column], serves_others: bool
    ) -> None:
        known, varies = self.margins.measure(data, group)
        possible = [
            e for e in equations if known[e.place] >= _FEWEST_ROWS and varies[e.place] and varies[e.inputs].any()
        ]
        wanted = [e for e in possible if e.target in filled and (serves_others or known[e.place] < data.count)]
        if not wanted:
            return
        gapped, rounds = [e for e in possible if known[e.place] < data.count], self._recipe.rounds
        # Rounds differ only through the guesses in one column that another's model reads.
        is_settled = not any(e.place in other.inputs for e in gapped for other in gapped)
        with sheets_of(data, self.margins, group) as sheets:
            for number in range(1 if is_settled else rounds):
                for equation in gapped:
                    form = self._fitted(data, group, sheets, equation, range(rounds) if is_settled else [number])
                    self._job.map(functools.partial(_update, equation, equation.scorer([form]), group), sheets)
            for equation in wanted:
                if equation not in gapped:
                    self._fitted(data, group, sheets, equation, range(rounds))

    def replay(self, equations: Sequence[Equation]) -> Replay:
        steps = [
            (equation, equation.scorer(list(forms.values())), self._places(forms))
            for number in range(self._recipe.rounds)
            for equation in equations
            if (forms := self._forms.get((number, equation)))
        ]
        return Replay(self._vocabulary, self.margins, steps)

    def _fitted(
        self, data: Dataset, group: int, sheets: Sequence[Sheet], equation: Equation, rounds: Sequence[int]
    ) -> Form:
        self._job.report(f"modelling {equation.target.name}")
        fit = self._recipe.classifier if equation.has_classes else self._recipe.regressor
        try:
            form = fit(equation.dataset(data, sheets, group)).form
        except DbmineError as refusal:
            raise DbmineError(f'{refusal} (in the model of "{equation.target.name}")') from None
        # The scorer has a copy of the arrays, and a code for each level of any group.
        nbytes = _BYTES_PER_MODEL + 2 * sum(array.nbytes for array in form.arrays().values())
        nbytes += 12 * int(self._vocabulary.starts[-1])
        self._job.require(nbytes, "one more model", "lower rounds, or choose fewer columns, predictors or groups")
        self._job.hold(form, nbytes)
        for number in rounds:
            self._forms[number, equation][group] = form
        return form

    def _places(self, forms: Mapping[int, Form]) -> Codes:
        """That of each group's form, or -1."""
        places = np.full(self._groups, -1, np.int32)
        places[list(forms)] = np.arange(len(forms))
        return places


def _update(equation: Equation, scorer: Scorer, group: int, sheet: Sheet) -> None:
    if sheet.known[equation.place] < sheet.size:
        cells = sheet.read()
        rows = np.flatnonzero(cells.gaps[equation.place])
        equation.guess(scorer, cells, rows, np.full(len(rows), group, np.int32), np.zeros(len(rows), np.int32))
        sheet.save(cells, equation.place)
