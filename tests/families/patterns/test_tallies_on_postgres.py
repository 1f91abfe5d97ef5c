import random

import dbmine
from tests.support import ROOT, store_baskets
from tests.warehouse_subset import mirrored_on_postgres


def test_every_apriori_tally_gives_the_same_answer_there(con, postgres_uri):
    chance = random.Random(0)
    dense = [chance.sample(range(9), 6) for _ in range(1200)]
    sparse = [[*chance.sample(range(300), 3), *chance.sample(range(4), 3)] for _ in range(2500)]
    with mirrored_on_postgres(postgres_uri) as seen:
        for baskets, min_count in ((dense, 100), (sparse, 2)):
            store_baskets(con, baskets)
            for options in ({}, {"consequent_in": [1]}):
                by_sql, in_memory = (
                    dbmine.association_rules("t", "basket", "item", min_count=min_count, method=m, con=con, **options)
                    for m in ("apriori", "eclat")
                )
                assert by_sql.fetchall() == in_memory.fetchall() != []
    assert seen == {f"patterns/apriori/{path.name}" for path in (ROOT / "sql/patterns/apriori").iterdir()}
