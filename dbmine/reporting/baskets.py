"""The sections of a market-basket report."""

from dbmine import plot
from dbmine.core.tables import Column
from dbmine.core.templates import render
from dbmine.plot.style import Record, counted, figure
from dbmine.reporting.page import Gallery, Table
from dbmine.reporting.study import ROWS, InapplicableError, Study, call
from dbmine.reporting.wording import brief, fixed, number, percent, quoted, series, share

_ENTRIES = "report_entries"
_SUPPORTS = (0.01, 0.003, 0.001, 0.0003)  # tried in turn, until there are enough rules
_FEWEST_BASKETS, _ENOUGH_RULES, _MOST_RULES, _MOST_ITEMS, _LONGEST = 5, 30, 1000, 15, 3
_CONFIDENCE, _LIFT, _SIGNIFICANCE = 0.2, 1.1, 0.001


def baskets_and_items(study: Study, basket: Column | None, item: Column) -> int:
    """Returns the number of baskets."""
    section = study.section
    study.keep(_ENTRIES, render("report/entries.sql", rows=ROWS, basket=basket, item=item))
    sizes = study.keep("report_sizes", f'SELECT count(item) AS "Items in a basket" FROM {_ENTRIES} GROUP BY basket')
    (facts,) = study.records(
        "SELECT count(*) AS baskets, avg(#1) AS mean, avg(CAST(#1 = 1 AS INTEGER)) AS single FROM report_sizes"
    )
    items = study.records(render("report/items.sql", most=_MOST_ITEMS))
    if not items:
        section.findings.append(f"No row has both a basket and a value of {quoted(item.name)}.")
        raise InapplicableError(section.findings[-1])
    count: int = facts["baskets"]
    section.find(
        f"There are {counted(count, 'basket')} and {counted(items[0]['items'], 'different item')}. A basket holds "
        f"{figure(facts['mean'])} on average, and {percent(facts['single'])} hold only one."
    )
    commonest = [
        f"{quoted(own['item'])} ({percent(own['count'] / count)}{' of the baskets' * (place == 0)})"
        for place, own in enumerate(items[:3])
    ]
    section.find(f"The commonest {'items are' if len(items) > 1 else 'item is'} {series(commonest)}.")
    if basket:
        (lost,) = study.records(f"SELECT count(*) AS count FROM {ROWS} WHERE {basket.sql} IS NULL")
        if lost["count"]:
            section.find(
                f"{counted(lost['count'], 'row')} without a {quoted(basket.name)} "
                f"{'is' if lost['count'] == 1 else 'are'} left out."
            )
    rows = [(brief(own["item"]), number(own["count"]), share(own["count"] / count)) for own in items]
    section.blocks += [
        Table("The commonest items", ("Item", "Baskets", "Share"), rows),
        Gallery([plot.histogram(sizes, "Items in a basket").resized(400, 160)]),
    ]
    return count


def basket_rules(study: Study, count: int) -> None:
    section, least = study.section, _least_count(study, count)
    rules = study.keep("report_rules", _mined(least))
    terms = (
        f"at least {counted(least, 'basket')} and at most {_LONGEST} items, a confidence of {_CONFIDENCE:.0%} or "
        f"more, and a lift of {_LIFT} or more that chance does not explain (p < {_SIGNIFICANCE})"
    )
    found = study.records(render("report/best_rules.sql", most=_MOST_RULES))
    if not found:
        section.findings.append("No items clearly go together more often than chance would have it.")
        raise InapplicableError(f"There is no rule with {terms}.")
    told: list[set[str]] = []
    for rule in found:
        items = {*rule["antecedent"], *rule["consequent"]}
        if len(told) < 4 and all(len(items & earlier) < 2 for earlier in told):
            told.append(items)
            section.find(_sentence(rule))
    total = len(rules)
    shown = f" The table has the {len(found):,} that exceed chance by the most baskets." * (total > len(found))
    section.blocks.append(
        "Confidence is the share of the baskets with the first items that also hold the last. Lift is how many times "
        f"as often as in all baskets that is. {counted(total, 'rule')} {'has' if total == 1 else 'have'} "
        f"{terms}.{shown}"
    )
    rows = [
        (
            *(", ".join(map(brief, rule[side])) for side in ("antecedent", "consequent")),
            number(rule["count"]),
            share(rule["confidence"]),
            fixed(rule["lift"]),
        )
        for rule in found
    ]
    section.blocks += [
        Table(
            "Rules: click a heading to sort",
            ("With", "Also", "Baskets", "Confidence %", "Lift"),
            rows,
            is_interactive=True,
        ),
        Gallery([plot.rule_scatter(rules, size=1000), plot.rule_network(rules)]),
    ]


def _least_count(study: Study, baskets: int) -> int:
    for least in dict.fromkeys(max(round(support * baskets), _FEWEST_BASKETS) for support in _SUPPORTS):
        if study.records(f"SELECT count(*) AS count {_mined(least)}")[0]["count"] >= _ENOUGH_RULES:
            break
    study.section.statements.clear()  # the search is of no interest to a reader
    return least


def _mined(least: int) -> str:
    options = {"min_count": least, "min_confidence": _CONFIDENCE, "min_lift": _LIFT, "max_length": _LONGEST}
    rules = call("association_rules", _ENTRIES, "basket", "item", **options, drop_redundant=True)
    return f"{rules} WHERE p_value < {_SIGNIFICANCE}"


def _sentence(rule: Record) -> str:
    first, last = (series(list(map(quoted, rule[side]))) for side in ("antecedent", "consequent"))
    return (
        f"{percent(rule['confidence'])} of the baskets with {first} also hold {last}, which is {rule['lift']:.1f} "
        f"times as often as baskets in general ({counted(rule['count'], 'basket')})."
    )
