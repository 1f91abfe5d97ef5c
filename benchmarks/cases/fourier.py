import numpy as np
from scipy import fft

from cases import Case

KEEP = 100


def series_case(table, peer_name, rebuild):
    """On the columns without gaps; of the tall table, on four."""
    names = [name for n, name in enumerate(table.numbers, 1) if n % 4 and name.startswith("x")]
    names = names[:4] if table.name == "tall" else names

    def peer(frame):
        frame[names] = rebuild(frame[names].to_numpy().T).T
        return frame

    return Case(f"{len(names)} series", f", {KEEP}, columns := {names}", names[:2], peer_name, peer)


def largest(coefficients):
    sizes = abs(coefficients)
    return coefficients * (sizes >= np.partition(sizes, -KEEP)[:, [-KEEP]])


def cases(table):
    yield series_case(table, "scipy", lambda series: fft.irfft(largest(fft.rfft(series)), table.rows))
