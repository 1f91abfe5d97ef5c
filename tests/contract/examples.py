"""Each function's documented example, and ways to vary it. A new function inherits the suite through these."""

import re
from dataclasses import dataclass, replace

import duckdb
import pytest

from dbmine.core.registry import FUNCTIONS
from dbmine.core.templates import identifier, literal
from tests.support import ROOT

_TABLES = [path.stem for path in (ROOT / "examples").glob("*.csv")]


@dataclass(frozen=True)
class Example:
    function: str
    sql: str

    @property
    def table(self):
        """The example table that it reads."""
        return next((name for name in _TABLES if literal(name) in self.sql), None)

    def takes(self, parameter):
        return any(p.name == parameter for p in FUNCTIONS[self.function].parameters)

    def on(self, source):
        return self.renamed({self.table: source})

    def renamed(self, names):
        """With other text in place of these quoted names."""
        return replace(self, sql=re.sub(r"'(\w+)'", lambda quoted: literal(names.get(quoted[1], quoted[1])), self.sql))

    def with_option(self, name, value):
        """With the option added to each of its calls that takes it."""

        def extended(call):
            takes_it = Example(call[1], "").takes(name)
            return f"{call[0][:-1]}, {identifier(name)} := {value})" if takes_it else call[0]

        return replace(self, sql=re.sub(r"dbmine\.(\w+)\((?:'[^']*'|[^()'])*\)", extended, self.sql))


def over(examples):
    examples = list(examples)
    return pytest.mark.parametrize("example", examples, ids=[example.function for example in examples])


ALL = [Example(name, function.example) for name, function in FUNCTIONS.items()]
WITH_SOURCE = [example for example in ALL if any(not p.is_lines for p in FUNCTIONS[example.function].sources)]


def same(found, expected):
    """Equal, floats to rounding."""
    if isinstance(expected, float) and found is not None:
        return found == expected or found == pytest.approx(expected, rel=1e-9, abs=1e-12)  # approx is slow
    if isinstance(expected, dict):  # a model's signature names its group columns, which a test may have added
        return same(
            [item for item in found.items() if item[0] != "group_by" or "group_by" in expected], [*expected.items()]
        )
    if isinstance(expected, (list, tuple)):
        return len(found) == len(expected) and all(map(same, found, expected))
    return found == expected


def outcome(con, sql):
    """The rows, or the refusal, which must be dbmine's own."""
    try:
        return con.execute(sql).fetchall()
    except duckdb.InvalidInputException as failure:
        message = str(failure)
    refusal = re.match(r"Invalid Input Error: (dbmine\.\w+: .*)", message)
    assert refusal, message
    assert not re.search(r": \w+Error: ", refusal[1]), message
    return refusal[1]
