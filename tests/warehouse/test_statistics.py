from tests.warehouse.twins import ODD


def test_anova(twin):
    assert twin.agree("anova", "numbers", ODD, "name")
    assert len(twin.agree("anova", "numbers", "age", "Group Id", group_by=["select", "label"])) == 9


def test_chi_square(twin):
    assert len(twin.agree("chi_square", "numbers", categorical=["weight", "day"])) == 10
    assert twin.agree("chi_square", "numbers", "weight", "name", output="cells", group_by="select")


def test_chi_square_of_odd_tables(on_postgres):
    on_postgres.store(
        "odd",
        """SELECT 'id ' || i AS id, i % 2 = 0 AS even, i % 7 < 2 OR i % 4 = 0 AS rare, 'one' AS constant,
            CAST(NULL AS VARCHAR) AS nothing, CASE WHEN i % 3 > 0 THEN 'v' || i % 5 END AS gappy, i % 3 AS third
        FROM range(300) AS t(i)""",
    )
    assert len(on_postgres.agree("chi_square", "odd", yates=True, group_by="third")) == 45
    assert on_postgres.agree("chi_square", "odd", y="gappy", output="cells", exclude=["id"])
    assert on_postgres.agree("chi_square", "odd", "nothing", "even")[0][2] == 0
    on_postgres.store("empty", "FROM odd LIMIT 0")
    assert on_postgres.agree("chi_square", "empty") == []


def test_chi_square_of_more_pairs_than_grouping_sets_allow(on_postgres):
    columns = ", ".join(f"sin(i * {k}) > 0 AS c{k}" for k in range(1, 101))
    on_postgres.store("wide", f"SELECT {columns} FROM range(20) AS t(i)")
    assert len(on_postgres.agree("chi_square", "wide")) == 4950


def test_histogram(twin):
    assert len(twin.agree("histogram", "numbers", "age", group_by="weight")) == 50
    assert twin.agree("histogram", "numbers", "day", bins=4, group_by="select")
