"""dbmine's miners beside pyfim, rusket, mlxtend and efficient-apriori, on the FIMI baskets."""

import functools
import gzip
import signal
import statistics

import efficient_apriori
import fim
import mlxtend.frequent_patterns
import numpy as np
import pandas as pd
import rusket
import scipy.sparse
from harness import DATA, best_time, heading, row, run_sections, time_query

import dbmine

PEER_LIMIT = 25
con = dbmine.connect()


@functools.cache
def load(name):
    """The baskets as the table `name`, and as lists for the peers."""
    path = DATA / "baskets" / f"{name}.dat.gz"
    con.execute(
        f"CREATE TABLE {name} AS SELECT basket::INT AS basket, item::INT AS item FROM dbmine.read_baskets('{path}')"
    )
    with gzip.open(path, "rt") as lines:
        return [[int(item) for item in line.split()] for line in lines]


def one_hot(baskets, min_count):
    """Without the infrequent items, which spares the peers gigabytes and some work."""
    offsets = np.cumsum([0, *map(len, baskets)])
    matrix = scipy.sparse.csr_array((np.ones(offsets[-1], bool), np.concatenate(baskets), offsets))
    frequent = np.flatnonzero(matrix.sum(axis=0) >= min_count)
    return pd.DataFrame(matrix[:, frequent].toarray(), columns=frequent.astype(str))


def ours(function, name, min_count, options=""):
    return time_query(con, f"FROM dbmine.{function}('{name}', 'basket', 'item', min_count := {min_count}{options})")


def fastest(expected, **peers):
    """The time of the fastest peer. pyfim leaves out an itemset that is in every basket."""
    times = []
    for name, work in peers.items():
        seconds, result = best_time(work)
        assert expected - len(result) in (0, 1), (name, expected, len(result))
        times.append(seconds)
    return min(times)


def pyfim(name, min_count, expected, **options):
    methods = {
        m.__name__: functools.partial(m, load(name), supp=-min_count, **options) for m in (fim.fpgrowth, fim.eclat)
    }
    return fastest(expected, **methods)


def itemsets():
    heading(
        "Data",
        "min_count",
        "Itemsets",
        "dbmine, s",
        "pyfim, s",
        "rusket, s",
        "Ratio to pyfim",
        "Ratio to the faster",
    )
    ratios = []
    for name, min_count in {"retail": 8, "T10I4D100K": 10, "mushroom": 300, "chess": 1400}.items():
        baskets = load(name)
        seconds, rows = ours("frequent_itemsets", name, min_count)
        theirs = pyfim(name, min_count, rows)
        # Its FP-growth is faster than its Eclat on each of these.
        work = functools.partial(rusket.fpgrowth, one_hot(baskets, min_count), (min_count - 0.5) / len(baskets))
        rust = fastest(rows, rusket=work)
        ratios.append(min(theirs, rust) / seconds)
        row(name, min_count, rows, seconds, theirs, rust, theirs / seconds, ratios[-1])
    print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.2f}")


def condensed():
    heading("Data", "Kind", "min_count", "Itemsets", "dbmine, s", "pyfim, s", "Ratio")
    cases = {
        "closed": {"retail": 8, "T10I4D100K": 10, "mushroom": 5, "chess": 1400},
        "maximal": {"retail": 8, "T10I4D100K": 10, "mushroom": 5, "chess": 1000},
    }
    for kind, supports in cases.items():
        for name, min_count in supports.items():
            load(name)
            seconds, rows = ours("frequent_itemsets", name, min_count, f", kind := '{kind}'")
            theirs = pyfim(name, min_count, rows, target=kind[0])
            row(name, kind, min_count, rows, seconds, theirs, theirs / seconds)


def rules():
    heading("Data", "min_count", "Rules", "dbmine, s", "pyfim, s", "Ratio")
    for name, min_count in {"retail": 10, "T10I4D100K": 20, "mushroom": 1000, "chess": 1918}.items():
        load(name)
        seconds, rows = ours("association_rules", name, min_count, ", min_confidence := 0.8")
        # Mode 'o' counts support as dbmine does. pyfim reports 3 measures, and dbmine 9.
        theirs = pyfim(name, min_count, rows, target="r", conf=80 - 1e-9, mode="o", zmin=2, report="aCl")
        row(name, min_count, rows, seconds, theirs, theirs / seconds)


def apriori():
    heading(
        "Data",
        "min_count",
        "Itemsets",
        "dbmine, s",
        "mlxtend, s",
        "efficient-apriori, s",
        "Ratio to the faster",
    )
    cases = [
        ("retail", 882),
        ("retail", 88),
        ("T10I4D100K", 500),
        ("T10I4D100K", 100),
        ("mushroom", 1625),
        ("chess", 2238),
        ("chess", 1918),
    ]
    for name, min_count in cases:
        baskets = load(name)
        support = (min_count - 0.5) / len(baskets)
        seconds, rows = ours("frequent_itemsets", name, min_count, ", method := 'apriori'")

        def mlx(low_memory, frame=one_hot(baskets, min_count), support=support):  # noqa: B008
            return mlxtend.frequent_patterns.apriori(frame, support, low_memory=low_memory)

        def efficient(baskets=baskets, support=support):
            levels, _ = efficient_apriori.itemsets_from_transactions(baskets, support, max_length=99)
            return [itemset for level in levels.values() for itemset in level]

        # Without low_memory, mlxtend wants more than 20 GB for the sparse sets.
        modes = [True, False] if name in ("mushroom", "chess") else [True]
        times = [min(within_limit(functools.partial(mlx, mode), rows) for mode in modes), within_limit(efficient, rows)]
        shown = [time if time < PEER_LIMIT else f"> {PEER_LIMIT}" for time in times]
        row(name, min_count, rows, seconds, *shown, f"{'> ' * (min(times) == PEER_LIMIT)}{min(times) / seconds:.3g}")


def within_limit(work, expected):
    """One run of a slow peer, given up after PEER_LIMIT seconds."""

    def give_up(*_):
        raise TimeoutError

    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(PEER_LIMIT)
    try:
        seconds, result = best_time(work, repeats=1)
    except TimeoutError:
        return PEER_LIMIT
    finally:
        signal.alarm(0)
    assert len(result) == expected
    return seconds


if __name__ == "__main__":
    run_sections(__doc__, [itemsets, condensed, rules, apriori])
