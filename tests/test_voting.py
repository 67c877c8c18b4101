from typing import get_args

from hypothesis import given
from hypothesis import strategies as st

from evo.voting import Ballot, Method, tally

NAMES = list("abcd")
methods = st.sampled_from(get_args(Method))
ratings = st.dictionaries(st.sampled_from(NAMES), st.sampled_from([0, 0.25, 0.5, 0.75, 1]))
ballots = st.lists(st.builds(Ballot, st.just("r"), ratings, st.floats(0.1, 10)), max_size=6)


@given(methods, ballots, st.data())
def test_no_order_matters(method, cast, data):
    shuffled = data.draw(st.permutations(cast)), data.draw(st.permutations(NAMES))
    assert tally(method, cast, NAMES) == tally(method, *shuffled)


@given(methods, ballots)
def test_an_unreadable_ballot_favours_nobody(method, cast):
    before, after = tally(method, cast, NAMES), tally(method, [*cast, Ballot("mute", {})], NAMES)
    assert len({round(after[name] - before[name], 9) for name in NAMES}) == 1


@given(methods, ballots)
def test_a_candidate_that_all_rate_highest_is_never_behind(method, cast):
    points = tally(method, [Ballot("r", {**each.ratings, "a": 1}, each.weight) for each in cast], NAMES)
    assert points["a"] == max(points.values())


@given(ballots)
def test_each_borda_ballot_hands_out_a_point_for_each_pair(cast):
    assert sum(tally("borda", cast, NAMES).values()) == 6 * len(cast)


def test_the_methods_differ_as_described():
    cast = [Ballot("heavy", {"a": 1, "b": 0.5}, weight=3), *[Ballot("light", {"a": 0.75, "b": 1})] * 2]
    assert tally("borda", cast, "ab") == {"a": 1, "b": 2}
    assert tally("weighted_borda", cast, "ab") == {"a": 3, "b": 2}
    assert tally("approval", cast, "ab") == {"a": 3, "b": 2}
    assert tally("approval", cast[1:], "ab") == {"a": 2, "b": 2}
