import math

import pytest

import dbmine
from dbmine.core.templates import identifier
from tests.warehouse.twins import ODD

# Its categories have too many combinations to be crossed.
MANY = """
    SELECT
        'a' || i % 37 AS a, i % 41 AS b, CASE WHEN i % 50 <> 0 THEN 'c' || i % 3 END AS c, i % 2 AS g,
        CASE WHEN i % 77 <> 1 THEN cos(i * 0.7) ELSE 'inf' END AS x, 1 + i % 5 / 3 AS w,
        CAST(floor(3 + 2 * sin(i * 1.3) + cos(i * 0.7)) AS INTEGER) AS n, ['p', 'q', 'r'][n % 3 + 1] AS kind
    FROM range(3000) AS t(i)"""


def test_linear_regression(twin):
    twin.agree("linear_regression", "numbers", "price", weight="weight", exclude=["day", ODD])


def test_logistic_regression(twin):
    twin.agree("logistic_regression", "numbers", "select", columns=["age", "label"], l2=50)


def test_poisson_regression(twin):
    twin.store("counts", f"SELECT age AS {identifier(ODD)}, name, price FROM numbers")
    twin.agree("poisson_regression", "counts", "price")


@pytest.mark.parametrize(
    ("function", "target", "options"),
    [
        ("linear_regression", "age", {"group_by": ["select"], "columns": ["price", "name", "label"]}),
        ("linear_regression", "age", {"degree": 3, "l2": 2, "columns": ["price", "Group Id", "name"]}),
        ("linear_regression", "age", {"intercept": False, "columns": ["price", "select"]}),
        ("linear_regression", "age", {"columns": ["name", "weight"], "categorical": ["weight"]}),
        ("logistic_regression", "label", {"weight": "weight", "class_weight": "balanced", "exclude": ["day", ODD]}),
        ("logistic_regression", "select", {"group_by": ["label"], "columns": ["age"]}),
        ("logistic_regression", "name", {"columns": ["price", "select"], "l2": 0.5}),
        ("poisson_regression", "price", {"weight": "weight", "columns": ["age", "name"]}),
        ("poisson_regression", "Group Id", {"group_by": ["select"], "columns": ["age", "label"], "l2": 1}),
    ],
)
def test_options(on_postgres, function, target, options):
    on_postgres.agree(function, "numbers", target, **options)


@pytest.mark.parametrize(
    ("function", "target", "options"),
    [
        ("linear_regression", "n", {"exclude": ["kind"], "group_by": ["g"], "degree": 2}),
        ("logistic_regression", "kind", {"exclude": ["n", "g"], "class_weight": {"p": 2}}),
        ("poisson_regression", "n", {"exclude": ["kind", "g"]}),
    ],
)
def test_many_combinations_of_levels(on_postgres, function, target, options):
    on_postgres.store("many", MANY)
    on_postgres.agree(function, "many", target, categorical=["b"], weight="w", **options)


def test_more_terms_than_one_statement_takes(on_postgres, monkeypatch):
    monkeypatch.setattr("dbmine.families.learners.regression.remote._SUMS_AT_ONCE", 16)
    columns = ", ".join(f"sin(i * i * {k}) AS x{k}" for k in range(1, 34))
    on_postgres.store("wide", f"SELECT {columns}, i % 2 = 0 AS even, 'c' || i % 3 AS c FROM range(200) AS t(i)")
    on_postgres.agree("linear_regression", "wide", "x1")


def test_sums_with_twice_the_digits(twin):
    # The fit is exact, `twice` is redundant, and plain sums would lose every digit of the powers.
    twin.store(
        "t",
        """SELECT i + 0e0 AS x, 2e0 * i AS twice, 'c' || i % 3 AS c, 0.1e0 + i % 4 AS w,
        1e0 + i + i ** 2 + i ** 3 + i ** 4 + i ** 5 + i % 3 AS y FROM range(21) AS t(i)""",
    )
    twin.agree("linear_regression", "t", "y", degree=5, weight="w")


def _terms(twin, function, rows):
    model = getattr(dbmine, function)(twin.store("t", rows), "y")
    estimates = dbmine.coefficients(model, con=twin.con).select("term, estimate").fetchall()
    return dict(estimates), " ".join(model.select("warnings").fetchall()[0][0])


def test_traps(on_postgres):
    rows = "SELECT 1.7e9 + i AS x, 1e0 + 2 * i AS y FROM range(5) AS t(i)"
    assert _terms(on_postgres, "linear_regression", rows)[0]["x"] == 2
    rows = "SELECT c, c * 1.8 + 32 AS f, y FROM (VALUES (0e0, 1), (10, 3), (20, 4), (30, 8)) AS t(c, y)"
    assert '"f" is constant or collinear' in _terms(on_postgres, "linear_regression", rows)[1]
    rows = "SELECT i // 5 AS x, CAST(i IN (0, 5, 6, 7) AS INTEGER) AS y FROM range(10) AS t(i)"
    assert _terms(on_postgres, "logistic_regression", rows)[0]["x"] == pytest.approx(math.log(6))
    rows = "SELECT i // 4 AS x, CAST(i > 1 AS INTEGER) AS y FROM range(7) AS t(i)"
    assert 'no p-value, for "x"' in _terms(on_postgres, "logistic_regression", rows)[1]


@pytest.mark.parametrize("function", ["linear_regression", "logistic_regression", "poisson_regression"])
def test_groups_that_lie_far_apart_or_are_constant(on_postgres, function):
    on_postgres.store(
        "t",
        """SELECT i % 2 AS g, i % 2 * 1e7 + sin(i) AS x, 0.1 + i % 2 / 7 AS same, 0.3 + i % 5 / 7 AS w,
        CAST(i % 3 = 0 AS INTEGER) AS y FROM range(240) AS t(i)""",
    )
    on_postgres.agree(function, "t", "y", group_by=["g"], weight="w")


def test_refusals(on_postgres):
    on_postgres.store(
        "t",
        """SELECT i % 3 - 1 AS y, i * 1e200 AS big, i * 1e-200 AS tiny, i * 1e60 AS large, sin(i) AS x,
        CAST(NULL AS DOUBLE) AS nothing, 1 / (i - 1) AS endless FROM range(9) AS t(i)""",
    )
    on_postgres.refuse("too large to square", "linear_regression", "t", "y", columns=["big", "x"])
    on_postgres.refuse("or lower degree", "linear_regression", "t", "y", columns=["large"], degree=4)
    on_postgres.refuse("too small to square", "logistic_regression", "t", "y", columns=["tiny", "x"])
    on_postgres.refuse("no row is complete", "linear_regression", "t", "y", columns=["nothing", "x"])
    on_postgres.refuse("no row is complete", "linear_regression", "t", "y", columns=["nothing", "x"], degree=20)
    on_postgres.refuse("is negative in 3 of 9", "poisson_regression", "t", "y", columns=["x"])
    on_postgres.refuse("has an infinite value", "linear_regression", "t", "endless", columns=["x"])
