"""Turns a call into one SELECT while DuckDB binds the caller's statement.

Python cannot ask the binder anything, so each stage returns SQL that makes the binder pass facts
to `probe` and then call the next stage:

    bind -> [first line of each CSV file] -> read_sources -> [row type of each source] -> plan

All stages take the call as JSON: `function`, `arguments`, and `show` to get the SQL as text.
"""

import functools
import json
import threading
from collections.abc import Callable
from typing import Any

from dbmine.core.errors import DbmineError, signed
from dbmine.core.parameters import Parameter
from dbmine.core.registry import lookup
from dbmine.core.tables import Table, folded, struct_fields
from dbmine.core.templates import literal, render
from dbmine.engine import sources
from dbmine.engine.rendering import rendered
from dbmine.engine.row_types import row_type_sql

_binder = threading.local()


def probe(facts: str) -> str:
    _binder.facts = facts
    return "probed"


def _stage(build: Callable[[str], str]) -> Callable[[str], str]:
    """Raise failures through SQL's `error`, as an exception from a UDF reaches users wrapped in noise."""

    @functools.wraps(build)
    def stage(call: str) -> str:
        try:
            return build(call)
        except DbmineError as refusal:
            return f"FROM query(error({literal(signed(json.loads(call)['function'], refusal))}))"

    return stage


@_stage
def bind(call: str) -> str:
    probes = {p.name: sources.access_probe(p, given) for p, given in _checked(call).items() if p.type is Table}
    facts = {name: sql for name, sql in probes.items() if sql}
    if not facts:
        return _open_sources(call, {})
    facts["threads"] = "current_setting('threads')"
    return render("engine/stage.sql", ctes={}, facts=facts, next_stage="read_sources", call=call)


@_stage
def read_sources(call: str) -> str:
    return _open_sources(call, json.loads(_binder.facts))


@_stage
def plan(call_text: str) -> str:
    call, facts = json.loads(call_text), json.loads(_binder.facts)
    function = lookup(call["function"])
    tables = {}
    for name, label in call["labels"].items():
        columns = struct_fields(facts[name])
        stable = sources.is_stable(facts[f"{name} stability"], columns)
        tables[name] = Table(label, f"__dbmine_{name}", columns, stable, call["names"][name])
    planned = function.plan(**function.check(call["arguments"]) | sources.with_types(tables))
    sql = rendered(function.name, planned, call_text + _binder.facts)
    if "shown_ctes" in call:
        return f"SELECT {literal(render('engine/shown.sql', ctes=call['shown_ctes'], sql=sql))} AS sql"
    return sql


def _checked(call_text: str) -> dict[Parameter, Any]:
    """The arguments that the call has, defaults included."""
    call = json.loads(call_text)
    function = lookup(call["function"])
    arguments = sources.with_options(function, function.check(call["arguments"]))
    return {p: arguments[p.name] for p in function.parameters if arguments[p.name] is not None}


def _open_sources(call_text: str, known: dict[str, Any]) -> str:
    arguments = _checked(call_text)
    named = (given if p.is_list else [given] for p, given in arguments.items() if p.names_labels)
    labels = frozenset(folded(name) for names in named for name in names)
    readers = {
        p.name: sources.reader(p, given, known.get(p.name), known.get("threads", 1), labels)
        for p, given in arguments.items()
        if p.type is Table
    }
    ctes = {f"__dbmine_{name}": reader.sql for name, reader in readers.items()}
    facts = {name: row_type_sql(f"__dbmine_{name}") for name in readers}
    facts |= {f"{name} stability": reader.stability_probe for name, reader in readers.items()}
    call = json.loads(call_text)
    call["labels"] = {name: reader.label for name, reader in readers.items()}
    call["names"] = {name: reader.name for name, reader in readers.items()}
    if call.get("show"):
        call["shown_ctes"] = ctes
    return render("engine/stage.sql", ctes=ctes, facts=facts, next_stage="plan", call=json.dumps(call))
