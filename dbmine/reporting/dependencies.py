"""The section on which columns go together, and with the target."""

from dbmine import plot
from dbmine.core.tables import Column, Kind
from dbmine.reporting.census import LEAK, Census, names, numeric
from dbmine.reporting.page import Gallery, Table
from dbmine.reporting.study import ROWS, InapplicableError, Study, call
from dbmine.reporting.target import Target
from dbmine.reporting.wording import brief, fixed, quoted, series, share

_MOST_COLUMNS, _MOST_DRAWN, _MOST_LISTED = 100, 30, 10
_NOTABLE, _STRONG, _SIGNIFICANCE = 0.1, 0.5, 0.01
_WEAK_INFLUENCE, _SUSPECT_INFLUENCE = 0.01, 0.8


def with_target(study: Study, census: Census, target: Target) -> None:
    section, name = study.section, quoted(target.column.name)
    fair = [own for own in target.influences if own.column not in census.left_out]
    real = [own for own in target.influences if own.p_value < _SIGNIFICANCE / len(target.influences) and own.contrast]
    for own in [own for own in fair if own in real and own.strength >= _WEAK_INFLUENCE][:2]:
        opening = "It also goes with" if section.findings else f"{name} goes most with"
        may_be_status = (
            target.has_classes and own.column.kind is Kind.CATEGORICAL and own.strength >= _SUSPECT_INFLUENCE
        )
        doubt = " The link is so close that you should check that it is known in advance." * may_be_status
        section.find(f"{opening} {quoted(own.column.name)}: {own.contrast}.{doubt}")
    if not section.findings and fair:
        section.find(f"No {'other ' * bool(census.marked(LEAK))}column alone tells much about {name}.")
    if leaks := [quoted(column.name) for column in census.marked(LEAK)]:
        subject, it = (f"{leaks[0]} gives", "it is") if len(leaks) == 1 else (f"{series(leaks)} give", "they are")
        section.find(f"{subject} {name} away, and may be known only afterwards, so {it} left out of the models.")
        section.blocks.append("If such a column is known in advance, name it in “include” to have it used.")
    rows = [
        (
            brief(own.column.name) + " (left out)" * (own.column in census.left_out),
            share(own.strength, 1),
            own.contrast[0].upper() + own.contrast[1:] if own in real else "No clear link",
        )
        for own in target.influences[: _MOST_LISTED + len(leaks)]
    ]
    section.blocks.append(Table(f"What each column tells about {name}", ("Column", "Explains", "How"), rows))
    sample = f" These figures are from a sample of {target.count:,} rows." * target.is_sample
    section.blocks.append(
        f"“Explains” is the share of the target's {'uncertainty' if target.has_classes else 'variance'} that the "
        f"column alone removes. Going together does not show that one causes the other.{sample}"
    )


def among_columns(study: Study, census: Census, target: Column | None) -> None:
    section, usable = study.section, census.usable(target)
    numbers = numeric(usable)[:_MOST_COLUMNS]
    categories = [column for column in usable if column.kind is Kind.CATEGORICAL][:_MOST_COLUMNS]
    if len(numbers) < 2 and len(categories) < 2:
        raise InapplicableError("No pairs are compared: that takes two columns of numbers, or two of categories.")
    pairs = []
    for columns, function, measure in (
        (numbers, "correlation", "correlation"),
        (categories, "chi_square", "cramers_v"),
    ):
        tests = study.records(call(function, ROWS, columns=names(columns))) if len(columns) > 1 else []
        # Among many pairs some would look related by chance, so the level is shared out among them.
        real = (test for test in tests if test["p_value"] is not None and test["p_value"] < _SIGNIFICANCE / len(tests))
        pairs += [(test["x"], test["y"], test[measure], function) for test in real if abs(test[measure]) >= _NOTABLE]
    pairs.sort(key=lambda pair: -abs(pair[2]))

    if not pairs:
        section.blocks.append("No two columns of numbers, and no two of categories, are clearly related.")
    elif abs(pairs[0][2]) >= _STRONG:
        x, y, strength, function = pairs[0]
        section.find(
            f"{quoted(x)} and {quoted(y)} {_verb(strength, function)}, with a strength of {abs(strength):.2f} on a "
            "scale from 0 to 1."
        )
    rows = [(brief(x), brief(y), _verb(strength, function), fixed(abs(strength))) for x, y, strength, function in pairs]
    section.blocks.append(
        Table("The closest pairs of columns", ("Column", "Column", "They", "Strength"), rows[:_MOST_LISTED])
    )
    if pairs:
        section.blocks.append(
            "Strength is Pearson's correlation for numbers and Cramér's V for categories, from 0 to 1."
        )
    if len(numbers) > 2:
        section.blocks.append(Gallery([plot.heat_map(study.con.table(ROWS), names(numbers[:_MOST_DRAWN]))]))
    if len(numbers) > _MOST_DRAWN:
        section.blocks.append(f"The picture has the first {_MOST_DRAWN} columns of numbers.")
    if len(numbers) + len(categories) < len(usable):
        section.blocks.append(f"Only the first {_MOST_COLUMNS} columns of numbers, and of categories, are compared.")


def _verb(strength: float, function: str) -> str:
    if function == "chi_square":
        return "are associated"
    return "rise together" if strength > 0 else "move in opposite directions"
