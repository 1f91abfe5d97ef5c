import pandas as pd

from cases import Case
from dbmine.core.templates import literal


def cases(table):
    # The tall table's later columns have hundreds of levels.
    counts = [3, 8, 25] if table.name == "tall" else [3 + n % 10 for n in range(len(table.categories))]
    levels = {name: [f"level {n}" for n in range(count)] for name, count in zip(table.categories, counts, strict=False)}
    yield Case(
        f"{sum(counts)} levels",
        f", levels := {literal(levels)}",
        ['"c1_level 0"', '"c2_level 3"'],
        "pandas",
        lambda frame: pd.get_dummies(frame, columns=list(levels), dtype="int8"),
        lambda frame: frame.to_dummies(list(levels), drop_nulls=True),
    )
