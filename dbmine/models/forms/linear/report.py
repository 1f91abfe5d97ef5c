"""What people read of a linear model: its terms in the columns' own units, and how sure they are."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.models.form import Floats
from dbmine.models.forms.linear.terms import Terms
from dbmine.models.stored import Stored

_TERMS_SHOWN = 200
_TERMS_IN_A_LINE = 4


class Report(NamedTuple):
    outputs: NDArray[np.int64]  # those that have an equation; of classes, not the reference
    listed: NDArray[np.int64]  # the terms in their order, without reference levels and those that no row has
    estimates: Floats  # [equation, term]; NaN for a redundant term
    std_errors: Floats  # the same; NaN where there is none, and infinite where the slope has no finite limit
    freedom: float = math.inf  # of the t distribution
    reference: int = -1  # the class that the log odds are against, if there is one

    @classmethod
    def load(cls, terms: Terms, stored: Stored) -> Self:
        outputs = stored.integers("outputs", -1, low=0, high=terms.schema.outputs - 1)
        return cls(
            outputs,
            stored.integers("listed", -1, low=0, high=terms.count - 1),
            stored.floats("estimates", len(outputs), terms.count, special=True),
            stored.floats("std_errors", len(outputs), terms.count, low=0, special=True),
            stored.floats("freedom", 1, low=0, special=True).item(),
            stored.integers("reference", 1, low=-1, high=len(terms.schema.classes) - 1).item(),
        )

    def arrays(self) -> dict[str, NDArray[Any]]:
        return dict(zip(self._fields, map(np.asarray, self), strict=True))

    def equations(self, terms: Terms, is_logged: bool) -> str:
        target, classes = terms.schema.features.target.name, terms.schema.classes
        if not len(self.outputs):
            return f"{target} = {classes[self.reference]}"
        lines, listed = [], self.listed.tolist()
        for output, *figures in zip(self.outputs, self.estimates.tolist(), self.std_errors.tolist(), strict=True):
            left = f"ln({target})" if is_logged else target
            if classes:
                against = f" against {classes[self.reference]}" if self.reference >= 0 else ""
                left = f"log odds of {target} ({classes[output]}{against})"
            parts = list(_parts(terms, listed, *figures)) or ["+ 0"]
            first = parts[0][2:] if parts[0][0] == "+" else "-" + parts[0][2:]
            lines.append((" " if len(parts) <= _TERMS_IN_A_LINE else "\n  ").join([f"{left} = {first}", *parts[1:]]))
        return "\n".join(lines)

    def coefficients(self, terms: Terms, confidence: float) -> pa.Table:
        from scipy.special import stdtr, stdtrit

        estimates, errors = self.estimates[:, self.listed].ravel(), self.std_errors[:, self.listed].ravel()
        with np.errstate(all="ignore"):
            estimates = np.where(errors == np.inf, np.nan, estimates)
            errors = np.where(np.isfinite(estimates), errors, np.nan)
            statistics = estimates / np.where(errors > 0, errors, np.nan)
            margins = errors * -stdtrit(self.freedom, (1 - confidence) / 2)
            figures = {
                "estimate": estimates,
                "std_error": errors,
                "statistic": statistics,
                "p_value": 2 * stdtr(self.freedom, -abs(statistics)),
                "lower": estimates - margins,
                "upper": estimates + margins,
            }
        labels = self.outputs.repeat(len(self.listed)).astype(np.int32)
        return pa.table(
            {
                "label": pa.array(labels) if terms.schema.classes else pa.nulls(len(labels), pa.int32()),
                "term": pa.array([terms.names[term] for term in self.listed] * len(self.outputs), pa.string()),
                **{name: pa.array(values, mask=~np.isfinite(values)) for name, values in figures.items()},
            }
        )


def _parts(terms: Terms, listed: list[int], estimates: list[float], errors: list[float]) -> Iterator[str]:
    names, dense = terms.names, terms.dense
    for term in listed[:_TERMS_SHOWN]:
        if not math.isnan(value := estimates[term]):
            factor = "" if not term else f" * {names[term]}" if term < dense else f" * [{names[term]}]"
            factor += " (unbounded)" * (errors[term] == math.inf)
            yield f"- {-value:.6g}{factor}" if value < 0 else f"+ {value:.6g}{factor}"
    if len(listed) > _TERMS_SHOWN:
        yield f"+ {len(listed) - _TERMS_SHOWN:,} more terms"
