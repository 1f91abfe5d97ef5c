"""A Gaussian for each class. A row's probabilities are their responsibilities for it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from dbmine.core.errors import DbmineError
from dbmine.models.form import Codes, Floats, Form, Scoring
from dbmine.models.forms.exemplars import as_points, by_model, loaded_scaling, scaling_arrays
from dbmine.models.schema import Schema, shown_bell
from dbmine.models.spelling import Spelling
from dbmine.models.stored import Stored
from dbmine.proximity.gaussians import Gaussians
from dbmine.proximity.matrix import Ints
from dbmine.proximity.scaling import Scaling

_SHOWN = 100
_REASONS = 3
_FURTHEST = 1e100  # in standard deviations, so that squares stay finite


@dataclass(frozen=True, eq=False)
class Mixture(Form):
    name = "mixture"
    gives_logits = True
    needs_a_number = True

    schema: Schema
    scaling: Scaling
    axes: Ints  # the features that the Gaussians have
    gaussians: Gaussians  # of the scaled values

    @classmethod
    def load(cls, schema: Schema, stored: Stored) -> Self:
        count, features = len(schema.classes), len(schema.features.numbers)
        axes = stored.integers("axes", -1, low=0, high=features - 1)
        stored.require(len(axes) and count and not schema.levels, "its signature does not fit its form")
        is_diagonal = stored.integers("is_diagonal", 1, low=0, high=1).item()
        gaussians = Gaussians(
            stored.floats("weights", count, low=5e-324),
            stored.floats("means", count, len(axes)),
            stored.floats("covariances", count, 1 if is_diagonal else len(axes), len(axes)),
        )
        stored.require(gaussians.is_sound, '"covariances" has an impossible value')
        return cls(schema, loaded_scaling(stored, features), axes, gaussians)

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        own = {name: getattr(self.gaussians, name) for name in ("weights", "means", "covariances")}
        is_diagonal = np.array([float(self.gaussians.is_diagonal)])
        return {**scaling_arrays(self.scaling), "axes": self.axes, "is_diagonal": is_diagonal, **own}

    @classmethod
    def scoring(cls, forms: Sequence[Self]) -> Scoring:
        return by_model(forms, lambda form, points: form.gaussians.responsibilities(form._scaled(points))[0])

    def expressions(self, sql: Spelling) -> list[str]:
        if not self.gaussians.is_diagonal:
            raise DbmineError(
                "a mixture with correlations cannot be written as SQL, as each set of gaps needs its own matrix; "
                "score with predict, or fit with covariance := 'diagonal'"
            )

        def terms(weight: float, means: Floats, deviations: Floats) -> Iterator[str]:
            yield sql.constant(math.log(weight))
            for axis, mean, deviation in zip(self.axes.tolist(), means, deviations, strict=True):
                distance = f"({sql.finite(axis)} - {sql.constant(mean)}) / {sql.constant(deviation * math.sqrt(2))}"
                yield f"coalesce({sql.constant(-math.log(deviation))} - power({distance}, 2), 0)"

        return [sql.total(list(terms(*own))) for own in zip(self.gaussians.weights, *self._bells(), strict=True)]

    def description(self) -> str:
        columns = [self.schema.features.numbers[axis] for axis in self.axes]

        def line(label: str, weight: float, means: Floats, deviations: Floats) -> str:
            return f"{label} ({weight:.1%}): {', '.join(map(shown_bell, columns, means, deviations))}"

        labels = self.schema.classes
        lines = map(line, labels[:_SHOWN], self.gaussians.weights, *self._bells())
        more = [f"and {len(labels) - _SHOWN:,} more"] * (len(labels) > _SHOWN)
        return "\n".join(["A mixture of Gaussians, with these shares, means and standard deviations:", *lines, *more])

    def reasons(self, numbers: Floats, codes: Codes, predicted: Codes) -> list[str]:
        """The values that, each on its own, most favour the prediction over its closest rival."""
        points, rows = self._scaled(as_points(numbers, codes)), np.arange(len(predicted))
        shares, _ = self.gaussians.responsibilities(points)
        shares[predicted, rows] = -1

        def evidence(classes: NDArray[np.integer]) -> Floats:
            variances = self.gaussians.variances[classes]
            logs: Floats = -((points - self.gaussians.means[classes]) ** 2) / variances - np.log(variances)
            return np.nan_to_num(logs)

        def reason(row: int, favour: Floats) -> str:
            strongest = [at for at in np.argsort(-favour, kind="stable")[:_REASONS] if favour[at] > 1e-9]
            facts = ", ".join(self.schema.fact(int(self.axes[at]), numbers, codes, row) for at in strongest)
            return facts or "no single value speaks for this cluster; it goes by their combination and its share"

        return list(map(reason, range(len(rows)), evidence(predicted) - evidence(shares.argmax(axis=0))))

    def importance(self) -> Floats:
        """The share of each column's variance that lies between the Gaussians."""
        weights, means = self.gaussians.weights, self.gaussians.means
        between = weights @ (means - weights @ means) ** 2
        shares = np.zeros(len(self.schema.features.numbers))
        shares[self.axes] = between / (between + weights @ self.gaussians.variances)
        return shares

    def _scaled(self, points: Floats) -> Floats:
        reach, middle = _FURTHEST * np.sqrt(self.gaussians.variances.min(axis=0)), self.gaussians.means[0]
        return np.clip(self.scaling.apply(points).take(self.axes, axis=1), middle - reach, middle + reach)

    def _bells(self) -> tuple[Floats, Floats]:
        """The means and standard deviations in the data's units."""
        shifts, spreads = self.scaling.shifts[self.axes], self.scaling.spreads[self.axes]
        return self.gaussians.means * spreads + shifts, np.sqrt(self.gaussians.variances) * spreads


FORM = Mixture
