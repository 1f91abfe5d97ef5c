"""One declaration yields the macro, the Python function, the verb and the docs."""

import inspect
import re

import duckdb
import pytest

import dbmine
from dbmine.cli.main import main
from dbmine.core.parameters import Range
from dbmine.core.registry import FUNCTIONS
from dbmine.core.templates import identifier
from dbmine.reference import derived_files
from tests.contract.examples import ALL, WITH_SOURCE, outcome, over
from tests.support import ROOT, rows


def bad_values(parameter):
    yield "[[[1]]]" if parameter.structure else "[[1]]"
    if parameter.choices:
        yield "'no such choice'"
    if parameter.type in (int, float, bool):
        yield from ("'many'", "'nan'::DOUBLE")
    if parameter.type is int:
        yield "2.5"
    if parameter.range.low > Range().low:
        yield str(parameter.range.low - (not parameter.range.above))
    if parameter.range.high < Range().high:
        yield str(parameter.range.high + 1)
    if parameter.required:
        yield "NULL"


def passable(parameter):
    return "'text'" if parameter.type not in (int, float) else str(max(parameter.range.low, 0) + 1)


@over(example for example in ALL if FUNCTIONS[example.function].parameters)
def test_a_bad_argument_is_named_with_what_would_do(con, example):
    function = FUNCTIONS[example.function]
    for parameter in function.parameters:
        for bad in bad_values(parameter):
            given = {p.name: passable(p) for p in function.parameters if p.required} | {parameter.name: bad}
            arguments = ", ".join(f"{identifier(name)} := {value}" for name, value in given.items())
            message = outcome(con, f"FROM dbmine.{function.name}({arguments})")
            assert message.startswith(f"dbmine.{function.name}: {parameter.name} must be {parameter.expectation}, not")


@over(WITH_SOURCE)
def test_a_misspelt_column_gets_a_suggestion(shop, example):
    named = [column for column in shop.table(example.table).columns if f"'{column}'" in example.sql]
    column = named[0] if named else shop.table(example.table).columns[0]
    misspelt = example.renamed({column: column + "x"}) if named else example.with_option("exclude", f"['{column}x']")
    assert f'no column "{column}x" in {example.table}; did you mean "{column}"?' in outcome(shop, misspelt.sql)


@over(ALL)
def test_options_can_be_named_in_sql_without_quotes(con, example):
    for parameter in FUNCTIONS[example.function].parameters:
        assert duckdb.extract_statements(f"FROM f({parameter.name} := 1)")


@over(ALL)
def test_python_and_the_command_line_show_every_parameter(example, capsys):
    function = FUNCTIONS[example.function]
    names = [parameter.name for parameter in function.parameters]
    assert list(inspect.signature(getattr(dbmine, function.name)).parameters) == [*names, "con"]
    with pytest.raises(SystemExit, match="0"):
        main([function.name, "--help"])
    shown = re.findall(r"\w+", capsys.readouterr().out.replace("-", "_").replace("__", ""))
    assert set(names) <= set(shown)


def test_functions_lists_them_all(con):
    listed = rows(con, "SELECT name, description, example FROM dbmine.functions()")
    assert sorted(listed) == sorted((f.name, f.summary, f.example) for f in FUNCTIONS.values())
    assert len(dbmine.functions(con=con)) == len(FUNCTIONS)


def test_the_reference_and_the_stub_are_current():
    stale = [name for name, text in derived_files().items() if (ROOT / name).read_text(encoding="utf-8") != text]
    assert not stale, "run: python -m dbmine.reference"
