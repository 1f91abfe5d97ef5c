"""The section that compares models with a plain guess, and reads a tree as rules."""

import math
import re
from collections import Counter
from dataclasses import dataclass

from scipy import special

from dbmine import plot
from dbmine.core.errors import DbmineError
from dbmine.plot.style import Record, counted, figure
from dbmine.reporting.census import Census, names
from dbmine.reporting.page import Gallery, Table
from dbmine.reporting.study import ROWS, InapplicableError, Study, call
from dbmine.reporting.target import Target
from dbmine.reporting.wording import brief, fixed, number, percent, quoted, share

_FOLDS, _MOST_RULES, _RULE_DEPTH, _FEWEST_RIGHT = 5, 8, 4, 5
_SIGNIFICANCE = 1e-4  # strict, as the tree has chosen its leaves among very many
_CLASSIFIERS = {"c45": "a decision tree", "logistic_regression": "logistic regression", "naive_bayes": "naive Bayes"}
_REGRESSIONS = {"linear_regression": "linear regression"}
_BOUND = re.compile(r"(.* (?:<=|>)) [^<>]*", re.S)


@dataclass(frozen=True)
class _Trial:
    algorithm: str
    name: str
    options: dict[str, object]
    metrics: dict[str, Record]

    def __getitem__(self, metric: str) -> float:
        mean: float | None = self.metrics.get(metric, {}).get("mean")
        return math.nan if mean is None else mean

    def beats(self, metric: str, baseline: float) -> bool:
        """By more than two standard errors of the folds' mean."""
        return (
            self[metric] - baseline > 2 * (self.metrics.get(metric, {}).get("stddev") or 0) / math.sqrt(_FOLDS) + 1e-9
        )


def models(study: Study, census: Census, target: Target) -> None:
    section, name = study.section, target.column.name
    if not (features := names(census.usable(target.column))):
        raise InapplicableError(f"No column is left from which to learn {quoted(name)}.")
    count = target.count
    trials, failures = [], []
    for algorithm, label in (_CLASSIFIERS if target.has_classes else _REGRESSIONS).items():
        options: dict[str, object] = {"min_leaf": max(count // 1000, 2)} if algorithm == "c45" else {}
        try:
            found = study.records(
                call(
                    "cross_validate",
                    target.rows,
                    name,
                    algorithm,
                    options=options or None,
                    folds=_FOLDS,
                    columns=features,
                )
            )
            trials.append(_Trial(algorithm, label, options, {record["metric"]: record for record in found}))
        except DbmineError as refusal:
            failures.append(f"{label[0].upper()}{label[1:]} could not be fitted. {refusal}")
    if not trials:
        raise InapplicableError(" ".join(failures))
    best = (_classifiers if target.has_classes else _regressions)(study, target, trials)
    rows = f"a sample of {count:,} rows" if target.rows != ROWS else "the rows"
    section.blocks += [
        f"Each model was fitted {_FOLDS} times, on four fifths of {rows}, and judged on the fifth that it had not "
        "seen.",
        *failures,
    ]
    _rules(study, census, target, features, count)
    _held_out(study, target, best, features)


def _classifiers(study: Study, target: Target, trials: list[_Trial]) -> _Trial:
    commonest = min(target.classes, key=lambda label: (-target.classes[label], label))
    baseline, name = target.prior(commonest), quoted(target.column.name)
    best = max(trials, key=lambda trial: trial["accuracy"])
    guess = f"always guessing {quoted(commonest)}"
    if best.beats("accuracy", baseline):
        sentence = (
            f"The best model, {best.name}, predicts {name} rightly for {best['accuracy']:.1%} of new rows, against "
            f"{baseline:.1%} for {guess}."
        )
    else:
        sentence = (
            f"No model predicts {name} clearly better than {guess}, which is right for {baseline:.1%} of the rows."
        )
        if target.is_scorable and (ranker := max(trials, key=lambda trial: trial["auc"])).beats("auc", 0.55):
            best = ranker
            sentence += (
                f" Yet {best.name} can rank them: it scores a row that is {quoted(target.positive)} above one that is "
                f"not in {best['auc']:.0%} of pairs."
            )
    study.section.find(sentence)
    trials = sorted(trials, key=lambda trial: -trial["accuracy"])
    rows = [
        (
            trial.name,
            share(trial["accuracy"], 1),
            number(100 * (trial["accuracy"] - baseline), "+.1f"),
            share(trial["precision"]),
            share(trial["recall"]),
            fixed(trial["auc"]),
        )
        for trial in trials
    ]
    rows.append((guess, share(baseline, 1), "", "", "", fixed(0.5)))
    of = f" of {quoted(target.positive)}" if target.positive else ", mean of classes"
    headings = ("Model", "Right", "Points above the guess", f"Precision{of}", f"Recall{of}", "AUC")
    study.section.blocks.append(Table("Models on new rows", headings, rows))
    return best


def _regressions(study: Study, target: Target, trials: list[_Trial]) -> _Trial:
    best, name, unit = (
        max(trials, key=lambda trial: trial["r2"]),
        quoted(target.column.name),
        86400 if target.column.is_temporal else 1,
    )
    (spread,) = study.records(f"SELECT stddev AS rmse {call('profile', target.rows, columns=[target.column.name])}")
    error, baseline = (f"{figure(value / unit)}{' days' * (unit > 1)}" for value in (best["rmse"], spread["rmse"]))
    if best.beats("r2", 0):
        study.section.find(
            f"On new rows, {best.name} explains {percent(best['r2'])} of the variation in {name}. It is typically off "
            f"by {error}, against {baseline} for always guessing the mean."
        )
    else:
        study.section.find(
            f"No model predicts {name} clearly better than always guessing its mean, which is typically off by "
            f"{baseline}."
        )
    rows = [(trial.name, share(trial["r2"]), number(trial["rmse"] / unit)) for trial in trials]
    rows.append(("always guessing the mean", share(0), number(spread["rmse"] / unit)))
    study.section.blocks.append(
        Table("Models on new rows", ("Model", "Variation explained", "Typical error (RMSE)"), rows)
    )
    return best


def _rules(study: Study, census: Census, target: Target, features: list[str], count: int) -> None:
    """From a small tree in which all classes weigh the same, so that a rare one gets rules too."""
    section, source, column = study.section, target.rows, target.column
    if not target.has_classes:
        high, source = f"{column.sql} > (SELECT quantile_disc({column.sql}, 0.75) FROM {source})", "report_high"
        study.keep(
            source,
            f"SELECT * REPLACE (CASE {high} WHEN true THEN 'top quarter' WHEN false THEN 'lower' END AS {column.sql}) "
            f"FROM {target.rows}",
        )
    options = {
        "columns": features,
        "max_depth": _RULE_DEPTH,
        "min_leaf": max(count // 50, 5),
        "class_weight": "balanced",
    }
    tree = study.keep("report_tree", call("c45", source, column.name, **options))
    nodes = {
        node["node"]: node
        for node in study.records(
            "SELECT * REPLACE (CAST(prediction AS VARCHAR) AS prediction) "
            f"{call('rules', 'report_tree', output='nodes')}"
        )
    }
    parents = Counter(node["parent"] for node in nodes.values())
    rules = [_rule(nodes, node) for node in nodes.values() if node["node"] and not parents[node["node"]]]
    wanted = target.positive if target.has_classes else "top quarter"
    rules = sorted(
        (rule for rule in rules if rule["p_value"] < _SIGNIFICANCE),
        key=lambda rule: (rule["prediction"] != wanted, -rule["surprise"]),
    )
    if not rules:
        section.blocks.append("No simple rule sets any rows apart by more than chance would.")
        return
    first = rules[0]
    outcome = quoted(first["prediction"])
    if not target.has_classes:
        outcome = f"{'in' if first['prediction'] == wanted else 'below'} its top quarter"
    section.find(
        f"The strongest rule: where {first['where']}, {quoted(column.name)} is {outcome} in "
        f"{percent(first['accuracy'])} of {counted(first['covered'], 'row')}, against {percent(first['prior'])} of all."
    )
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
    section.blocks += [
        Table("The best rules", ("Where", brief(column.name), "Rows", "Share there", "Share of all"), rows),
        Gallery([plot.decision_tree(tree).titled("The tree behind the rules")]),
    ]


def _rule(nodes: dict[int, Record], leaf: Record) -> Record:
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
        "where": " and ".join(map(brief, reversed(tests.values()))).replace(" <= ", " ≤ "),
        "prior": prior,
        "surprise": surprise,
        "p_value": special.betainc(right, leaf["covered"] - right + 1, min(prior, 1)) if right >= _FEWEST_RIGHT else 1,
    }


def _held_out(study: Study, target: Target, best: _Trial, features: list[str]) -> None:
    name = target.column.name
    columns = ", ".join(column.sql for column in [target.column, *(own.column for own in target.influences)])
    study.keep(
        "report_parts",
        call(
            "split",
            f"SELECT {columns} FROM {target.rows}",
            strata=[name] if target.has_classes else None,
            prefix="report_",
        ),
    )
    model = study.keep(
        "report_model",
        call(best.algorithm, "FROM report_parts WHERE report_part = 'train'", name, **best.options, columns=features),
    )
    scored = study.keep(
        "report_scored",
        call("predict", "report_model", "FROM report_parts WHERE report_part = 'test'", prefix="report_"),
    )
    study.section.statements.append(call("importance", "report_model"))
    pictures = [plot.importance(model)]
    if not target.has_classes:
        pictures.append(plot.residuals(scored, name, "report_prediction"))
    else:
        study.section.statements.append(call("confusion_matrix", "report_scored", name, "report_prediction"))
        pictures.append(plot.confusion_matrix(scored, name, "report_prediction"))
    if target.is_scorable:
        study.section.statements.append(call("roc", "report_scored", name, "report_score"))
        pictures += [plot.roc(scored, name, "report_score"), plot.lift(scored, name, "report_score")]
    study.section.blocks += [
        f"The pictures below are of {best.name}, fitted on 70% of the rows and tried on the rest.",
        Gallery(pictures),
    ]
