from tests.warehouse.twins import ODD


def test_anova(twin):
    assert twin.agree("anova", "numbers", ODD, "name")
    assert len(twin.agree("anova", "numbers", "age", "Group Id", group_by=["select", "label"])) == 9


def test_chi_square(twin):
    assert len(twin.agree("chi_square", "numbers", categorical=["weight", "day"])) == 10
    assert twin.agree("chi_square", "numbers", "weight", "name", output="cells", group_by="select")


def test_histogram(twin):
    assert len(twin.agree("histogram", "numbers", "age", group_by="weight")) == 50
    assert twin.agree("histogram", "numbers", "day", bins=4)
