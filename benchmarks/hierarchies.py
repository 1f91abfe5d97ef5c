"""agglomerative beside fastcluster, and kmedoids beside the kmedoids package, with their distance matrices."""

import fastcluster
import kmedoids
import numpy as np
from clouds import blobs, store
from harness import best_time, heading, row, run_sections, time_query
from sklearn.metrics import euclidean_distances

import dbmine

SHAPES = [(2_000, 10), (10_000, 2), (10_000, 10), (10_000, 30), (10_000, 100)]
MEDOID_SHAPES = [(1_000, 10), (5_000, 2), (5_000, 10), (5_000, 30), (5_000, 100), (15_000, 10)]
K = 20


def compare_trees(linkage, shapes):
    con = dbmine.connect()
    for rows, width in shapes:
        store(con, points := blobs(rows, width))
        call = f"FROM dbmine.agglomerative('t', linkage := '{linkage}', scale := 'none', output := 'tree')"
        ours, _ = time_query(con, call, repeats=3, patience=2)
        peers = [fastcluster.linkage] * (rows <= 20_000)
        peers += [fastcluster.linkage_vector] * (linkage == "single" or (linkage == "ward" and width < 30))
        timed = [best_time(lambda peer=peer, points=points: peer(points, linkage), 2, 0.4) for peer in peers]
        theirs, tree = min(timed, key=lambda found: found[0])
        found = np.column_stack(list(con.sql("SELECT left_node, right_node, height FROM result").fetchnumpy().values()))
        np.testing.assert_allclose(found, tree[:, :3])
        row(linkage, rows, width, ours, theirs, theirs / ours)


def linkages():
    """From 30 columns on, Ward's `linkage_vector` is slower than `linkage`, and is left out."""
    heading("linkage", "rows", "columns", "dbmine s", "fastcluster s", "ratio")
    for linkage in ("average", "complete", "single", "ward"):
        compare_trees(linkage, SHAPES)


def large():
    heading("linkage", "rows", "columns", "dbmine s", "fastcluster s", "ratio")
    compare_trees("single", [(100_000, 2)])
    compare_trees("ward", [(100_000, 2), (30_000, 10)])


def medoids():
    """FastPAM1 after BUILD has PAM's medoids. FasterPAM, from a random start on all cores, ends at another optimum."""
    con = dbmine.connect()
    heading("rows", "columns", "dbmine s", "FastPAM1 s", "ratio", "FasterPAM s", "ratio", "our loss over FasterPAM's")
    for rows, width in MEDOID_SHAPES:
        store(con, points := blobs(rows, width))
        ours, _ = time_query(con, f"FROM dbmine.kmedoids('t', {K}, scale := 'none')", repeats=3, patience=2)
        chosen = np.flatnonzero(con.sql("SELECT is_medoid FROM result").fetchnumpy()["is_medoid"])
        eager, other = best_time(lambda x=points: kmedoids.fasterpam(euclidean_distances(x), K, random_state=0), 3, 1)
        same = "", ""
        if rows <= 5_000:
            exact, found = best_time(lambda x=points: kmedoids.fastpam1(euclidean_distances(x), K, init="build"), 1)
            assert sorted(found.medoids) == chosen.tolist()
            same = exact, exact / ours
        loss = euclidean_distances(points, points[chosen]).min(axis=1).sum()
        row(rows, width, ours, *same, eager, eager / ours, f"{loss / other.loss:.4f}")


if __name__ == "__main__":
    run_sections(__doc__, [linkages, large, medoids])
