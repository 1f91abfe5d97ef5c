from cases import Case


def cases(table):
    # The samples differ, so their sums agree only roughly.
    yield Case(
        "10%",
        ", fraction := 0.1",
        ["x1"],
        "pandas",
        lambda frame: frame.sample(frac=0.1, random_state=0),
        lambda frame: frame.sample(fraction=0.1, seed=0),
        tolerance=0.05,
    )
