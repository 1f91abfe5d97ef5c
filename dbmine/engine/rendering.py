"""A plan as SQL."""

import hashlib
from collections.abc import Callable, Mapping

from dbmine.core.plans import Lazy, Plan, Run
from dbmine.core.templates import render
from dbmine.engine import runs, sigint
from dbmine.engine.run import BoundCall


def rendered(function: str, plan: Plan, identity: str) -> str:
    """Plans of equal `identity` must be interchangeable."""
    assert not isinstance(plan, Lazy)
    nested = with_plans(plan.context, lambda name, part: rendered(function, part, f"{identity} {name}"))
    context = {"function": function, **nested}
    if isinstance(plan, Run):
        context["run"] = plan
        if not plan.source.is_remote:
            in_foreground = sigint.listen()
            key = context["call_key"] = hashlib.sha256(f"{identity}{in_foreground}".encode()).hexdigest()[:16]
            runs.remember(key, BoundCall(function, plan, in_foreground))
    return render(plan.template, **context)


def with_plans(context: Mapping[str, object], convert: Callable[[str, Plan], object]) -> dict[str, object]:
    """The context with each plan in it converted. `convert` gets a name for its place too."""

    def converted(name: str, part: object) -> object:
        if isinstance(part, dict) and any(isinstance(entry, Plan) for entry in part.values()):
            return with_plans(part, lambda inner, plan: convert(f"{name} {inner}", plan))
        return convert(name, part) if isinstance(part, Plan) else part

    return {name: converted(name, part) for name, part in context.items()}
