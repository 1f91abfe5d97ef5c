"""What each column tells about the target alone, and which ones give it away."""

import itertools
import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from dbmine.core.tables import Column, Kind
from dbmine.core.templates import render
from dbmine.plot.style import Record
from dbmine.reporting.census import LEAK, Census, names, numeric
from dbmine.reporting.study import ROWS, InapplicableError, Study, call
from dbmine.reporting.wording import Scale, percent, quoted
from dbmine.tallies.labels import positive_class
from dbmine.tallies.splits import information

MODELLED_ROWS = 200_000
_FEWEST_ROWS, _MOST_CLASSES, _FEW_NUMBERS = 10, 100, 10
_GIVES_AWAY = {True: 0.95, False: 0.98}  # the strength, for classes and for numbers
_FEWEST_TO_TELL = 30


@dataclass(frozen=True)
class Influence:
    column: Column
    strength: float  # the share of the target's entropy or variance that it explains, less what chance would
    contrast: str  # the target at the two values where it differs most
    gives_away: bool
    p_value: float  # of its having none


@dataclass
class Target:
    column: Column
    has_classes: bool
    rows: str  # the table that models are fitted on
    count: int  # of its rows, which all have a value of the target
    is_sample: bool
    classes: Counter[str] = field(default_factory=Counter)
    influences: list[Influence] = field(default_factory=list)

    @property
    def positive(self) -> str | None:
        labels = sorted(self.classes)
        place = positive_class(labels, [self.classes[label] for label in labels])
        return None if place is None else labels[place]

    @property
    def is_scorable(self) -> bool:
        """Whether there are two classes, with enough rows in each to judge a ranking by."""
        return self.positive is not None and min(self.classes.values()) >= _FEWEST_ROWS

    def prior(self, label: str) -> float:
        return self.classes[label] / self.classes.total()


def examined(study: Study, census: Census, column: Column) -> Target:
    """Columns that give the target away are left out of the census."""
    profile, name = census.profiles[column], quoted(column.name)
    different = profile["distinct_count"]
    is_few = different == 2 or (different <= _FEW_NUMBERS and column.is_integer)
    has_classes = column.kind is Kind.CATEGORICAL or is_few
    if column.kind not in (Kind.NUMERIC, Kind.CATEGORICAL):
        raise InapplicableError(f"The target {name} holds neither numbers nor categories.")
    if different < 2 or profile["count"] < _FEWEST_ROWS:
        raise InapplicableError(
            f"The target {name} needs two different values and {_FEWEST_ROWS} rows, and has {different} and "
            f"{profile['count']}."
        )
    if has_classes and different > min(_MOST_CLASSES, profile["count"] / 2):
        raise InapplicableError(f"The target {name} has {different:,} different values, too many for classes.")
    if not (features := census.usable(column)):
        raise InapplicableError(f"No column is left from which to learn {name}.")
    target = _with_rows(study, census, column, has_classes)
    method = (
        {"method": "entropy", "target": column.name, "bins": max(different, 6)}
        if has_classes
        else {"method": "frequency", "bins": 10}
    )
    binning = call("discretize", target.rows, **method, columns=names(numeric(features))) if numeric(features) else None
    context = {"target": column, "has_classes": has_classes, "columns": features, "rows": target.rows}
    cells = study.records(render("report/cells.sql", binning=binning, **context))
    by_column = {key: list(own) for key, own in itertools.groupby(cells, lambda cell: cell["column_name"])}
    for cell in by_column[features[0].name] if has_classes else ():
        target.classes[cell["class"]] += cell["count"]
    for feature in features:
        measured = _on_classes if has_classes else _on_numbers
        target.influences.append(measured(census, target, feature, by_column[feature.name]))
        if target.influences[-1].gives_away and feature not in census.trusted:
            census.left_out[feature] = LEAK
    target.influences.sort(key=lambda influence: -influence.strength)
    return target


def _with_rows(study: Study, census: Census, column: Column, has_classes: bool) -> Target:
    profile, rows = census.profiles[column], ROWS
    count = profile["count"] - (0 if has_classes else profile["infinite"] or 0)
    if count < _FEWEST_ROWS:
        raise InapplicableError(f"The target {quoted(column.name)} has fewer than {_FEWEST_ROWS} finite values.")
    if count < census.count:
        rows = "report_known"
        study.keep(rows, render("report/known.sql", rows=ROWS, target=column, has_classes=has_classes))
    rows = study.sampled("report_sample", rows, count, MODELLED_ROWS)
    return Target(column, has_classes, rows, min(count, MODELLED_ROWS), count > MODELLED_ROWS)


def _on_classes(census: Census, target: Target, column: Column, cells: list[Record]) -> Influence:
    values, labels = list(dict.fromkeys(cell["value"] for cell in cells)), sorted(target.classes)
    counts = np.zeros((len(values), len(labels)))
    for cell in cells:
        counts[values.index(cell["value"]), labels.index(cell["class"])] += cell["count"]
    whole, sizes = float(information(counts.sum(0))), counts.sum(1)
    gained = whole - float(information(counts).sum())
    by_chance = (len(values) - 1) * (len(labels) - 1) / (2 * math.log(2))  # Miller and Madow's bias
    shares = counts / sizes[:, None]
    # Of several classes, the one whose share moves most.
    label = target.positive or labels[int((sizes @ (shares - counts.sum(0) / sizes.sum()) ** 2).argmax())]
    rates = shares[:, labels.index(label)].tolist()
    contrast = _contrast(census.scale(column), values, sizes.tolist(), rates)
    sentence = contrast and (
        f"{percent(rates[contrast[0]])} of the rows are {quoted(label)} where it is {contrast[2]}, against "
        f"{percent(rates[contrast[1]])} where it is {contrast[3]}"
    )
    gives_away = sizes.sum() >= _FEWEST_TO_TELL and gained >= _GIVES_AWAY[True] * whole > 0
    p_value = special.chdtrc(max((len(values) - 1) * (len(labels) - 1), 1), 2 * math.log(2) * max(gained, 0))
    return Influence(
        column, max(gained - by_chance, 0) / (whole or 1), sentence or "", bool(gives_away), float(p_value)
    )


def _on_numbers(census: Census, target: Target, column: Column, cells: list[Record]) -> Influence:
    deviation, shown = census.profiles[target.column]["stddev"], census.scale(target.column).shown
    sizes, means = (np.array([cell[name] for cell in cells], float) for name in ("count", "mean"))
    count = sizes.sum()
    explained = float(sizes @ ((means - sizes @ means / count) / (deviation or 1)) ** 2) / (count - 1)
    strength = float(np.clip(explained - (1 - explained) * (len(cells) - 1) / max(count - len(cells), 1), 0, 1))
    contrast = _contrast(census.scale(column), [cell["value"] for cell in cells], sizes.tolist(), means.tolist())
    sentence = contrast and (
        f"the mean is {shown(means[contrast[0]])} where it is {contrast[2]}, against "
        f"{shown(means[contrast[1]])} where it is {contrast[3]}"
    )
    # A column that is made from the target, such as its logarithm or its band, parts the target's range cleanly.
    ranges = sorted(
        (cell["least"], cell["greatest"]) for cell in cells if cell["value"] is not None and cell["count"] > 2
    )
    is_derived = (
        len(ranges) > 1 and all(low[1] <= high[0] for low, high in itertools.pairwise(ranges)) and strength > 0.2
    )
    gives_away = count >= _FEWEST_TO_TELL and (is_derived or strength >= _GIVES_AWAY[False])
    p_value = special.betainc(max(count - len(cells), 1) / 2, max(len(cells) - 1, 1) / 2, max(1 - explained, 0))
    return Influence(column, strength, sentence or "", bool(gives_away), float(p_value))


def _contrast(
    scale: Scale, values: list[str | None], sizes: list[float], rates: list[float]
) -> tuple[int, int, str, str] | None:
    """The places and names of the values with the highest and the lowest rate, among those that are not rare."""
    common = [place for place, size in enumerate(sizes) if size >= min(max(sum(sizes) / 50, 10), sorted(sizes)[-2:][0])]
    high, low = max(common, key=rates.__getitem__), min(common, key=rates.__getitem__)

    def named(value: str | None) -> str:
        if value is None:
            return "missing"
        return scale.interval(value) if scale.column.kind is Kind.NUMERIC else quoted(value)

    return None if high == low else (high, low, named(values[high]), named(values[low]))
