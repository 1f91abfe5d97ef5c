"""A learner is one `fit`. Its table function, cross-validation and imputation all find it here."""

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, TypeVar

from dbmine.core.errors import DbmineError, listing, suggestion
from dbmine.core.parameters import Categorical, Columns, Exclude, GroupBy, Labels, Parameter, Source, Weight
from dbmine.core.plans import Plan
from dbmine.core.registry import table_function
from dbmine.core.tables import Kind
from dbmine.learning.dataset import Dataset
from dbmine.learning.problem import ClassWeight, Problem, Tally
from dbmine.learning.training import training_run
from dbmine.models.form import Fitted
from dbmine.models.format import WRITTEN

_FEW_CLASSES = 20

Fit = Callable[[Dataset], Fitted]
_Declared = TypeVar("_Declared", bound=Callable[..., Fitted])
# From the problem and the learner's own options to the tallies that may be all it needs, or to None if it needs rows.
Opening = Callable[[Problem, Mapping[str, Any]], Sequence[Tally] | None]


@dataclass(frozen=True)
class Learner:
    name: str
    classifies: bool
    fit: Callable[..., Fitted] = field(repr=False)
    options: tuple[Parameter, ...]  # its own, and `class_weight`

    def configured(self, given: Mapping[str, Any]) -> Fit:
        """Its fit with these options, which are checked. Others have their defaults."""
        known = {option.name: option for option in self.options}
        for name in given.keys() - known.keys():
            raise DbmineError(f'{self.name} has no option "{name}"; {suggestion(name, known)}')
        options = {name: option.check(given.get(name)) for name, option in known.items()}
        class_weight = options.pop("class_weight", None)

        def fit(data: Dataset) -> Fitted:
            fitted = self.fit(data.with_class_weight(class_weight), **options)
            doubts = _doubts(data)
            return replace(fitted, warnings=[*doubts, *fitted.warnings]) if doubts else fitted

        return fit


LEARNERS: dict[str, Learner] = {}


def find_learner(name: str) -> Learner:
    if name.lower() not in LEARNERS:
        raise DbmineError(f'there is no learner "{name}"; {suggestion(name, LEARNERS)}')
    return LEARNERS[name.lower()]


def learner(
    *, classifies: bool, opening: Opening | None = None, pushes_down: bool = False
) -> Callable[[_Declared], _Declared]:
    """Declare `def name(data: Dataset, *, options...) -> Fitted` as a table function, with the shared parameters.

    With `pushes_down` it also takes a dataset whose rows are `remote`.
    """

    def declare(fit: _Declared) -> _Declared:
        source, target, *shared = inspect.signature(_classifier if classifies else _regressor).parameters.values()
        _, *own = inspect.signature(fit).parameters.values()
        own += [parameter for parameter in shared if parameter.name == "class_weight"]
        shared = [parameter for parameter in shared if parameter not in own]
        declared = LEARNERS[fit.__name__] = Learner(fit.__name__, classifies, fit, tuple(map(Parameter.read, own)))

        @functools.wraps(fit)
        def plan(**arguments: Any) -> Plan:
            options = {parameter.name: arguments.pop(parameter.name) for parameter in own}
            problem = Problem.posed(classifies=classifies, **arguments)
            tallies = (
                opening(problem, options) if opening and (problem.source.is_remote or not problem.groups) else None
            )
            return training_run(problem, declared.configured(options), tallies)

        plan.__signature__ = inspect.Signature([source, target, *own, *shared])  # type: ignore[attr-defined]
        table_function(shapes=[WRITTEN], pushes_down=pushes_down)(plan)
        return fit

    return declare


def _classifier(
    source: Source,
    target: Annotated[str, Labels, "The column of classes. Each different value is one, whatever its type."],
    *,
    class_weight: ClassWeight = None,
    columns: Columns = None,
    exclude: Exclude = None,
    categorical: Categorical = None,
    weight: Weight = None,
    group_by: GroupBy = None,
) -> None:
    """The parameters that every classifier has."""


def _regressor(
    source: Source,
    target: Annotated[str, "The column of numbers to predict."],
    *,
    columns: Columns = None,
    exclude: Exclude = None,
    categorical: Categorical = None,
    weight: Weight = None,
    group_by: GroupBy = None,
) -> None:
    """The parameters that every regression has."""


def _doubts(data: Dataset) -> list[str]:
    counts, doubts = data.class_counts.tolist(), []
    occurring = [label for label, count in zip(data.schema.classes, counts, strict=False) if count]
    if len(occurring) == 1:
        doubts.append(f"every row has the class {listing(occurring)}, so the model predicts nothing else")
    if len(occurring) > _FEW_CLASSES and (target := data.schema.features.target).kind is Kind.NUMERIC:
        doubts.append(
            f'each of the {len(occurring):,} values of "{target.name}" is taken as a class; '
            "to predict an amount, use linear_regression"
        )
    if sum(counts) < data.count / 2:
        doubts.append(
            f"weights count as rows, and those of these {data.count:,} rows add up to only {sum(counts):.3g}; "
            "if they are shares, scale them to a mean of 1"
        )
    return doubts
