"""The tables that the learners' benchmarks share."""

import numpy as np

LEVELS = {"c1": 3, "c2": 8, "c3": 25, "c4": 100}
TARGETS = ("label", "amount", "events")  # a class, a number and a count
SHAPES = {"numeric": [f"x{n}" for n in range(1, 11)], "mixed": [*(f"x{n}" for n in range(1, 7)), *LEVELS]}


def training_select(rows: int, shape: str, groups: int = 0) -> str:
    """Ten features, correlated and of unlike scales, the three targets, and `shop` if there are groups."""

    def uniform(salt: str) -> str:
        return f"((hash(range, '{salt}') % 1000000007 + 0.5) / 1000000007)"

    laws = ["{} + {} + " + uniform("common"), "-100 * ln({})", "round(1000 * {} * {}, 2)"]
    numbers = {f"x{n}": laws[(n - 1) % 3].format(uniform(f"a{n}"), uniform(f"b{n}")) for n in range(1, 11)}
    texts = {name: f"'level ' || floor({count} * pow({uniform(name)}, 2))::INTEGER" for name, count in LEVELS.items()}
    features = ", ".join(f"{(numbers | texts)[name]} AS {name}" for name in SHAPES[shape])
    signal = "2 * x1 - x4 + x2 / 200 - x3 / 500 + (x5 > 100)::INTEGER - 2"
    signal += " + (c1 = 'level 0')::INTEGER - hash(c3) % 3 / 2" * (shape == "mixed")
    noise = f"ln(1 / {uniform('noise')} - 1)"
    return f"""SELECT {f"(hash(range) % {groups})::INTEGER AS shop, " * bool(groups)}{features},
        if({signal} + {noise} > 0, 'yes', 'no') AS label,
        {signal} + {noise} AS amount,
        floor(-exp(({signal}) / 3) * ln({uniform("count")}) + 0.5)::INTEGER AS events
    FROM range({rows})"""


def call(learner: str, source: str, target: str, options: str = "") -> str:
    return f"FROM dbmine.{learner}('{source}', '{target}', exclude := {[t for t in TARGETS if t != target]}{options})"


def loaded(con, table: str, shape: str) -> tuple[np.ndarray, np.ndarray]:
    """The numbers, and the categories as codes."""
    numbers = [name for name in SHAPES[shape] if name not in LEVELS]
    codes = [f"{name}[7:]::INTEGER" for name in SHAPES[shape] if name in LEVELS]
    columns = list(con.sql(f"SELECT {', '.join(numbers + codes)} FROM {table}").fetchnumpy().values())
    return np.column_stack(columns[: len(numbers)]), np.array(columns[len(numbers) :]).T.copy()
