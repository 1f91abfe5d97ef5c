"""The learners that a call names, with their options checked."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dbmine.core.errors import DbmineError
from dbmine.core.registry import lookup
from dbmine.core.tables import folded
from dbmine.learning.learner import Fit, Learner, find_learner

# A learner's function takes these beside its options, so users expect `options` to take them too.
_SHARED = ("columns", "exclude", "categorical", "weight", "group_by", "positive")


@dataclass(frozen=True)
class Candidate:
    name: str
    learner: Learner
    fit: Fit

    @classmethod
    def of(cls, function: str, name: str, algorithm: str, options: Mapping[str, Any]) -> "Candidate":
        learner = find_learner(algorithm)
        options = {folded(key): value for key, value in options.items() if value is not None}
        arguments = {parameter.name for parameter in lookup(function).parameters}
        for key in arguments.intersection(options).difference(option.name for option in learner.options):
            raise DbmineError(f'"{key}" is no option of {learner.name}; give it to {function} itself, as {key} := ...')
        return cls(name, learner, learner.configured(options))


def lifted(function: str, options: Mapping[str, Any], **shared: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """The learner's own options, and the call's `shared` arguments with those that stood among the options."""
    parameters, own = {parameter.name: parameter for parameter in lookup(function).parameters}, {}
    for key, given in options.items():
        if (name := folded(key)) not in _SHARED:
            own[key] = given
        elif (value := parameters[name].check(given)) is not None:
            if shared[name] not in (None, value):
                raise DbmineError(f"{name} is given both in options and beside them; drop one")
            shared[name] = value
    return own, shared


def is_entry(given: Any) -> bool:
    """Whether `_entries` can read it."""
    if isinstance(given, dict):
        return "algorithm" in given or all(isinstance(entry, str | dict) for entry in given.values())
    return isinstance(given, str) or (isinstance(given, list) and all(map(is_entry, given)))


def rivals(function: str, given: Sequence[Any]) -> list[Candidate]:
    found: dict[str, Candidate] = {}
    for name, entry in _entries(given):
        options = {folded(key): value for key, value in entry.items()}
        if name in found:
            raise DbmineError(f'algorithms has "{name}" twice; give each model a name of its own')
        if not isinstance(algorithm := options.pop("algorithm", name), str):
            raise DbmineError(f'the algorithm of "{name}" must be the name of a learner, not {json.dumps(algorithm)}')
        try:
            found[name] = Candidate.of(function, name, algorithm, options)
        except DbmineError as refusal:
            raise refusal if name == algorithm else DbmineError(f'{refusal} (in the model "{name}")') from None
    if not found:
        raise DbmineError("algorithms is empty; name some learners, as in ['c45', 'naive_bayes']")
    by_task = {candidate.learner.classifies: candidate.learner.name for candidate in found.values()}
    if len(by_task) > 1:
        raise DbmineError(
            f"{by_task[True]} predicts classes and {by_task[False]} predicts numbers, so no measure suits both; "
            "compare one kind at a time"
        )
    return list(found.values())


def _entries(given: Any) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Each model's name and options. Unless those have an `algorithm`, the name is that of the learner."""
    if isinstance(given, str):
        yield from ((name.strip(), {}) for name in given.split(","))
    elif isinstance(given, list):
        for entry in given:
            yield from _entries(entry)
    elif "algorithm" in given:
        shown = ", ".join(f"{k}={json.dumps(v)}" for k, v in given.items() if k != "algorithm" and v is not None)
        yield f"{given['algorithm']}({shown})".removesuffix("()"), given
    else:
        yield from ((name, {"algorithm": entry} if isinstance(entry, str) else entry) for name, entry in given.items())
