"""The command line's grammar: `sql`, `report`, and one verb per declared function."""

import argparse
import json
from importlib import metadata
from typing import Any, NoReturn

from dbmine.cli.output import FORMATS
from dbmine.cli.reports import add_verb as add_report
from dbmine.core.errors import DbmineError, suggestion, without_passwords
from dbmine.core.parameters import Parameter
from dbmine.core.registry import FUNCTIONS, Function
from dbmine.engine.sources import FILE_OPTIONS


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog.replace(' ', '.')}: {without_passwords(message)}; see {self.prog} --help\n")


def parse(words: list[str]) -> argparse.Namespace:
    if words and not words[0].startswith("-") and words[0] not in (verbs := ["sql", "report", *FUNCTIONS]):
        raise DbmineError(f'dbmine: no command "{words[0]}"; {suggestion(words[0], verbs)}')
    parser = _Parser(prog="dbmine", description="Data mining on files and DuckDB databases.")
    parser.add_argument("--version", action="version", version=metadata.version("dbmine"))
    commands = parser.add_subparsers(dest="verb", metavar="COMMAND", required=True)
    sql = commands.add_parser("sql", help="Run a statement, a script or a prompt.")
    sql.add_argument("sql", nargs="?", help="SQL, or a file of it; without it, standard input or a prompt")
    _add_shared_options(sql, "the database to open or create")
    add_file_options(add_report(commands))
    for function in FUNCTIONS.values():
        _add_verb(commands, function)
    return parser.parse_args(words or ["--help"])


def _add_verb(commands: Any, function: Function) -> None:
    verb = commands.add_parser(
        function.name,
        help=function.summary.replace("%", "%%"),
        description=f"{function.summary}\n\n{function.details}",
        epilog=f"returns:\n{function.returns}\n\nexample, in SQL:\n{function.example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    for parameter in function.parameters:
        how = _how_to_read(parameter)
        if parameter.positional:
            several = "+" if parameter.is_list else None
            verb.add_argument(
                parameter.name, **how | {"nargs": several if parameter.required else "?", "metavar": None}
            )
        if not (parameter.positional and parameter.required):
            shown = argparse.SUPPRESS if parameter.positional else how["help"]
            verb.add_argument(*_flags(parameter), dest=parameter.name, **how | {"help": shown})
    if function.sources and not any(parameter.is_file_option for parameter in function.parameters):
        add_file_options(verb)
    _add_shared_options(verb, "the DuckDB file that holds the source, and is only read; or a postgresql:// URI")
    if function.pushes_down:
        there = verb.add_argument_group("for rows that stay in PostgreSQL")
        there.add_argument("--to-table", metavar="NAME", help="save them there")
        there.add_argument("--overwrite", action="store_true", help="replace a table of that name")
        there.add_argument("--fetch", action="store_true", help="bring them here, as --out does")
    verb.add_argument("--show-sql", action="store_true", help="print the SQL instead of running it")


def add_file_options(verb: argparse.ArgumentParser) -> None:
    group = verb.add_argument_group("for a CSV file or a workbook")
    for parameter in FILE_OPTIONS:
        group.add_argument(*_flags(parameter), dest=parameter.name, **_how_to_read(parameter))


def file_options(options: argparse.Namespace) -> dict[str, Any]:
    """Those that were given, as `dbmine.read` takes them."""
    return {parameter.name: getattr(options, parameter.name) for parameter in FILE_OPTIONS if parameter.name in options}


def _flags(parameter: Parameter) -> list[str]:
    return list(dict.fromkeys([f"--{parameter.name.replace('_', '-')}", f"--{parameter.name}"]))


def _how_to_read(parameter: Parameter) -> dict[str, Any]:
    default = "" if parameter.default in (None, "") else f" Default: {parameter.default}."
    if parameter.choices and parameter.positional:
        default = f" It is {parameter.expectation}.{default}"
    how: dict[str, Any] = {"default": argparse.SUPPRESS, "help": (parameter.doc + default).replace("%", "%%")}
    if parameter.by_column:
        return how | {"type": json.loads, "metavar": "JSON"}
    if parameter.structure:
        return how | {"type": _structure, "metavar": "TEXT|JSON"}
    if parameter.type is bool:
        return how | {"action": argparse.BooleanOptionalAction}
    if parameter.type in (int, float):
        how["type"] = _number
    if parameter.choices:
        how["metavar"] = "|".join(parameter.choices)
    return how | ({"nargs": "+", "action": "extend"} if parameter.is_list else {})


def _number(text: str) -> object:
    """Text that is no number passes through, for the declaration to refuse in its own words."""
    try:
        return int(text) if text.lstrip("-").isdigit() else float(text)
    except ValueError:
        return text


def _structure(text: str) -> object:
    return json.loads(text) if text.lstrip().startswith(("{", "[")) else text


def _add_shared_options(parser: argparse.ArgumentParser, database_help: str) -> None:
    parser.add_argument("--database", help=database_help)
    parser.add_argument("--format", choices=FORMATS, help="by default as --out ends, or else a table")
    parser.add_argument("--out", metavar="FILE", help="write the result here instead of printing it")
