"""The section that compares models with a plain guess."""

import math
from dataclasses import dataclass

from dbmine import api, plot
from dbmine.core.errors import DbmineError
from dbmine.core.templates import identifier
from dbmine.plot.style import Record, figure
from dbmine.reporting.census import Census, names
from dbmine.reporting.leaves import best_rules
from dbmine.reporting.page import Gallery, Number, Table
from dbmine.reporting.study import InapplicableError, Study, call
from dbmine.reporting.target import Target
from dbmine.reporting.wording import duration, fixed, number, percent, quoted, series, share

_FOLDS = 5
_CLASSIFIERS = {"c45": "a decision tree", "logistic_regression": "logistic regression", "naive_bayes": "naive Bayes"}
_REGRESSIONS = {"linear_regression": "linear regression"}


@dataclass(frozen=True)
class _Trial:
    algorithm: str
    name: str
    options: dict[str, object]
    features: list[str]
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
    trials, failures, filled = [], [], _mostly_filled(census, target) or features
    for algorithm, label in (_CLASSIFIERS if target.has_classes else _REGRESSIONS).items():
        options: dict[str, object] = {"min_leaf": max(target.count // 1000, 2)} if algorithm == "c45" else {}
        used = filled if algorithm.endswith("regression") else features
        try:
            settings = {"options": options or None, "folds": _FOLDS, "columns": used}
            found = study.records(call("cross_validate", target.rows, name, algorithm, **settings))
            trials.append(_Trial(algorithm, label, options, used, {record["metric"]: record for record in found}))
        except DbmineError as refusal:
            failures.append(f"{label[0].upper()}{label[1:]} could not be fitted: {api.cause_of(refusal)}.")
    if not trials:
        raise InapplicableError(" ".join(failures))
    best = (_classifiers if target.has_classes else _regressions)(study, target, trials)
    rows = f"a sample of {target.count:,} rows" if target.is_sample else "the rows"
    section.blocks += [
        f"Each model was fitted {_FOLDS} times, on four fifths of {rows}, and judged on the fifth that it had not "
        "seen.",
        *failures,
    ]
    if gappy := [quoted(feature) for feature in features if feature not in filled]:
        section.blocks.append(f"The regression learns from complete rows only, so it does without {series(gappy)}.")
    best_rules(study, census, target, features)
    _held_out(study, target, best, census.prefix)


def _mostly_filled(census: Census, target: Target) -> list[str]:
    """As many features as leave at least half of the rows without a gap, even if no two gaps share a row."""
    gaps = {
        column.name: census.profiles[column]["missing"] + (census.profiles[column]["infinite"] or 0)
        for column in census.usable(target.column)
    }
    while sum(gaps.values()) > census.count / 2:
        del gaps[max(gaps, key=gaps.__getitem__)]
    return list(gaps)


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
    best, name = max(trials, key=lambda trial: trial["r2"]), quoted(target.column.name)
    spelt = duration if target.column.is_temporal else figure
    (spread,) = study.records(f"SELECT stddev AS rmse {call('profile', target.rows, columns=[target.column.name])}")
    error, baseline = spelt(best["rmse"]), spelt(spread["rmse"])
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
    rows = [(trial.name, share(trial["r2"]), Number(spelt(trial["rmse"]), trial["rmse"])) for trial in trials]
    rows.append(("always guessing the mean", share(0), Number(baseline, spread["rmse"])))
    study.section.blocks.append(
        Table("Models on new rows", ("Model", "Variation explained", "Typical error (RMSE)"), rows)
    )
    return best


def _held_out(study: Study, target: Target, best: _Trial, prefix: str) -> None:
    name, prediction, score = target.column.name, f"{prefix}prediction", f"{prefix}score"
    needed = f"SELECT {', '.join(map(identifier, [name, *best.features]))} FROM {target.rows}"
    study.keep("report_parts", call("split", needed, strata=[name] if target.has_classes else None, prefix=prefix))
    train, test = (f"FROM report_parts WHERE {prefix}part = '{part}'" for part in ("train", "test"))
    model = study.keep("report_model", call(best.algorithm, train, name, **best.options, columns=best.features))
    scored = study.keep("report_scored", call("predict", "report_model", test, prefix=prefix))
    study.section.statements.append(call("importance", "report_model"))
    pictures = [plot.importance(model)]
    if not target.has_classes:
        pictures.append(plot.residuals(scored, name, prediction))
    else:
        study.section.statements.append(call("confusion_matrix", "report_scored", name, prediction))
        pictures.append(plot.confusion_matrix(scored, name, prediction))
    if target.is_scorable:
        study.section.statements.append(call("roc", "report_scored", name, score))
        pictures += [plot.roc(scored, name, score), plot.lift(scored, name, score)]
    study.section.blocks += [
        f"The pictures below are of {best.name}, fitted on 70% of the rows and tried on the rest.",
        Gallery(pictures),
    ]
