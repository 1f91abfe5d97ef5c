"""From the candidates' records to the rows of a result."""

import math
import statistics
from collections.abc import Sequence

from dbmine.families.evaluation.validation.predictions import METRICS
from dbmine.families.evaluation.validation.trials import Record

Row = dict[str, object]
# Measures that agree to so many digits tie, in whichever order their sums were taken.
_DIGITS = 12


def summary(records: Sequence[Record]) -> list[Row]:
    (record,) = records
    return [_spread(record, metric) for metric in _metrics(record)]


def by_fold(records: Sequence[Record]) -> list[Row]:
    return [
        {**vars(trial), **_identity(record), "metric": metric, "value": trial.measures[metric]}
        for record in records
        for trial in record.trials
        for metric in _metrics(record)
    ]


def ranking(metric: str, records: Sequence[Record]) -> list[Row]:
    sign = -1 if _metrics(records[0])[metric] else 1

    def standing(record: Record) -> float:
        return math.inf if (mean := _mean(record, metric)) is None else sign * _rounded(mean)

    ranked = sorted(records, key=standing)
    standings = list(map(standing, ranked))
    return [
        {
            "rank": standings.index(own) + 1 if own < math.inf else None,
            **_identity(record),
            **_spread(record, metric),
            **(_against(ranked[0], record, metric) if record is not ranked[0] else {}),
            **{name: _mean(record, name) for name in _metrics(record)},
        }
        for record, own in zip(ranked, standings, strict=True)
    ]


def corrected_t_test(differences: Sequence[float], test_to_train: float) -> tuple[float | None, float | None]:
    """Nadeau and Bengio's statistic and two-sided p-value. The variance grows as the folds share training rows."""
    from scipy.special import stdtr

    if len(differences) < 2:
        return None, None
    if not any(differences):
        return 0.0, 1.0
    if len(set(map(_rounded, differences))) == 1:  # the statistic is infinite
        return None, 0.0
    error = statistics.stdev(differences) * math.sqrt(1 / len(differences) + test_to_train)
    t = statistics.fmean(differences) / error
    return t, 2 * float(stdtr(len(differences) - 1, -abs(t)))


def _against(best: Record, record: Record, metric: str) -> Row:
    differences = [
        0.0 if _rounded(own) == _rounded(other) else own - other
        for trial, rival in zip(record.trials, best.trials, strict=True)
        if (own := trial.measures[metric]) is not None and (other := rival.measures[metric]) is not None
    ]
    t, p = corrected_t_test(differences, record.test_to_train)
    return {"difference": statistics.fmean(differences) if differences else None, "t_statistic": t, "p_value": p}


def _spread(record: Record, metric: str) -> Row:
    values = _defined(record, metric)
    stddev = statistics.stdev(values) if len(values) > 1 else None
    spread = {"metric": metric, "mean": _mean(record, metric), "stddev": stddev, "folds": len(values)}
    return {**spread, "warnings": record.warnings}


def _identity(record: Record) -> Row:
    return {"model": record.candidate.name, "algorithm": record.candidate.learner.name}


def _metrics(record: Record) -> dict[str, bool]:
    return METRICS[record.candidate.learner.classifies]


def _defined(record: Record, metric: str) -> list[float]:
    return [value for trial in record.trials if (value := trial.measures[metric]) is not None]


def _mean(record: Record, metric: str) -> float | None:
    return statistics.fmean(values) if (values := _defined(record, metric)) else None


def _rounded(value: float) -> float:
    return float(f"{value:.{_DIGITS}g}")
