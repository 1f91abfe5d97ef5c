"""Priors, and for each feature and class a Gaussian or a table of probabilities."""

import functools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from dbmine.models.form import Codes, Floats, Form, Scoring
from dbmine.models.schema import Schema
from dbmine.models.spelling import Spelling
from dbmine.models.stored import Stored

# The logarithm of a likelihood of 0. It is finite so that, where every class has one, that with the fewest wins.
_UNSEEN = -1e4
_IMPOSSIBLE = -1e300
_LEVELS_SHOWN = 30
_REASONS = 3
_FIGURE = "{:.6g}".format


@dataclass(frozen=True)
class Bayes(Form):
    name = "bayes"
    gives_logits = True

    schema: Schema
    priors: Floats
    means: Floats  # these three have a column for each class
    deviations: Floats  # 0 for a feature that tells nothing, as it is constant
    likelihoods: Floats  # a row for each level, one feature after another

    @classmethod
    def load(cls, schema: Schema, stored: Stored) -> Self:
        classes, numbers = len(schema.classes), len(schema.features.numbers)
        priors = stored.floats("priors", classes, low=0)
        stored.require(priors.any(), "it has no class that can occur")
        means, deviations = (
            stored.floats("means", numbers, classes),
            stored.floats("deviations", numbers, classes, low=0),
        )
        likelihoods = stored.floats("likelihoods", sum(map(len, schema.levels)), classes, low=0)
        return cls(schema, priors, means, deviations, likelihoods)

    def arrays(self) -> Mapping[str, Floats]:
        return {name: getattr(self, name) for name in ("priors", "means", "deviations", "likelihoods")}

    @classmethod
    def scoring(cls, forms: Sequence[Self]) -> Scoring:
        from dbmine.kernels.bayes import log_joints
        from dbmine.kernels.probabilities import softmax

        classes = max(len(form.priors) for form in forms)
        priors = np.full((classes, len(forms)), _IMPOSSIBLE)
        bells = np.zeros((classes, len(forms[0].means), len(forms), 3))
        firsts = np.cumsum([0, *(len(form.likelihoods) for form in forms)])
        tables = np.zeros((classes, firsts[-1]))
        starts = np.zeros((len(forms[0].schema.levels), len(forms)), np.int64)
        for model, form in enumerate(forms):
            own = len(form.priors)
            priors[:own, model], bells[:own, :, model] = form._log_priors, form._bells.transpose(1, 0, 2)
            tables[:own, firsts[model] : firsts[model + 1]] = _log(form.likelihoods, _UNSEEN).T
            starts[:, model] = firsts[model] + form.schema.starts[:-1]
        return lambda numbers, codes, which: softmax(log_joints(numbers, codes, which, priors, bells, starts, tables))

    def expressions(self, sql: Spelling) -> list[str]:
        def terms(label: int) -> Iterator[str]:
            yield sql.constant(self._log_priors[label])
            for place, bell in enumerate(self._bells[:, label]):
                if bell[1]:
                    mean, steepness, peak = map(sql.constant, bell)
                    yield f"coalesce({peak} - power(({sql.finite(place)} - {mean}) * {steepness}, 2), 0)"
            for place, table in enumerate(self._tables):
                yield sql.by_level(place, _log(table[:, label], _UNSEEN).tolist())

        return [sql.total(list(terms(label))) for label in range(len(self.priors))]

    def description(self) -> str:
        def line(start: str, cells: Iterator[str]) -> str:
            return f"{start}: " + ", ".join(map(" ".join, zip(self.schema.classes, cells, strict=True)))

        lines = [line("prior", map(_FIGURE, self.priors.tolist()))]
        means, deviations, likelihoods = self.means.tolist(), self.deviations.tolist(), self.likelihoods.tolist()
        for column, (is_number, place) in self.schema.places.items():
            if is_number:
                bells = map("{:.6g} ± {:.6g}".format, means[place], deviations[place])
                lines.append(line(column.name, bells) if any(deviations[place]) else f"{column.name}: not used")
                continue
            levels, start = self.schema.levels[place], self.schema.starts[place]
            for level, shares in zip(levels[:_LEVELS_SHOWN], likelihoods[start : start + _LEVELS_SHOWN], strict=False):
                lines.append(line(f"{column.name} = {level}", map(_FIGURE, shares)))
            if len(levels) > _LEVELS_SHOWN:
                lines.append(f"{column.name}: {len(levels) - _LEVELS_SHOWN:,} more values")
        return "\n".join(lines)

    def reasons(self, numbers: Floats, codes: Codes, predicted: Codes) -> list[str]:
        """The values that most favour the prediction over its closest rival."""
        features, rows = self.schema.features, np.arange(len(predicted))
        evidence = np.zeros((len(features.columns), len(rows), len(self.priors)))
        for place, values in enumerate(numbers):
            evidence[place, np.isfinite(values)] = self._log_density(place, values[np.isfinite(values)])
        for own, table, out in zip(codes, self._tables, evidence[len(numbers) :], strict=True):
            out[own >= 0] = _log(table[own[own >= 0]], _UNSEEN)
        totals = evidence.sum(axis=0) + self._log_priors
        totals[rows, predicted] = -np.inf
        favour = evidence[:, rows, predicted] - evidence[:, rows, totals.argmax(axis=1)]

        def reason(row: int) -> str:
            strongest = [at for at in np.argsort(-favour[:, row], kind="stable")[:_REASONS] if favour[at, row] > 1e-9]
            facts = (f"{self.schema.fact(at, numbers, codes, row)} ({_odds(favour[at, row])})" for at in strongest)
            return ", ".join(facts) or "no value speaks for this class; it goes by the priors"

        return [reason(row) for row in range(len(rows))]

    def importance(self) -> Floats:
        """The information that the model has each feature hold about the class."""
        nodes, masses = np.polynomial.hermite_e.hermegauss(40)

        def information(is_number: bool, place: int) -> float:
            if not is_number:
                table = self._tables[place]
                lifts = _log(table, 0) - _log(table @ self.priors, 0)[:, None]
                return float((table * lifts).sum(axis=0) @ self.priors)
            total = 0.0
            for label in np.flatnonzero(self.priors):
                densities = self._log_density(place, self.means[place, label] + self.deviations[place, label] * nodes)
                lifts = densities[:, label] - np.logaddexp.reduce(densities + self._log_priors, axis=1)
                total += self.priors[label] * (lifts @ masses) / masses.sum()
            return total

        bits = np.array([information(*place) for place in self.schema.places.values()])
        return np.where(bits > 1e-12, bits, 0)

    @functools.cached_property
    def _log_priors(self) -> Floats:
        return _log(self.priors, _IMPOSSIBLE)

    @functools.cached_property
    def _tables(self) -> list[Floats]:
        return np.split(self.likelihoods, self.schema.starts[1:])[:-1]

    @functools.cached_property
    def _bells(self) -> Floats:
        """For each number and class: the mean, the steepness, and the logarithm of the peak but for a constant."""
        steepness = math.sqrt(0.5) / np.where(self.deviations > 1e-300, self.deviations, np.inf)
        return np.stack([self.means, steepness, _log(steepness, 0)], axis=-1)

    def _log_density(self, place: int, values: Floats) -> Floats:
        mean, steepness, peak = self._bells[place].T
        with np.errstate(over="ignore"):
            densities: Floats = peak - np.minimum(((values[:, None] - mean) * steepness) ** 2, 1e200)
        return densities


def _log(values: Floats, of_zero: float) -> Floats:
    logarithms: Floats = np.log(values, out=np.full(values.shape, float(of_zero)), where=values > 0)
    return logarithms


def _odds(log_ratio: float) -> str:
    return f"{math.exp(log_ratio):.3g} to 1" if log_ratio < math.log(999) else "over 999 to 1"


FORM = Bayes
