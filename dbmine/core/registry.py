"""The one declaration of a function, from which its macro, Python call, verb and docs all come."""

import inspect
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from dbmine.core.errors import DbmineError, suggestion
from dbmine.core.options import spread
from dbmine.core.parameters import Parameter
from dbmine.core.plans import Plan, Shape
from dbmine.core.tables import Table

Planner = TypeVar("Planner", bound=Callable[..., Plan])


@dataclass(frozen=True)
class Function:
    name: str
    family: str
    summary: str
    details: str
    returns: str
    example: str
    parameters: tuple[Parameter, ...]
    shapes: tuple[Shape, ...]
    plan: Callable[..., Plan]
    pushes_down: bool

    @property
    def sources(self) -> tuple[Parameter, ...]:
        return tuple(parameter for parameter in self.parameters if parameter.type is Table)

    @property
    def signature(self) -> str:
        parts = (p.name if p.required else f"{p.name} := {p.shown_default}" for p in self.parameters)
        return f"dbmine.{self.name}({', '.join(parts)})"

    @property
    def manual(self) -> str:
        """The function's documentation as plain text."""
        arguments = "\n".join(
            textwrap.fill(f"{p.name}: {p.doc}", 96, subsequent_indent="    ") for p in self.parameters
        )
        sections = {"Arguments": arguments, "Returns": self.returns, "Example": self.example}
        headed = (f"{title}:\n{textwrap.indent(text, '    ')}" for title, text in sections.items() if text)
        return "\n\n".join(filter(None, (self.summary, self.details, *headed)))

    def check(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Every parameter's value, with the defaults filled in."""
        return {p.name: p.check(arguments.get(p.name)) for p in self.parameters}


FUNCTIONS: dict[str, Function] = {}


def table_function(*, shapes: Iterable[Shape] = (), pushes_down: bool = False) -> Callable[[Planner], Planner]:
    """Declare a public function. `shapes` lists every shape that its runs may hand back.

    With `pushes_down`, its plan also takes a source that is in a warehouse.
    The docstring has a summary line, details, a `Returns:` section and an `Example:` in SQL.
    """

    def declare(plan: Planner) -> Planner:
        prose, returns, example = re.split(r"^(?:Returns|Example):\n", inspect.getdoc(plan) or "", flags=re.M)
        summary, _, details = prose.partition("\n\n")
        flat = spread(plan)
        FUNCTIONS[plan.__name__] = Function(
            name=plan.__name__,
            family=plan.__module__.split(".")[-2],
            summary=summary,
            details=details.strip(),
            returns=textwrap.dedent(returns).strip(),
            example=textwrap.dedent(example).strip(),
            parameters=tuple(map(Parameter.read, inspect.signature(flat).parameters.values())),
            shapes=tuple(shapes),
            plan=flat,
            pushes_down=pushes_down,
        )
        return plan

    return declare


def lookup(name: str) -> Function:
    if name not in FUNCTIONS:
        raise DbmineError(f'dbmine has no function "{name}"; {suggestion(name, FUNCTIONS)}')
    return FUNCTIONS[name]
