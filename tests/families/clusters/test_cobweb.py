import numpy as np
import pyarrow as pa
import pytest
from sklearn.metrics import adjusted_rand_score

from tests.contract.examples import outcome
from tests.families.clusters.pointed import in_order, labels, store
from tests.naive import cobweb
from tests.support import DATA, needs_data, rows


def records(categories, numbers, gaps, count=70):
    chance = np.random.default_rng(categories + numbers)

    def record(kind):
        values = [str(kind if chance.random() < 0.6 else chance.integers(4)) for _ in range(categories)]
        values += (kind + chance.normal(size=numbers)).tolist()
        return [None if place and chance.random() < gaps else value for place, value in enumerate(values)]

    return [record(kind) for kind in chance.integers(4, size=count)]


def store_records(con, found):
    con.from_arrow(pa.table({f"c{at}": list(own) for at, own in enumerate(zip(*found, strict=True))})).create("t")


def test_a_worked_example(con):
    # The last row gives a utility of 0.2708 with the red ones, 0.3125 with the blue one, and 0.2917 on its own.
    store_records(con, [("red", "small"), ("blue", "large"), ("red", "small"), ("blue", "small")])
    assert rows(con, "FROM dbmine.cobweb('t', output := 'tree')") == [
        (0, None, 0, 4, None, "all rows"),
        (1, 0, 1, 2, 0, "c0 = red (100%), c1 = small (100%)"),
        (2, 0, 1, 2, 1, "c0 = blue (100%), c1 = large (50%)"),
        (3, 2, 2, 1, 1, "c1 = large (100%)"),
        (4, 2, 2, 1, 1, "c1 = small (100%)"),
    ]
    quality = "WITH c AS (FROM dbmine.cobweb('t')) SELECT category_utility FROM dbmine.cluster_quality('c', 'cluster')"
    assert rows(con, quality) == [(pytest.approx(0.3125),)]
    assert labels(con, "cobweb('t', depth := 9)") == [0, 1, 0, 2]


@pytest.mark.parametrize(
    ("categories", "numbers", "gaps", "cutoff"), [(5, 0, 0, 0), (0, 3, 0, 0), (3, 2, 0.25, 0), (4, 1, 0, 0.3)]
)
def test_the_tree_is_that_of_a_naive_twin(con, categories, numbers, gaps, cutoff):
    store_records(con, found := records(categories, numbers, gaps))
    root, operators = cobweb.grown(found, 0.4, cutoff)
    assert set(operators) == {"host", "create", "merge", "split"}
    call = f"cobweb('t', acuity := 0.4, cutoff := {cutoff}, scale := 'none'"
    assert rows(con, f"SELECT parent, count FROM dbmine.{call}, output := 'tree')") == cobweb.by_level(root)
    for depth in (1, 3):
        expected = in_order(cobweb.sorted_down(root, row, 0.4, depth) for row in found)
        assert labels(con, f"{call}, depth := {depth})") == expected


def test_the_twins_utility_is_that_of_cluster_quality(con):
    found = records(3, 2, 0.25)
    store_records(con, [(*row, number % 3) for number, row in enumerate(found)])
    quality = "SELECT category_utility FROM dbmine.cluster_quality('t', 'c5', acuity := 1.4, scale := 'none')"
    assert rows(con, quality) == [(pytest.approx(cobweb.utility([found[at::3] for at in range(3)], 1.4)),)]


@pytest.mark.parametrize("depth", [1, 2, 50])
def test_the_model_gives_the_rows_their_clusters(con, depth):
    store_records(con, records(3, 2, 0.2, 400))
    con.execute(f"CREATE TABLE model AS FROM dbmine.cobweb('t', depth := {depth}, output := 'model')")
    predicted = con.sql("FROM dbmine.predict('model', 't', explain := true)").fetchnumpy()
    assert predicted["prediction"].tolist() == labels(con, f"cobweb('t', depth := {depth})")
    assert predicted["reason"][0].startswith("best fits c")
    assert rows(con, "SELECT min(importance) > 0 FROM dbmine.importance('model')") == [(True,)]


def test_units_and_offsets_change_nothing(con):
    store(con, points := np.array(records(0, 3, 0, 200)))
    expected = labels(con, "cobweb('t', depth := 2)")
    store(con, points * [1, 1e-30, 1000] + [1.7e6, 0, 0])
    assert labels(con, "cobweb('t', depth := 2)") == expected
    for unit in (1e-20, 1e20):
        store(con, points / points.std(axis=0) * unit)
        assert labels(con, "cobweb('t', depth := 2, scale := 'none')") == expected


def test_duplicates_share_a_leaf_and_swallow_no_others(con):
    con.execute("CREATE TABLE t AS SELECT if(range < 50000, 'a', 'b') AS c, 7 AS same FROM range(50002)")
    assert rows(con, "SELECT count FROM dbmine.cobweb('t', output := 'tree')") == [(50002,), (50000,), (2,)]


@pytest.mark.parametrize("spreads", [[0.01, 0.01], [0.01, 1.5]])
def test_a_concept_within_the_acuity_attracts_no_far_rows(con, spreads):
    chance = np.random.default_rng(0)
    members = chance.integers(2, size=5000)
    store(con, 10 * members[:, None] + chance.normal(size=(5000, 2)) * np.take(spreads, members)[:, None])
    assert adjusted_rand_score(members, labels(con, "cobweb('t')")) > 0.98


def test_a_tree_beyond_memory_is_refused(con):
    con.execute("CREATE TABLE t AS SELECT hash(range) % 3000 AS a, hash(-range) % 3000 AS b FROM range(9000)")
    con.execute("SET memory_limit = '64MB'")
    assert "raise cutoff" in outcome(con, "FROM dbmine.cobweb('t', categorical := ['a', 'b'])")


@needs_data
def test_it_finds_the_parties_in_the_votes_of_congress(con):
    con.execute(f"CREATE TABLE vote AS FROM '{DATA}/tables/vote.csv'")
    found = rows(con, "SELECT class, cluster FROM dbmine.cobweb('vote', exclude := ['class']) WHERE cluster >= 0")
    assert adjusted_rand_score(*zip(*found, strict=True)) > 0.5
