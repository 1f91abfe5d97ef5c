"""Which learners fill the gaps, and for how many rounds."""

from dataclasses import dataclass
from typing import Any

from dbmine.core.errors import DbmineError
from dbmine.core.parameters import Structure
from dbmine.core.tables import folded
from dbmine.learning.dataset import Dataset
from dbmine.learning.learner import LEARNERS, Fit, find_learner
from dbmine.models.form import Fitted

_ROUNDS = 3
# A leaf has at least this share of the rows, so that trees stay small however many there are.
_LEAF_SHARE = 1 / 2000
# From so many rows per term on, least squares follows too little noise for a penalty to matter.
_AMPLE_ROWS = 20
_LEAST_SIGNAL = 1e-9


def _is_choice(given: Any) -> bool:
    return isinstance(given.get("algorithm") if isinstance(given, dict) else given, str)


Choice = Structure("a learner's name, or a struct such as {algorithm: 'c45', min_leaf: 20}", _is_choice)


@dataclass(frozen=True)
class Recipe:
    classifier: Fit
    regressor: Fit
    rounds: int

    @classmethod
    def of(cls, classifier: Any, regressor: Any, rounds: int | None) -> "Recipe":
        return cls(
            _small_tree if classifier is None else _chosen(classifier, classifies=True),
            _careful_regression if regressor is None else _chosen(regressor, classifies=False),
            rounds or _ROUNDS,
        )


def _chosen(given: str | dict[str, Any], classifies: bool) -> Fit:
    options = {"algorithm": given} if isinstance(given, str) else {folded(key): given[key] for key in given}
    learner = find_learner(options.pop("algorithm"))
    if learner.classifies != classifies:
        wrong, right = ("classifier", "regressor") if classifies else ("regressor", "classifier")
        raise DbmineError(f"{learner.name} is no {wrong}; give it as {right} := '{learner.name}'")
    return learner.configured(options)


def _small_tree(data: Dataset) -> Fitted:
    return LEARNERS["c45"].configured({"min_leaf": max(int(data.count * _LEAF_SHARE), 2)})(data)


def _careful_regression(data: Dataset) -> Fitted:
    """Least squares, or where rows are few, the ridge whose penalty suits the share of noise that they show."""
    regression = LEARNERS["linear_regression"]
    plain = regression.configured({})(data)
    terms = plain.statistics["df_model"]
    if not terms or data.count >= _AMPLE_ROWS * terms:
        return plain
    signal = plain.statistics["adjusted_r2"]
    signal = 0.5 if signal is None else max(signal, _LEAST_SIGNAL)
    # The numbers come with a variance of 1, so this is the noise over each slope's share of the signal.
    return regression.configured({"l2": terms * (1 - signal) / signal})(data)
