"""Values that the shared fragments must treat alike in every function."""

import math

import pytest

import dbmine

ZEROS = "SELECT unnest(['-0.0', '0.0', '-0.0', '1.0'])::DOUBLE AS z, unnest(['a', 'b', 'c', 'c']) AS c"


def cells(relation, name):
    return relation.to_arrow_table()[name].to_pylist()


@pytest.mark.parametrize("kind", ["DATE", "TIMESTAMP", "TIMESTAMPTZ", "TIMESTAMP_NS"])
def test_an_infinite_date_is_infinite_and_not_missing(con, kind):
    source = f"SELECT unnest(['-infinity', '2024-01-01', '2024-01-03', 'infinity', NULL])::{kind} AS d"
    assert cells(dbmine.normalize(source, con=con), "d") == [-math.inf, -1, 1, math.inf, None]
    assert cells(dbmine.histogram(source, "d", bins=2, con=con), "count") == [2, 2]
    labels = cells(dbmine.discretize(source, bins=2, con=con), "d")
    assert [label and label[0] for label in labels] == ["0", "0", "1", "1", None]
    with pytest.raises(dbmine.DbmineError, match='"d" has an infinite value'):
        dbmine.normalize(source, "l2", con=con).fetchall()


def test_an_infinite_date_tells_classes_apart(con):
    source = "SELECT unnest(['2024-01-01', 'infinity'])::DATE AS d, unnest(['a', 'b']) AS c FROM range(9)"
    assert cells(dbmine.gain_ratio(source, "c", con=con), "gain_ratio") == [pytest.approx(1)]


def test_both_zeros_are_one_category(con):
    plain = ZEROS.replace("-0.0", "0.0")
    assert dbmine.gain_ratio(ZEROS, "z", con=con).fetchall() == dbmine.gain_ratio(plain, "z", con=con).fetchall()
    for function in (dbmine.profile, dbmine.concept_hierarchy):
        found, expected = (function(source, categorical=["z"], con=con).fetchall() for source in (ZEROS, plain))
        assert found == expected
