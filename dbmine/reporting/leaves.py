"""The best rules about the target, which are the leaves of a small tree."""

import math
import re

from scipy import special

from dbmine import plot
from dbmine.core.templates import render
from dbmine.plot.style import Record, counted
from dbmine.reporting.census import Census
from dbmine.reporting.page import Gallery, Table
from dbmine.reporting.study import Study, call
from dbmine.reporting.target import Target
from dbmine.reporting.wording import brief, number, percent, quoted, share

_MOST_RULES, _DEPTH, _FEWEST_RIGHT = 8, 4, 5
_SIGNIFICANCE = 1e-4  # strict, as the tree has chosen its leaves among very many
_TOP = "top quarter"
_BOUND = re.compile(r"(.* (?:<=|>)) [^<>]*", re.S)


def best_rules(study: Study, census: Census, target: Target, features: list[str]) -> None:
    """All classes weigh the same in the tree, so that a rare one gets rules too."""
    section, source, name = study.section, target.rows, target.column.name
    if not target.has_classes:
        source = "report_high"
        study.keep(source, render("report/top_quarter.sql", rows=target.rows, target=target.column, top=_TOP))
    options = {"max_depth": _DEPTH, "min_leaf": max(target.count // 50, 5), "class_weight": "balanced"}
    tree = study.keep("report_tree", call("c45", source, name, columns=features, **options))
    wanted = target.positive if target.has_classes else _TOP
    rules = sorted(
        (rule for rule in _rules(study, census) if rule["p_value"] < _SIGNIFICANCE),
        key=lambda rule: (rule["prediction"] != wanted, -rule["surprise"]),
    )
    if not rules:
        section.blocks.append("No simple rule sets any rows apart by more than chance would.")
        return
    section.find(_sentence(target, rules[0]))
    rows = [
        (
            rule["where"],
            brief(rule["prediction"]),
            number(round(rule["covered"])),
            share(rule["accuracy"]),
            share(rule["prior"]),
        )
        for rule in rules[:_MOST_RULES]
    ]
    section.blocks.append(Table("The best rules", ("Where", brief(name), "Rows", "Share there", "Share of all"), rows))
    if any(census.profiles[column]["missing"] for column in census.usable(target.column)):
        section.blocks.append("A row that lacks a value which a rule asks for counts in part on each side.")
    section.blocks.append(Gallery([plot.decision_tree(tree).titled("The tree behind the rules")]))


def _rules(study: Study, census: Census) -> list[Record]:
    select = (
        f"SELECT * REPLACE (CAST(prediction AS VARCHAR) AS prediction) {call('rules', 'report_tree', output='nodes')}"
    )
    nodes = {node["node"]: node for node in study.records(select)}
    parents = {node["parent"] for node in nodes.values()}
    return [_rule(census, nodes, node) for place, node in nodes.items() if place and place not in parents]


def _rule(census: Census, nodes: dict[int, Record], leaf: Record) -> Record:
    """`surprise` is how many standard errors the leaf's share of its class lies above that of all rows."""
    tests, node = dict[str, str](), leaf
    while node["parent"] is not None:
        bound = _BOUND.fullmatch(node["test"])
        tests.setdefault(bound[1] if bound else node["test"], node["test"])  # a later bound is the tighter
        node = nodes[node["parent"]]
    prior = leaf["accuracy"] * leaf["coverage"] / leaf["class_coverage"] if leaf["class_coverage"] else 1.0
    right = leaf["accuracy"] * leaf["covered"]
    surprise = (leaf["accuracy"] - prior) * math.sqrt(leaf["covered"] / max(prior * (1 - prior), 1e-12))
    return leaf | {
        "where": " and ".join(brief(census.rounded(test)) for test in reversed(tests.values())).replace(" <= ", " ≤ "),
        "prior": prior,
        "surprise": surprise,
        "p_value": special.betainc(right, leaf["covered"] - right + 1, min(prior, 1)) if right >= _FEWEST_RIGHT else 1,
    }


def _sentence(target: Target, rule: Record) -> str:
    outcome = quoted(rule["prediction"])
    if not target.has_classes:
        outcome = f"{'in' if rule['prediction'] == _TOP else 'below'} its {_TOP}"
    return (
        f"The strongest rule: where {rule['where']}, {quoted(target.column.name)} is {outcome} in "
        f"{percent(rule['accuracy'])} of {counted(rule['covered'], 'sampled row' if target.is_sample else 'row')}, "
        f"against {percent(rule['prior'])} of all."
    )
