"""The state of a model takes one of a few forms. The form, not the algorithm, scores and explains."""

import abc
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.core.errors import DbmineError
from dbmine.models.schema import Schema
from dbmine.models.spelling import Spelling
from dbmine.models.stored import Stored

Floats: TypeAlias = NDArray[np.float64]
Codes: TypeAlias = NDArray[np.int32]

# From `numbers`, `codes` and `which` to a row for each class, or one for a regression, with a column per input row.
#   numbers  a row for each numeric feature; NaN is missing, and infinities occur
#   codes    a row for each categorical feature, with places in the levels of that input row's own model; -1 is missing
#   which    the place of each input row's model among the forms
# All are C-contiguous. Probabilities follow the own model's classes; where that has fewer than others, the rest are 0.
# A row that a model can say nothing of has NaN throughout.
Scoring: TypeAlias = Callable[[Floats, Codes, Codes], Floats]


class Form(abc.ABC):
    name: ClassVar[str]  # that of its module in models/forms/, which calls the class FORM too
    # Whether `expressions` gives logarithms of odds, and not probabilities.
    gives_logits: ClassVar[bool] = False
    needs_a_number: ClassVar[bool] = False  # whether its SQL must be kept from rows that have none, which get NULL
    schema: Schema

    @classmethod
    @abc.abstractmethod
    def load(cls, schema: Schema, stored: Stored) -> Self:
        """Check all that scoring relies on: the arrays may have been damaged in any way."""

    @abc.abstractmethod
    def arrays(self) -> Mapping[str, NDArray[Any]]:
        """What `load` needs. They are stored flat, as doubles."""

    @classmethod
    @abc.abstractmethod
    def scoring(cls, forms: Sequence[Self]) -> Scoring:
        """One function for the models of all groups, which have the same features. Threads call it at once."""

    @abc.abstractmethod
    def description(self) -> str:
        """The model as a person reads it."""

    @abc.abstractmethod
    def reasons(self, numbers: Floats, codes: Codes, predicted: Codes) -> list[str]:
        """Why each row gets its prediction. `predicted` has the place of its class, or 0 in a regression."""

    @abc.abstractmethod
    def importance(self) -> Floats:
        """A non-negative number for each of `schema.features.columns`, on any scale."""

    def expressions(self, sql: Spelling) -> list[str]:
        """SQL for each number that `scoring` gives a row. Each binds as tightly as a name does."""
        raise DbmineError(f"this {self.name} model cannot be written as SQL; score with predict")

    def verdict(self, sql: Spelling) -> str | None:
        """SQL for the class itself, from a form that is always sure of it. Such a form needs no `expressions`."""
        return None

    def rules(self, sql: Spelling) -> pa.Table:
        """Rows of `condition`, `label` (the place of the class), `covered` (above 0) and `right`."""
        raise DbmineError(f"this {self.name} model has no rules; read its description, or fit c45")

    def branches(self) -> pa.Table:
        """The same for all of a tree's nodes, with `node`, `parent`, `depth` and `test` in place of `condition`."""
        raise DbmineError(f"this {self.name} model is no tree; read its description, or fit c45")

    def coefficients(self, confidence: float) -> pa.Table:
        """Rows of `label` (the class's place as int32, or NULL), and the columns of the function `coefficients`."""
        raise DbmineError(f"this {self.name} model has no coefficients; see importance, or read its description")


@dataclass(frozen=True)
class Fitted:
    """What a learner returns."""

    form: Form
    statistics: Mapping[str, float | None] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    dropped: int = 0  # how many rows of the dataset it left out
