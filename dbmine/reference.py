"""Writes what is derived from the declarations: the reference page, and the stub for editors and mypy.

Run `python -m dbmine.reference` in a checkout after changing a declaration.
"""

import itertools
import textwrap
from pathlib import Path

from dbmine.core.parameters import Parameter, Value
from dbmine.core.registry import FUNCTIONS, Function
from dbmine.core.tables import Table

_NOTICE = "Written by `python -m dbmine.reference` from the declarations in dbmine/families/."
_ANYWHERE = "SourceLike | WarehouseTable"
_STUB_HEAD = f"""# {_NOTICE}
from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Literal, overload

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from dbmine import plot as plot
from dbmine.api import SourceLike
from dbmine.api import connect as connect
from dbmine.api import generated_sql as generated_sql
from dbmine.core.errors import DbmineError as DbmineError
from dbmine.engine.registration import register as register
from dbmine.reporting.api import report as report
from dbmine.warehouse.tables import Warehouse as Warehouse
from dbmine.warehouse.tables import WarehouseTable as WarehouseTable
"""


def derived_files() -> dict[str, str]:
    functions = sorted(FUNCTIONS.values(), key=lambda function: (function.family, function.name))
    files = {"dbmine/__init__.pyi": _STUB_HEAD + "".join(map(_stub, functions))}
    index = [
        f"<!-- {_NOTICE} -->",
        "# Reference",
        "[Using dbmine](../usage.md) has what all functions share.",
    ]
    for family, grouped in itertools.groupby(functions, lambda function: function.family):
        members = list(grouped)
        rows = (f"| [`{f.name}`]({family}.md#{f.name}) | {f.summary} | {'yes' * f.pushes_down} |" for f in members)
        index += [
            f"## {family.capitalize()}",
            "\n".join(["| Function | Purpose | In a [warehouse](../warehouses.md) |", "| --- | --- | --- |", *rows]),
        ]
        page = [f"<!-- {_NOTICE} -->", f"# {family.capitalize()}", *map(_section, members)]
        files[f"docs/reference/{family}.md"] = "\n\n".join(page) + "\n"
    return files | {"docs/reference/README.md": "\n\n".join(index) + "\n"}


def _section(function: Function) -> str:
    rows = ["| " + " | ".join(cell.replace("|", r"\|") for cell in _cells(p)) + " |" for p in function.parameters]
    table = "\n".join(["| Argument | Takes | Default | Meaning |", "| --- | --- | --- | --- |", *rows]) if rows else ""
    example = f"```sql\n{function.example};\n```"
    parts = (
        function.summary,
        example,
        function.details,
        table,
        f"**Returns** {function.returns}",
    )
    return "\n\n".join([f"## {function.name}", *filter(None, parts)])


def _cells(parameter: Parameter) -> tuple[str, ...]:
    default = "required" if parameter.required else f"`{parameter.shown_default}`"
    return f"`{parameter.name}`", parameter.expectation, default, parameter.doc


def _stub(function: Function) -> str:
    positional = [_declared(p) for p in function.parameters if p.positional]
    named = [_declared(p) for p in function.parameters if not p.positional]
    lines = "".join(f"    {line},\n" for line in [*positional, "*", *named, "con: DuckDBPyConnection | None = None"])
    manual = textwrap.indent(f'r"""{function.manual}\n"""', "    ")
    stub = f"def {function.name}(\n{lines}) -> DuckDBPyRelation:\n{manual}\n"
    if function.pushes_down:  # whether the result stays there depends on the arguments
        stub = (
            f"@overload\n{stub}@overload\ndef {function.name}(\n{lines.replace('SourceLike', _ANYWHERE)}) -> Any: ...\n"
        )
    return f"\n{stub}"


def _declared(parameter: Parameter) -> str:
    hint = {Table: "SourceLike", Value: "object"}.get(parameter.type, parameter.type.__name__)
    if parameter.choices:
        hint = f"Literal{list(parameter.choices)}"
    if parameter.is_list:
        hint = f"Iterable[{hint}]"
    if parameter.is_lines:
        hint = "str | PathLike[str]"
    if parameter.by_column:
        hint = f"Mapping[str, {hint}]"
    if parameter.required:
        return f"{parameter.name}: {hint}"
    return f"{parameter.name}: {hint}{' | None' if parameter.default is None else ''} = {parameter.default!r}"


if __name__ == "__main__":
    for name, text in derived_files().items():
        (Path(__file__).parents[1] / name).write_text(text, encoding="utf-8")
