from collections import Counter, deque
from dataclasses import replace
from random import Random

import pytest

from evo.routing import Arm, Bandit, Escalate, Fixed

WEAK, ABLE = Arm("fast", "weak", price=0.05), Arm("strong", "able", price=1.0)


def search(router, arms, skill, seed):
    """Five faults, 100 candidates and a window of 8: whether it solves them, and the arms that it calls."""
    rng, faults, calls, flight = Random(seed), 5, [], deque()
    while True:
        while faults and len(calls) < 100 and len(flight) < 8:
            calls.append(router.choose(arms, rng))
            flight.append(calls[-1])
        if not flight:
            return not faults, calls
        arm = flight.popleft()
        gained = faults > 0 and rng.random() < skill[arm.name]
        faults -= gained
        router.observe(arm, gained, arm.price)


def study(make, skill, arms=(WEAK, ABLE)):
    runs = [search(make(), arms, skill, seed) for seed in range(100)]
    return sum(solved for solved, _ in runs), sum(arm.price for _, calls in runs for arm in calls)


def test_the_bandit_solves_as_much_as_the_strong_tier_for_under_half_the_dollars():
    skill = {"weak": 0.1, "able": 0.25}
    (solved, usd), (strong_solved, strong_usd) = study(Bandit, skill), study(lambda: Fixed(1), skill)
    assert solved == strong_solved == 100
    assert usd < strong_usd / 2


@pytest.mark.parametrize("price", [0.05, 0.0])
def test_a_useless_cheap_model_does_not_use_up_the_candidates(price):
    assert study(Bandit, {"weak": 0, "able": 0.25}, (replace(WEAK, price=price), ABLE))[0] >= 90


def test_without_prices_the_bandit_goes_by_gain_alone():
    arms = [replace(WEAK, price=None), ABLE]
    calls = [arm for seed in range(20) for arm in search(Bandit(), arms, {"weak": 0, "able": 0.3}, seed)[1]]
    assert calls.count(ABLE) > len(calls) / 2


def test_the_bandit_goes_by_the_bill_and_not_by_the_list_price():
    router, rng, arms = Bandit(), Random(0), [replace(WEAK, price=1.0), ABLE]
    for _ in range(20):
        router.observe(arms[0], True, 10.0)
        router.observe(ABLE, True, 1.0)
    assert {router.choose(arms, rng) for _ in range(50)} == {ABLE}


@pytest.mark.parametrize("make", [Fixed, Escalate, Bandit])
def test_choices_follow_the_model_and_not_its_place_in_the_list(make):
    arms, skill = [WEAK, replace(WEAK, name="other"), ABLE], {"weak": 0, "other": 0.1, "able": 0.2}
    assert search(make(), arms, skill, 0) == search(make(), arms[::-1], skill, 0)


@pytest.mark.parametrize("make", [Fixed, Escalate, Bandit])
def test_weights_have_an_effect_and_one_tier_is_enough(make):
    heavy, rng = replace(ABLE, name="heavy", weight=4), Random(0)
    chosen = Counter(make().choose([ABLE, heavy], rng) for _ in range(500))
    assert chosen[heavy] > 3 * chosen[ABLE] > 0


def test_fixed_keeps_its_share():
    rng = Random(0)
    assert 250 < sum(Fixed(0.3).choose([WEAK, ABLE], rng) == ABLE for _ in range(1000)) < 350


def test_escalate_goes_up_on_a_stall_and_down_on_a_gain():
    router, chosen = Escalate(patience=2), []
    for gained in (False, False, False, True, False):
        chosen.append(router.choose([WEAK, ABLE], Random(0)))
        router.observe(chosen[-1], gained, None)
    assert chosen == [WEAK, WEAK, ABLE, ABLE, WEAK]
