import numpy as np
import pyarrow as pa
import pytest

from tests.families.outliers.screened import normal, screened
from tests.naive import outliers as naive


def deviating(con, source, **options):
    return screened(con, "deviation_outliers", source, **options)


def test_a_worked_example(con):
    # The variance is 1.6875 with the 1, and 0 for the three values without it.
    found = deviating(con, [1, 4, 4, 4], scale="none")
    assert (found.scores.tolist(), found.reasons) == ([3 * 1.6875, 0, 0, 0], ["x0 = 1 is not the usual 4"])


@pytest.mark.parametrize("seed", range(4))
def test_scores_and_flags_are_those_of_the_naive_twin(con, seed):
    chance = np.random.default_rng(seed)
    columns = {
        "x": chance.standard_t(2, 60),
        "y": chance.normal(size=60),
        "c": chance.choice([*"aaaabbc"], 60).tolist(),
    }
    scores, cutoff = naive.sequential_exceptions(list(zip(*columns.values(), strict=True)), 3)
    found = deviating(con, pa.table(columns), threshold=3, scale="none")
    assert found.scores == pytest.approx(scores)
    assert found.flagged == np.flatnonzero(np.array(scores) > cutoff).tolist() != []


def test_new_rows_are_scored_as_the_next_of_the_sequence(con):
    history = list(range(20))
    found = deviating(con, [9, 25, 40], fit_on=[*history, 1000], scale="none")
    assert found.scores == pytest.approx([naive.smoothing_factor([[x] for x in history], [x]) for x in (9, 25, 40)])
    assert found.reasons == ["x0 = 40 is 5.29 standard deviations above the mean (9.5)"]


def test_no_exception_hides_another(con):
    assert deviating(con, np.append(np.linspace(-1, 1, 100), [10, 10, 1e3, 1e30])).flagged == [100, 101, 102, 103]


def test_a_rare_level_is_an_exception(con):
    source = pa.table({"x": np.append(np.tanh(normal(199)), np.nan), "c": ["usual"] * 199 + ["odd"]})
    assert deviating(con, source).reasons == ["c = odd is in 1 of 200 rows"]
