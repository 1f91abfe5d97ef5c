"""Parameters that several functions share, declared once."""

import dataclasses
import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar

R = TypeVar("R")


class Options:
    """A dataclass of named parameters. A declaration takes it as one argument, and users see its fields."""


def spread(plan: Callable[..., R]) -> Callable[..., R]:
    """The same function with the fields of its `Options` as parameters.

    Of a bundle that stands among the positional parameters, only the first field goes by position.
    """
    declared = inspect.signature(plan).parameters
    bundles = {name: p.annotation for name, p in declared.items() if Options in getattr(p.annotation, "__bases__", ())}
    if not bundles:
        return plan

    @functools.wraps(plan)
    def with_fields(**arguments: Any) -> R:
        for name, bundle in bundles.items():
            arguments[name] = bundle(**{field.name: arguments.pop(field.name) for field in dataclasses.fields(bundle)})
        return plan(**arguments)

    parameters = [
        field.replace(kind=field.KEYWORD_ONLY if place else parameter.kind)
        for name, parameter in declared.items()
        for place, field in enumerate(
            inspect.signature(bundles[name]).parameters.values() if name in bundles else [parameter]
        )
    ]
    with_fields.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return with_fields
