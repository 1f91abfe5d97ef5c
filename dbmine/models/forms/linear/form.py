"""Scoring with a linear model. It works on numbers less their centres, so that an offset cancels no digits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.models.form import Codes, Floats, Form, Scoring
from dbmine.models.forms.linear.report import Report
from dbmine.models.forms.linear.terms import HIGHEST_DEGREE, Terms, terms_of
from dbmine.models.schema import Schema
from dbmine.models.spelling import Spelling
from dbmine.models.stored import Stored

IMPOSSIBLE = -1e4  # the logit of a class that no row has
_LARGEST_POWER = 700  # as in `Spelling.exp`
_LARGEST_PART = 1e290
_REASONS = 3


@dataclass
class Linear(Form):
    name = "linear"
    gives_logits = True

    schema: Schema
    terms: Terms
    slopes: Floats  # [output, term]
    centers: Floats  # the mean of each number in training
    usual: Floats  # [output, feature]: the mean of each feature's part in the sum, which a missing value gets
    spreads: Floats  # the standard deviation of those parts
    report: Report
    is_logged: bool = False  # whether a regression's sum is the logarithm of its prediction

    @classmethod
    def load(cls, schema: Schema, stored: Stored) -> Self:
        terms = terms_of(schema, stored.integers("degree", 1, low=1, high=HIGHEST_DEGREE).item())
        is_logged = bool(stored.integers("is_logged", 1, low=0, high=int(not schema.classes)).item())
        slopes, centers = stored.floats("slopes", schema.outputs, terms.count), stored.floats("centers", terms.numbers)
        usual = stored.floats("usual", schema.outputs, len(terms.spans))
        spreads, report = stored.floats("spreads", len(terms.spans), low=0), Report.load(terms, stored)
        stored.require(len(report.outputs) or report.reference >= 0, "it has no equation")
        largest = max(abs(slopes).max(), abs(usual).max(initial=0))
        stored.require(largest < _LARGEST_PART, "its slopes are too large to add up")
        return cls(schema, terms, slopes, centers, usual, spreads, report, is_logged)

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        settings = {"degree": np.asarray(self.terms.degree), "is_logged": np.asarray(self.is_logged)}
        state = {"slopes": self.slopes, "centers": self.centers, "usual": self.usual, "spreads": self.spreads}
        return settings | state | self.report.arrays()

    @classmethod
    def scoring(cls, forms: Sequence[Self]) -> Scoring:
        from dbmine.kernels.probabilities import softmax
        from dbmine.kernels.regression.rows import linear_predictors

        outputs, degree = max(len(form.slopes) for form in forms), max(form.terms.degree for form in forms)
        numbers, categories = forms[0].terms.numbers, len(forms[0].schema.levels)
        intercepts = np.full((outputs, len(forms)), -np.inf)
        curves = np.zeros((outputs, numbers, len(forms), 2 + degree))
        firsts = np.cumsum([0, *(form.schema.starts[-1] + categories for form in forms)])
        tables, starts = np.zeros((outputs, firsts[-1])), np.zeros((categories, len(forms)), np.int64)
        for model, form in enumerate(forms):
            own, terms = len(form.slopes), form.terms
            intercepts[:own, model] = form.slopes[:, 0]
            curves[:own, :, model, 0], curves[:own, :, model, 1] = form.centers, form.usual[:, :numbers]
            curves[:own, :, model, 2 : 2 + terms.degree] = form._powers
            starts[:, model] = firsts[model] + form.schema.starts[:-1] + np.arange(1, categories + 1)
            tables[:own, starts[:, model] - 1] = form.usual[:, numbers:]
            for start, span in zip(starts[:, model], terms.spans[numbers:], strict=True):
                tables[:own, start : start + span.stop - span.start] = form.slopes[:, span]
        is_logged = np.array([form.is_logged for form in forms])

        def score(numbers: Floats, codes: Codes, which: Codes) -> Floats:
            sums = linear_predictors(numbers, codes, which, intercepts, curves, starts, tables)
            if is_logged.any():
                np.exp(sums.clip(-_LARGEST_POWER, _LARGEST_POWER), out=sums, where=is_logged.all() or is_logged[which])
            return softmax(sums) if forms[0].schema.classes else sums

        return score

    def expressions(self, sql: Spelling) -> list[str]:
        def parts(output: int) -> Iterator[str]:
            usual, numbers = self.usual[output].tolist(), self.terms.numbers
            yield sql.constant(self.slopes[output, 0])
            for place, slopes in enumerate(self._powers[output]):
                if slopes.any():
                    shifted = f"({sql.finite(place)} - {sql.constant(self.centers[place])})"
                    curve = f"{sql.constant(slopes[-1])} * {shifted}"
                    for slope in slopes[-2::-1]:
                        curve = f"({curve} + {sql.constant(slope)}) * {shifted}"
                    yield f"coalesce({curve}, {sql.constant(usual[place])})"
            for place, span in enumerate(self.terms.spans[numbers:]):
                if self.slopes[output, span].any():
                    yield sql.by_level(place, self.slopes[output, span].tolist(), usual[numbers + place])

        sums = [sql.total(list(parts(output))) for output in range(len(self.slopes))]
        return list(map(sql.exp, sums)) if self.is_logged else sums

    def description(self) -> str:
        return self.report.equations(self.terms, self.is_logged)

    def coefficients(self, confidence: float) -> pa.Table:
        return self.report.coefficients(self.terms, confidence)

    def reasons(self, numbers: Floats, codes: Codes, predicted: Codes) -> list[str]:
        """The values that most move the sum from its mean; of classes, towards the prediction from its rival."""
        rows = np.arange(len(predicted))
        with np.errstate(all="ignore"):
            moves = np.nan_to_num(self._moves(numbers, codes))
            own = moves[:, predicted, rows]
            if self.schema.classes:
                totals = moves.sum(axis=0) + (self.slopes[:, 0] + self.usual.sum(axis=1))[:, None]
                totals[predicted, rows] = -np.inf
                own = np.maximum(own - moves[:, totals.argmax(axis=0), rows], 0)
            amounts = np.exp(own) if self.is_logged else own
        pattern = (
            "{} ({:+.3g} log odds)" if self.schema.classes else "{} (x{:.3g})" if self.is_logged else "{} ({:+.4g})"
        )
        strongest = np.argsort(-abs(own), axis=0, kind="stable")[:_REASONS].T.tolist()

        def reason(row: int) -> str:
            moved = (at for at in strongest[row] if own[at, row])
            facts = (pattern.format(self.schema.fact(at, numbers, codes, row), amounts[at, row]) for at in moved)
            return ", ".join(facts) or "no value moves it that way from the average row"

        return [reason(row) for row in range(len(rows))]

    def importance(self) -> Floats:
        return self.spreads[self.schema.order]

    @property
    def _powers(self) -> Floats:
        """The slopes as [output, number, power]."""
        return self.slopes[:, 1 : self.terms.dense].reshape(len(self.slopes), self.terms.numbers, self.terms.degree)

    def _moves(self, numbers: Floats, codes: Codes) -> Floats:
        """[feature, output, row]: each feature's part less its mean."""
        moves = np.zeros((len(self.terms.spans), len(self.slopes), numbers.shape[1]))
        for place, values in enumerate(numbers):
            known = np.isfinite(values)
            powers = np.vander(values[known] - self.centers[place], self.terms.degree + 1, increasing=True)[:, 1:]
            moves[place][:, known] = self._powers[:, place] @ powers.T - self.usual[:, place, None]
        for place, own in enumerate(codes, len(numbers)):
            table = self.slopes[:, self.terms.spans[place]] - self.usual[:, place, None]
            moves[place][:, own >= 0] = table[:, own[own >= 0]]
        return moves
