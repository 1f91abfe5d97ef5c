"""The trees that Weka's J48 gives on published tables."""

import csv
import re

import pytest

from dbmine.core.templates import identifier, literal
from tests.support import DATA, needs_data, rows

pytestmark = needs_data


def records(path):
    return list(csv.DictReader((DATA / path).read_text().splitlines())) if DATA.is_dir() else []


def load(con, name, file, case):
    """Gives the target's name."""
    declared = {}
    for level in records("tables/levels.csv"):
        if level["table"] == case["table"]:
            declared.setdefault(level["column"], []).append(level["value"])
    (path,) = (DATA / "tables").glob(f"{file}.csv*")
    text = con.read_csv(str(path), all_varchar=True, header=True)

    def typed(column):
        nominal = f"ENUM({literal(declared.get(column, []))[1:-1]})" if case["levels"] == "declared" else "VARCHAR"
        return f"CAST({identifier(column)} AS {nominal if column in declared else 'DOUBLE'}) AS {identifier(column)}"

    text.project(", ".join(map(typed, text.columns))).create(name)
    return text.columns[-1]


def lines(tree):
    """J48 takes weights within 1e-6 for equal, and so may print another class at a leaf with next to no rows."""
    return re.sub(r": \S+ \(0.0/0.0\)", "", tree).splitlines()


@pytest.mark.parametrize("method", ["memory", "sql"])
@pytest.mark.parametrize("case", records("expected/j48.csv"), ids=lambda case: case["tree_file"][4:-4])
def test_the_tree_of_j48(con, case, method):
    is_adult = case["table"] == "adult"
    target = load(con, "train", "adult-train" if is_adult else case["table"], case)
    options = f"prune := {'-U' not in case['options']}, method := '{method}'"
    con.execute(f"CREATE TABLE model AS FROM dbmine.c45('train', {literal(target)}, {options})")
    ((statistics, description),) = rows(con, "SELECT statistics, description FROM model")
    assert (statistics["leaves"], statistics["size"]) == (int(case["leaves"]), int(case["size"]))
    printed = (DATA / "expected" / case["tree_file"]).read_text().split("\n\n")[1]
    assert lines(description) == lines(printed)
    if is_adult:
        load(con, "test", "adult-test", case)
    for part in ("train", "test")[: 1 + is_adult]:
        right = f"SELECT count_if(prediction = {identifier(target)}) FROM dbmine.predict('model', '{part}')"
        # Here Weka's summary counts one more right than its own list of predictions has.
        surplus = (part, case["tree_file"]) == ("test", "j48/adult.unpruned.declared.txt")
        assert rows(con, right) == [(int(case[f"{part}_correct"]) - surplus,)]
