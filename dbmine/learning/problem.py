"""What is to be learned, as far as arguments and column types tell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Structure
from dbmine.core.tables import Column, Table
from dbmine.tallies.features import Features

ROWS = "training"  # the CTE of sql/learning/training.sql, and the feed of its rows


def _is_class_weight(given: Any) -> bool:
    if isinstance(given, dict):
        return all(type(cost) in (int, float) and 0 < cost < 1e300 for cost in given.values())
    return isinstance(given, str) and given.lower() == "balanced"


ClassWeight = Annotated[
    object,
    Structure("'balanced', or a MAP from classes to numbers above 0", _is_class_weight),
    "Multiplies each class's weight. `'balanced'` makes all weigh the same, and keeps their total.",
]


@dataclass(frozen=True)
class Tally:
    """The template sql/tallies/<name>.sql over `training`, or for a warehouse sql/learning/remote/<name>.sql.

    It gets the problem's `context` too.
    """

    name: str
    columns: tuple[str, ...] = ()  # those that DuckDB feeds
    context: Mapping[str, object] = field(default_factory=dict)
    width: int = 0  # how many sums a row from a warehouse has


@dataclass(frozen=True)
class Problem:
    source: Table
    features: Features
    groups: tuple[Column, ...] = ()
    weight: Column | None = None
    suspects: tuple[Column, ...] = ()  # the features that are refused if they turn out to be identifiers
    excluded: tuple[str, ...] = ()  # the call's own `exclude`, which that refusal extends
    keys: Mapping[str, str] = field(default_factory=dict)  # names and SQL of UBIGINTs that go along with each row
    # If so, identifiers are reported and not refused, and so are suspects with more levels than a target may have.
    is_lenient: bool = False

    @classmethod
    def posed(
        cls,
        source: Table,
        target: str,
        classifies: bool,
        *,
        columns: Sequence[str] | None = None,
        exclude: Sequence[str] | None = None,
        categorical: Sequence[str] | None = None,
        weight: str | None = None,
        group_by: Sequence[str] | None = None,
        reserved: Sequence[Column] = (),
    ) -> "Problem":
        groups, aim, forced = source.pick(group_by), source.column(target), source.pick(categorical)
        weights = [*filter(None, [source.weights(weight)])]
        if aim in (*groups, *weights):
            raise DbmineError(f'column "{aim.name}" is the target, and cannot also be in group_by or weight')
        as_categories = [column.name for column in (*forced, *([aim] if classifies else []))]
        features = Features.choose(source, target, columns, exclude, as_categories, [*groups, *weights, *reserved])
        if features.has_classes and not classifies:
            raise DbmineError(
                f'the target "{aim.name}" is {"in categorical" if aim in forced else aim.type}, but numbers are '
                "needed; for classes use logistic_regression or c45"
            )
        suspects = tuple(column for column in features.columns if columns is None and column not in forced)
        return cls(source, features, groups, next(iter(weights), None), suspects, tuple(exclude or ()))

    @property
    def reads(self) -> tuple[Column, ...]:
        return (self.features.target, *self.features.columns, *filter(None, [self.weight]))

    @property
    def fed(self) -> tuple[str, ...]:
        """The columns of `training` that Python gets."""
        optional = [name for name, has in (("cohort", self.groups), ("weight", self.weight)) if has]
        return ("target", *optional, *self.features.number_names, *self.features.category_names, *self.keys)

    @property
    def context(self) -> dict[str, object]:
        """What the templates that tally `training` know of it."""
        names = {"numbers": self.features.number_names, "categories": self.features.category_names}
        return {**names, "has_classes": self.features.has_classes, "is_weighted": self.weight is not None}

    @property
    def counters(self) -> dict[str, Column]:
        """The suspects that may be row counters, by their names in `training`. A sole feature is meant as it is."""
        numbers = zip(self.features.number_names, self.features.numbers, strict=True)
        if len(self.features.columns) == 1:
            return {}
        return {name: column for name, column in numbers if column.is_integer and column in self.suspects}
