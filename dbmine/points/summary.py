"""Sums each cluster up: its centre, its diameter, and what sets it apart."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from dbmine.core.records import table_of
from dbmine.points.clusters import CENTRES
from dbmine.points.points import Points
from dbmine.proximity.diameter import diameter
from dbmine.proximity.matrix import Ints, Matrix
from dbmine.proximity.metric import Floats

_TRAITS = 3
_LEAST_DEPARTURE = 0.3  # in standard deviations of all rows


def summary(points: Points, labels: NDArray[np.signedinteger], counts: Ints, centres: Floats | None) -> pa.Table:
    """Rows of `clusters.CENTRES`, for the clusters that have members."""
    points.job.report("summing the clusters up")
    members, ends, width = points.raw.sorted(labels, counts), np.cumsum(counts).tolist(), len(points.space.numbers)
    overall, rows = _shares(points, points.raw), []
    for cluster in np.flatnonzero(counts).tolist():
        own = members.part(ends[cluster] - int(counts[cluster]), ends[cluster])
        shares = _shares(points, own)
        middle = np.array([*own.extent.means[:width], *(s.argmax() if s.any() else np.nan for s in shares)])
        across = diameter(points.metric, points.scaling.of(own), points.scaling.apply(middle[None])[0])
        row = centre_row(points, middle, None if centres is None else centres[cluster], shares, overall)
        rows.append({"cluster": cluster, "count": own.count, "diameter": across, **row})
    return table_of(rows, CENTRES)


def centre_row(
    points: Points, middle: Floats, centre: Floats | None, shares: Sequence[Floats] = (), overall: Sequence[Floats] = ()
) -> dict[str, object]:
    """A cluster's centre, which by default is the `middle` of its members, and its description."""
    values, width = (middle if centre is None else centre).tolist(), len(points.space.numbers)
    return {
        "numbers": [None if np.isnan(value) else value for value in values[:width]],
        "categories": [
            None if np.isnan(code) else texts[int(code)]
            for texts, code in zip(points.levels, values[width:], strict=True)
        ],
        "description": _description(points, middle, shares, overall),
    }


def _shares(points: Points, rows: Matrix) -> list[Floats]:
    """For each category, the share of each level among the rows that have one."""
    return [counts / max(counts.sum(), 1) for counts in points.count_levels(rows)]


def _description(points: Points, middle: Floats, shares: Sequence[Floats], overall: Sequence[Floats]) -> str:
    width, means = len(points.space.numbers), points.raw.extent.means
    with np.errstate(invalid="ignore", divide="ignore"):
        departures = np.nan_to_num(np.abs(middle - means) / points.raw.deviations[1], posinf=0)
        lifts = [
            np.nan_to_num((own - usual) / np.sqrt(usual * (1 - usual)))
            for own, usual in zip(shares, overall, strict=True)
        ]
    # A level that is rare in the cluster too does not describe it, however much rarer it is elsewhere.
    lifts = [np.where(own >= 1 / 3, lift, 0) for lift, own in zip(lifts, shares, strict=True)]
    departures[width:] = [lift.max(initial=0) for lift in lifts]

    def trait(axis: int) -> str:
        name = points.space.axes[axis].name
        if axis >= width:
            level = int(lifts[axis - width].argmax())
            own, usual = shares[axis - width][level], overall[axis - width][level]
            return f"{name} = {points.shown(axis, level)} ({own:.0%} against {usual:.0%})"
        words = ("early", "late") if points.space.axes[axis].is_temporal else ("low", "high")
        own, usual = (points.shown(axis, value, rounded=True) for value in (middle[axis], means[axis]))
        return f"{words[bool(middle[axis] > means[axis])]} {name} ({own} against {usual})"

    strongest = np.argsort(-departures.round(9), kind="stable")[:_TRAITS].tolist()
    return (
        ", ".join(trait(axis) for axis in strongest if departures[axis] >= _LEAST_DEPARTURE)
        or "like the rows as a whole"
    )
