"""kmeans beside scikit-learn and faiss, and kmodes and kprototypes beside the kmodes package.

dbmine's time is from a table to a table of clusters, which is what the peers return. "With rows" copies the source too.
"""

import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
from clouds import blobs, store
from harness import best_time, heading, in_new_process, row, run_sections, time_query
from sklearn.cluster import KMeans

import dbmine


def labels(con):
    return con.sql("SELECT cluster FROM result").fetchnumpy()["cluster"]


def from_one_start(cases):
    import faiss

    con = dbmine.connect()
    times = ("dbmine, s", "With rows, s", "lloyd, s", "elkan, s")
    heading("Rows", "Columns", "k", "Rounds", *times, "Ratio", "Ratio with rows", "faiss in float32, s")
    for count, width, k in cases:
        store(con, points := blobs(count, width))
        start, single = points[:k], points.astype(np.float32)
        con.execute(f"SET VARIABLE start = {start.tolist()}")
        call = f"FROM dbmine.kmeans('t', {k}, init := getvariable('start'), scale := 'none', max_iterations := 300)"
        with_rows, ours = (time_query(con, select, 4, 1.5)[0] for select in (call, "SELECT cluster " + call))
        theirs = []
        for algorithm in ("lloyd", "elkan"):
            peer = KMeans(k, init=start, tol=0, max_iter=300, algorithm=algorithm)
            theirs.append(best_time(lambda peer=peer, points=points: peer.fit(points), 3, 0.5)[0])
            assert (labels(con) == peer.labels_).all()
        rough = faiss.Kmeans(width, k, niter=peer.n_iter_, max_points_per_centroid=count, min_points_per_centroid=1)
        rough_time, _ = best_time(lambda own=rough, rows=single, k=k: own.train(rows, init_centroids=rows[:k]), 1)
        ratios = (min(theirs) / ours, min(theirs) / with_rows)
        row(count, width, k, peer.n_iter_, ours, with_rows, *theirs, *ratios, rough_time)


def few_clusters():
    from_one_start([(1_000_000, 2, 8), (1_000_000, 10, 8), (300_000, 30, 8), (250_000, 100, 8)])


def some_clusters():
    from_one_start([(1_000_000, 2, 20), (500_000, 10, 20), (300_000, 30, 20), (100_000, 100, 20)])


def many_clusters():
    from_one_start([(100_000, 2, 200), (100_000, 10, 200), (50_000, 30, 200), (50_000, 100, 200)])


def few_rows():
    from_one_start([(20_000, 2, 20), (20_000, 10, 20), (20_000, 30, 20), (20_000, 100, 20)])


def defaults():
    """Ten restarts on both sides, each from its own seeds."""
    con = dbmine.connect()
    heading("Rows", "Columns", "Groups", "k", "dbmine, s", "scikit-learn, s", "Ratio", "Our SSE over theirs")
    for count, width, groups, k in [
        (200_000, 2, 1, 20),
        (200_000, 10, 1, 20),
        (20_000, 100, 1, 20),
        (50_000, 4, 500, 4),
    ]:
        store(con, points := blobs(count, width))
        con.execute(f"CREATE OR REPLACE TABLE t AS SELECT *, rowid % {groups} AS g FROM t")
        ours, _ = time_query(con, f"FROM dbmine.kmeans('t', {k}, scale := 'none', group_by := ['g'])", 3, 1)
        parts, found = [points[g::groups].copy() for g in range(groups)], labels(con)
        theirs, sse = best_time(lambda k=k, parts=parts: sum(KMeans(k, n_init=10).fit(p).inertia_ for p in parts), 1)
        members = (part[found[g::groups] == label] for g, part in enumerate(parts) for label in range(k))
        row(
            count,
            width,
            groups,
            k,
            ours,
            theirs,
            theirs / ours,
            sum(m.var(axis=0).sum() * len(m) for m in members) / sse,
        )


def categories():
    """The package moves a centre after each row, so the two agree only where the clusters are clear, as here."""
    from kmodes.kmodes import KModes
    from kmodes.kprototypes import KPrototypes

    con, chance, k = dbmine.connect(), np.random.default_rng(0), 8
    heading("Function", "Rows", "Numbers", "Categories", "dbmine, s", "kmodes, s", "Ratio")
    for count, numbers, width in [
        (20_000, 0, 10),
        (100_000, 0, 10),
        (20_000, 0, 100),
        (20_000, 5, 5),
        (20_000, 50, 50),
    ]:
        truth = np.arange(count) % k
        codes = chance.integers(6, size=(k, width))[truth]
        codes = np.where(chance.random(codes.shape) < 0.2, chance.integers(6, size=codes.shape), codes)
        amounts = chance.normal(size=(k, numbers))[truth] * 3 + chance.normal(size=(count, numbers))
        columns = {f"x{place}": column for place, column in enumerate([*amounts.T, *codes.astype(str).T])}
        con.execute("DROP TABLE IF EXISTS t")
        con.from_arrow(pa.table(columns)).create("t")
        con.execute(f"SET VARIABLE start = {pa.table(columns).slice(0, k).to_pylist()}")
        if numbers:
            name, options, rows = "kprototypes", ", gamma := 1, scale := 'none'", np.hstack([amounts, codes])
            peer = KPrototypes(k, init=[amounts[:k], codes[:k]], n_init=1, gamma=1)
            named = {"categorical": [*range(numbers, numbers + width)]}
        else:
            name, options, rows, peer, named = "kmodes", "", codes, KModes(k, init=codes[:k], n_init=1), {}
        ours, _ = time_query(con, f"SELECT cluster FROM dbmine.{name}('t', {k}, init := getvariable('start'){options})")
        theirs, _ = best_time(lambda peer=peer, rows=rows, named=named: peer.fit(rows, **named), 1)
        assert (labels(con) == peer.labels_).all()
        row(name, count, numbers, width, ours, theirs, theirs / ours)


def scoring():
    con = dbmine.connect()
    heading("Rows", "Columns", "k", "`predict`, s", "`to_sql`, s", "scikit-learn, s")
    for count, width, k in [(1_000_000, 2, 8), (1_000_000, 10, 20), (100_000, 100, 20)]:
        store(con, points := blobs(count, width))
        con.execute(f"CREATE OR REPLACE TABLE m AS FROM dbmine.kmeans('FROM t LIMIT 5000', {k}, output := 'model')")
        ours, _ = time_query(con, "SELECT prediction AS cluster FROM dbmine.predict('m', 't')", 3)
        found, ((expression,),) = labels(con), con.sql("SELECT expression FROM dbmine.to_sql('m')").fetchall()
        in_sql, _ = time_query(con, f"SELECT {expression} AS cluster FROM t", 1)
        assert (labels(con) == found).all()
        peer = KMeans(k).fit(points[:5000])
        row(count, width, k, ours, in_sql, best_time(lambda peer=peer, points=points: peer.predict(points))[0])


def beyond_memory():
    heading("`output`", "Seconds", "Peak memory, MB", "Over the limit, MB")
    with tempfile.TemporaryDirectory() as folder:
        numbers = ", ".join(f"hash(range % 5, {n}) % 8 + random() + random() AS x{n}" for n in range(10))
        duckdb.execute(f"COPY (SELECT {numbers} FROM range(12_000_000)) TO '{folder}/t.parquet'")
        limit = Path(folder, "t.parquet").stat().st_size // 4
        setup = (
            f"import dbmine; con = dbmine.connect(config=dict(memory_limit='{limit}B', temp_directory='{folder}/t'))"
        )
        for output in ("rows", "centers", "model"):
            call = f"dbmine.kmeans('{folder}/t.parquet', 5, restarts := 2, output := '{output}')"
            seconds, peak, _ = in_new_process(f"""con.execute("COPY (FROM {call}) TO '{folder}/r.parquet'")""", setup)
            row(output, seconds, peak // 10**6, (peak - limit) // 10**6)
            assert peak - limit < 700e6
    print(f"\nThe file has {4 * limit / 1e9:.2f} GB, and memory_limit is a quarter of that.")


if __name__ == "__main__":
    starts = [few_clusters, some_clusters, many_clusters, few_rows]
    run_sections(__doc__, [*starts, defaults, categories, scoring, beyond_memory])
