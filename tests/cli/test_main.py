import csv
import io
import json
import os
import pty
import subprocess
import sys

import pyarrow.parquet as pq
import pytest

import dbmine
from dbmine.cli.main import main
from tests.support import connect_with_examples

RULES = ["association_rules", "examples/orders.csv", "order_id", "product"]


@pytest.fixture
def run(workdir, capfd):
    def run(*words, status=0):
        try:
            ended = main(words)
        except SystemExit as leaving:
            ended = leaving.code
        out, err = capfd.readouterr()
        assert ended == status, err
        assert len(err.splitlines()) == (status != 0)
        return out or err

    return run


def test_every_format_holds_the_same_rules(run):
    options = ["--min-confidence", "0.9", "--drop-redundant", "--consequent-in", "milk", "sugar", "--group_by", "store"]
    expected = dbmine.association_rules(
        *RULES[1:], min_confidence=0.9, drop_redundant=True, consequent_in=["milk", "sugar"], group_by=["store"]
    ).to_arrow_table()
    run(*RULES, *options, "--out", "r.parquet")
    assert pq.read_table("r.parquet").to_pylist() == expected.to_pylist()
    lifts = expected["lift"].to_pylist()
    as_json = json.loads(run(*RULES, *options, "--format", "json"), parse_constant=pytest.fail)
    assert [rule["lift"] for rule in as_json] == lifts
    assert "Infinity" in [rule["conviction"] for rule in as_json]
    assert [
        float(rule["lift"]) for rule in csv.DictReader(io.StringIO(run(*RULES, *options, "--format", "csv")))
    ] == lifts
    assert len(run(*RULES, *options).splitlines()) == len(lifts) + 2


def test_a_table_of_a_database(run):
    connect_with_examples("shop.duckdb").close()
    assert run("association_rules", "orders", "order_id", "product", "--database", "shop.duckdb") == run(*RULES)


def test_show_sql_prints_what_gives_the_same_result(run):
    assert run("sql", run(*RULES, "--show-sql")) == run(*RULES)


def test_a_script_prints_each_result_or_writes_the_last(run, workdir):
    (workdir / "s.sql").write_text("CREATE TABLE t AS SELECT 'a;b' AS x; FROM t; SELECT 2 AS y; DROP TABLE t;")
    assert run("sql", "s.sql").split() == ["x", "---", "a;b", "y", "-", "2"]
    assert run("sql", "s.sql", "--format", "csv") == "y\n2\n"


def test_text_stays_text_in_a_spreadsheet(run):
    found = run("sql", """SELECT '=1+1' AS "@a", '-5' AS b, -5 AS c, ' +x' AS d""", "--format", "csv")
    assert list(csv.reader(io.StringIO(found))) == [["'@a", "b", "c", "d"], ["'=1+1", "-5", "-5", "' +x"]]


def test_no_list_or_struct_of_text_starts_a_formula(run):
    found = run("sql", "SELECT ['=1', '@x'] AS a, {'=k': '=1'} AS b, '=1'::ENUM('=1') AS c", "--format", "csv")
    assert [cell[0] for cell in list(csv.reader(io.StringIO(found)))[1]] == ["[", "{", "'"]


def test_every_verb_takes_the_file_options(run, workdir):
    (workdir / "t.csv").write_bytes("größe;b\n1,234;€\n".encode("cp1252"))
    words = ["normalize", "t.csv", "--fit-on", "t.csv", "--format", "json"]
    assert "as --decimal-mark" in run(*words, status=1)
    assert json.loads(run(*words, "--encoding", "cp1252", "--decimal-mark", ",")) == [{"größe": 0, "b": "€"}]


def test_a_folder_by_its_bare_name(run):
    run("sql", "COPY (SELECT 1 AS x, '007' AS k) TO 'parts' (FORMAT parquet, PARTITION_BY k)")
    assert run("read", "parts", "--format", "csv") == "x,k\n1,007\n"


def test_a_failure_leaves_the_output_file_as_it_was(run, workdir):
    (workdir / "r.csv").write_text("old")
    run(*RULES, "--max-results", "1", "--out", "r.csv", status=1)
    assert (workdir / "r.csv").read_text() == "old"
    assert not list(workdir.glob(".dbmine*"))


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ([*RULES[:3], "prodct"], 1, 'dbmine.association_rules: no column "prodct"'),
        ([*RULES, "--min-support", "1%"], 1, "min_support must be a number above 0 and at most 1, not '1%'"),
        ([*RULES, "--out", "examples/orders.csv"], 1, "would overwrite the input"),
        ([RULES[0], "examples/o*.csv", "--out", "examples/orders.csv"], 1, "would overwrite the input"),
        ([RULES[0], "orders.dat"], 1, "cannot tell how to read orders.dat"),
        (["profile", "t.parquet", "--sheet", "x"], 1, "sheet is an option for the path of a CSV file or a workbook"),
        ([*RULES, "--out", "r.xlsx"], 1, "add --format"),
        ([*RULES, "--database", "none.duckdb"], 1, "there is no database none.duckdb"),
        ([*RULES, "--colour"], 2, "unrecognized arguments: --colour"),
        (["asociation_rules"], 1, 'did you mean "association_rules"?'),
        (["sql", "FROM nowhere"], 1, "nowhere does not exist"),
        (["sql", "none.sql"], 1, "none.sql"),
    ],
)
def test_an_error_is_one_line(run, words, status, message):
    assert message in run(*words, status=status)


def test_the_prompt_goes_on_after_an_error():
    ours, theirs = pty.openpty()
    os.write(ours, b"FROM nowhere;\nSELECT 'a;\n' || 6 * 7\nAS x;\nquit\n")
    done = subprocess.run(
        [sys.executable, "-m", "dbmine", "sql"], stdin=theirs, capture_output=True, text=True, timeout=60
    )
    os.close(ours)
    os.close(theirs)
    assert (done.returncode, "nowhere does not exist" in done.stderr, "a;\\n42" in done.stdout) == (0, True, True)
