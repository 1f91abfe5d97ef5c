import csv
import functools
import random

import duckdb
import pytest

import dbmine
from dbmine.families.patterns.mining.counting import Counter
from tests.families.patterns.generated import METHODS, random_baskets, some
from tests.naive import patterns as naive
from tests.support import DATA, needs_data, rows, store_baskets


def mine(con, **options):
    return dbmine.frequent_itemsets("t", "basket", "item", con=con, **options).fetchall()


@pytest.mark.parametrize("seed", range(40))
def test_both_methods_equal_the_definition(con, seed):
    chance = random.Random(seed)
    baskets, names = random_baskets(chance)
    store_baskets(con, baskets)
    for kind in ("all", "closed", "maximal"):
        options = {"min_count": chance.choice([1, 2, 3, len(baskets) // 20 + 1]), "kind": kind} | some(
            chance,
            max_length=chance.randint(1, 4),
            must_contain=chance.sample(names[:4], chance.randint(1, 2)),
            top=chance.choice([1, 7, 60]),
        )
        expected = naive.itemsets(baskets, **options)
        assert mine(con, method="eclat", **options) == expected, options
        assert mine(con, method="apriori", **options) == expected, options


@pytest.mark.parametrize("kind", ["all", "closed", "maximal"])
def test_results_of_many_batches_keep_their_order(con, kind, monkeypatch):
    from dbmine.families.patterns.mining import arrangement

    monkeypatch.setattr(arrangement, "_BATCH", 16)
    chance = random.Random(1)
    baskets = [chance.sample(range(14), 9) for _ in range(12)] * 2
    store_baskets(con, baskets)
    assert mine(con, min_count=2, kind=kind) == naive.itemsets(baskets, 2, kind)
    assert mine(con, min_count=2, kind=kind, must_contain=[3]) == naive.itemsets(baskets, 2, kind, must_contain=[3])


@functools.cache
def reference_baskets():
    con = dbmine.connect()
    con.execute(
        f"CREATE TABLE allelectronics AS SELECT tid AS basket, item FROM '{DATA}/tables/allelectronics-baskets.csv'"
    )
    con.execute(f"CREATE TABLE groceries AS FROM '{DATA}/baskets/groceries.csv'")
    for name in ("retail", "mushroom", "chess", "T10I4D100K"):
        con.execute(f"CREATE TABLE {name} AS FROM dbmine.read_baskets('{DATA}/baskets/{name}.dat.gz')")
    return con


@pytest.fixture
def counting_once(monkeypatch):
    """For tests on one table. Apriori has SQL count the same candidates whichever kind of itemset is wanted."""
    count, counted = Counter.frequent, {}

    def frequent(counter, candidates, min_count):
        key = (counter.code_of.tobytes(), candidates.shape, candidates.tobytes(), min_count)
        if key not in counted:
            counted[key] = count(counter, candidates, min_count)
        return counted[key]

    monkeypatch.setattr(Counter, "frequent", frequent)


@needs_data
@METHODS
@pytest.mark.parametrize("line", range(18))
@pytest.mark.usefixtures("counting_once")
def test_counts_equal_those_of_arules(line, method):
    with (DATA / "expected" / "itemset-counts.csv").open() as file:
        table = list(csv.DictReader(file))
    assert len(table) == 18
    expected = table[line]
    call = f"""dbmine.frequent_itemsets('{expected["dataset"]}', 'basket', 'item',
        min_count := {expected["min_count"]}, method := '{method}'"""
    con = reference_baskets()
    found = rows(con, f"SELECT count(*), max(length), sum(count), round(max(count / support)) FROM {call})")
    assert found == [tuple(int(expected[name]) for name in ("frequent", "longest", "sum_of_counts", "baskets"))]
    for kind in ("closed", "maximal"):
        assert rows(con, f"SELECT count(*) FROM {call}, kind := '{kind}')") == [(int(expected[kind]),)]


@METHODS
def test_a_support_at_the_threshold_is_kept(con, method):
    store_baskets(con, 7 * [["tea", "jam"]] + 93 * [["rice"]])
    assert (["jam", "tea"], 2, 7, 0.07) in mine(con, min_support=0.07, method=method)
    assert mine(con, min_support=0.0700001, method=method) == [(["rice"], 1, 93, 0.93)]


def test_by_default_a_pattern_needs_five_baskets_and_one_percent(con):
    store_baskets(con, 5 * [["tea"]] + 4 * [["jam"]])
    assert [row[0] for row in mine(con)] == [["tea"]]
    assert [row[0] for row in mine(con, min_support=0.01)] == [["tea"], ["jam"]]
    store_baskets(con, 995 * [["rice"]] + 10 * [["tea"]])
    assert [row[0] for row in mine(con)] == [["rice"]]
    assert len(mine(con, min_support=0.5, min_count=10)) == 2


@METHODS
def test_an_explosion_is_refused_with_its_remedies(con, method):
    store_baskets(con, 2 * [range(30)])
    with pytest.raises(dbmine.DbmineError, match=r"10,000,000 itemsets.*max_length.*kind"):
        mine(con, min_count=2, method=method)
    assert len(mine(con, min_count=2, max_length=3, method=method)) == 4525
    assert [row[0] for row in mine(con, min_count=2, top=31, method=method)][-2:] == [[29], [0, 1]]


@pytest.mark.parametrize("kind", ["closed", "maximal"])
def test_closed_and_maximal_itemsets_are_found_without_the_rest(con, kind):
    store_baskets(con, 2 * [range(300)])
    assert mine(con, min_count=2, kind=kind) == [(list(range(300)), 300, 2, 1.0)]


@METHODS
def test_max_results_is_inclusive_and_spans_the_groups(con, method):
    con.execute("CREATE TABLE t AS FROM range(2) g(g), range(1) b(basket), range(3) i(item)")
    assert len(mine(con, min_count=1, group_by=["g"], max_results=14, method=method)) == 14
    with pytest.raises(dbmine.DbmineError, match=r"more than 13 itemsets.*in the group \{'g': 1\}"):
        mine(con, min_count=1, group_by=["g"], max_results=13, method=method)


def test_an_item_that_never_occurs_gives_no_rows(con):
    store_baskets(con, [["tea", "jam"]])
    assert mine(con, min_count=1, must_contain=["tea", "soap"]) == []


def test_a_fraction_is_not_rounded_to_an_item(con):
    store_baskets(con, [[1, 2]])
    with pytest.raises(dbmine.DbmineError, match=r"must_contain has '1\.5'"):
        mine(con, must_contain=[1.5])


def test_baskets_beyond_memory_are_mined_by_apriori(con, tmp_path, caplog):
    # Triples take several batches of candidates. Four rare items go together, so that the first has finds too.
    item = "if(range // 6 % 500 = 0, 200 + range % 4, (hash(range) % 1000 * (hash(-range) % 1000) // 5000)::INT)"
    con.execute(f"""COPY (SELECT range // 6 AS basket, {item} AS item
        FROM range(4000000)) TO '{tmp_path}/t.parquet'; CREATE VIEW t AS FROM '{tmp_path}/t.parquet'""")
    expected = mine(con, min_count=450, method="eclat")
    assert max(row[1] for row in expected) == 4
    con.execute(f"SET memory_limit = '250MB'; SET threads = 2; SET temp_directory = '{tmp_path}/spill'")
    with caplog.at_level("DEBUG", "dbmine"):
        assert mine(con, min_count=450) == expected
    assert "Level 3" in caplog.text
    assert not list((tmp_path / "spill").glob("dbmine*"))
    with pytest.raises(duckdb.Error, match=r"baskets would take about [\d.]+ MB.*method := 'apriori'"):
        rows(con, "FROM dbmine.frequent_itemsets('t', 'basket', 'item', min_count := 450, method := 'eclat')")
