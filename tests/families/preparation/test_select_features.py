import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LinearRegression

import dbmine
from dbmine.families.preparation.selection import searches
from tests.naive import selection as naive
from tests.support import DATA, needs_data

METHODS = ["best", "forward", "backward", "stepwise", "branch_and_bound"]


def chosen(con, source, method="forward", target="y", **options):
    found = dbmine.select_features(source, target, method, con=con, **options).fetchall()
    assert [row[1] for row in found] == list(range(1, len(found) + 1))
    return {name: score for name, _, score, _ in found}


def mixed(seed):
    """Correlated numbers, one with gaps and one the sum of two others, and categories, one within the other."""
    chance = np.random.default_rng(seed)
    numbers = chance.normal(size=(150, 5)) @ chance.normal(size=(5, 5))
    frame, levels = pd.DataFrame(numbers, columns=list("abcde")), chance.integers(0, 4, 150)
    y = numbers @ chance.normal(size=5) + levels * chance.normal() + 2 * chance.normal(size=150)
    frame = frame.assign(
        e=frame.e.mask(chance.random(150) < 0.1),
        f=frame.a + frame.b,
        g=np.array(["Oak", "oak", "elm", None])[levels],
        h=np.where(levels < 2, "low", "high"),
    )
    return frame.assign(y=y if seed % 2 else pd.qcut(y, 3, labels=list("pqr")).astype(str))


def decoyed():
    """The best single column is of no use beside the two that make the target."""
    a, b, noise, error = np.random.default_rng(0).normal(size=(4, 500))
    return pd.DataFrame({"decoy": a + b + noise / 2, "a": a, "b": b, "y": a + b + error / 10})


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("k", [None, 2, 4])
def test_branch_and_bound_equals_exhaustive_search(con, monkeypatch, seed, k):
    if seed % 3:  # a poor first guess leaves all to the search
        monkeypatch.setattr(searches, "_stepwise", lambda *_: np.arange(k or 0))
    frame = mixed(seed)
    score, found = naive.scorer(frame, "y"), chosen(con, frame, "branch_and_bound", k=k)
    best = naive.exhaustive(score, list("abcdefgh"), k)
    assert (len(found), score(found)) == pytest.approx((len(best), score(best)))
    assert list(found.values()) == pytest.approx([score(list(found)[:rank]) for rank in range(1, len(found) + 1)])


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("k", [None, 3])
def test_greedy_searches_equal_the_naive_ones(con, seed, k):
    frame, names = mixed(seed).drop(columns="f"), list("abcdegh")
    score = naive.scorer(frame, "y")
    assert set(chosen(con, frame, "forward", k=k)) == naive.greedy(score, names, k, [])
    assert set(chosen(con, frame, "backward", k=k)) == naive.greedy(score, names, k, names)
    alone = sorted(((name, score([name])) for name in names), key=lambda pair: -pair[1])
    assert chosen(con, frame, "best", k=k) == pytest.approx(dict(alone[:k] if k else [p for p in alone if p[1] > 0]))


def test_stepwise_drops_what_forward_is_stuck_with(con):
    assert set(chosen(con, decoyed(), "forward")) == {"decoy", "a", "b"}
    assert set(chosen(con, decoyed(), "stepwise")) == {"a", "b"}


@needs_data
def test_r_squared_equals_scikit_learn(con):
    frame = pd.read_csv(DATA / "tables" / "glass.csv")
    found = dbmine.select_features(frame, "RI", con=con).df()
    x = pd.get_dummies(frame[found.column_name])
    assert found.r_squared.iloc[-1] == pytest.approx(LinearRegression().fit(x, frame.RI).score(x, frame.RI))
    frame = pd.read_csv(DATA / "tables" / "diabetes.csv")
    found = dbmine.select_features(frame, "class", "best", k=8, con=con).df()
    f, _ = f_classif(frame[found.column_name], frame["class"])
    assert found.r_squared.tolist() == pytest.approx(f / (f + len(frame) - 2))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("size", [60, 3000])
def test_identifiers_and_constants_never_win(con, method, size):
    source = f"""SELECT range AS id, 'n' || range AS name, 0.1 AS one, NULL::DOUBLE AS gap, 'k' AS word,
        range * 3 // {size} AS x, range < {size // 2} AS y FROM range({size})"""
    assert list(chosen(con, source, method, k=3)) == ["x"]
    assert list(chosen(con, source, method, columns=["id", "name"])) == ["id"]
    assert chosen(con, source, method, target="one") == chosen(con, source, method, target="gap") == {}


@pytest.mark.parametrize("method", METHODS[1:])
def test_of_copies_only_the_first_is_chosen(con, method):
    frame = decoyed().assign(fahrenheit=lambda frame: frame.a * 1.8 + 32).drop(columns="decoy")
    assert set(chosen(con, frame, method)) == set(chosen(con, frame.assign(y=frame.a - frame.b), method)) == {"a", "b"}


def test_a_perfect_fit_ends_the_search(con):
    found = dbmine.select_features(decoyed().assign(y=lambda frame: 3 * frame.b), "y", con=con).fetchall()
    assert found == [("b", 1, pytest.approx(1), 1)]


def test_units_offsets_and_infinities_change_nothing(con):
    frame = mixed(1).drop(columns="f")
    moved = frame.assign(a=frame.a * 1e-200, b=frame.b + 1.7e9, e=frame.e.fillna(np.inf), y=frame.y * 1e200)
    moved = pd.concat([moved, moved[:2].assign(y=[np.nan, np.inf])])
    assert chosen(con, moved, k=7) == pytest.approx(chosen(con, frame, k=7))


def test_noise_is_not_chosen_from_more_columns_than_rows(con):
    noise = np.random.default_rng(0).normal(size=(80, 121))
    noise[:, 120] += 2 * noise[:, 7] - 2 * noise[:, 99]
    frame = pd.DataFrame(noise).add_prefix("x").rename(columns={"x120": "y"})
    assert set(chosen(con, frame, "stepwise")) == {"x7", "x99"}
    for method, message in {"backward": "120 terms, which fit any", "branch_and_bound": "at most 50 columns"}.items():
        with pytest.raises(dbmine.DbmineError, match=message):
            chosen(con, frame, method)


def test_refusals(con, monkeypatch):
    with pytest.raises(dbmine.DbmineError, match="k is 4, but there are only 3"):
        chosen(con, decoyed(), k=4)
    with pytest.raises(dbmine.DbmineError, match='"zip" has 2,500 levels'):
        chosen(con, "SELECT (range % 2500)::VARCHAR AS zip, range % 7 AS y FROM range(10000)")
    monkeypatch.setattr(searches, "_MOST_WORK", 200_000)
    with pytest.raises(dbmine.DbmineError, match="too many subsets"):
        chosen(con, mixed(1), "branch_and_bound", k=3)
