def test_classes(twin):
    twin.store("scored", 'SELECT label, "Group Id" % 2 AS guess, name, "select", weight FROM numbers')
    assert twin.agree("confusion_matrix", "scored", "name", "select", weight="weight")
    assert twin.agree("classification_metrics", "scored", "label", "guess", group_by="select")
    twin.refuse("continuous values", "confusion_matrix", "scored", "weight", "guess")


def test_regression_metrics(twin):
    assert twin.agree("regression_metrics", "numbers", "age", "price", weight="weight", group_by="name")
