import pytest


@pytest.mark.parametrize("method", ["zscore", "minmax", "decimal", "mad", "log1p"])
def test_normalize(twin, method):
    assert (
        len(twin.agree("normalize", "numbers", method, group_by=["select"] if method in "zscore mad" else None)) == 120
    )
