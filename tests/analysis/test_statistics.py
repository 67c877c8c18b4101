import math
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import evo
from benchmarks import coverage
from evo.analysis import statistics
from evo.analysis.cautions import cautions
from evo.analysis.statistics.intervals import bounded, paired
from evo.analysis.statistics.pairs import corrected, sign_flip
from evo.analysis.statistics.settings import any_of_k
from evo.core.errors import InputError
from tests.analysis.made_up import make_run, make_study


def groups(**options):
    return statistics.groups(evo.load("runs"), **options).set_index("setting")


@pytest.mark.parametrize(("solved", "runs"), [(0, 1), (1, 1), (0, 10), (3, 10), (10, 10), (499, 500)])
def test_one_run_for_each_task_gives_clopper_and_pearsons_interval(solved, runs):
    expected = stats.binomtest(solved, runs).proportion_ci()
    assert bounded(1.0 * (np.arange(runs) < solved))[1:] == pytest.approx(tuple(expected))


@given(st.lists(st.integers(0, 10), min_size=1, max_size=30))
def test_an_interval_holds_its_estimate_and_is_never_a_point(tenths):
    shares = np.array(tenths) / 10
    for (mean, low, high), least in [(bounded(shares), 0), (paired(2 * shares - 1), -1)]:
        assert least <= low <= mean <= high <= 1
        assert high - low > 0.01


def test_more_seeds_of_the_same_tasks_are_not_more_tasks():
    few, many = (statistics.band(np.repeat([1, 1, 0], n), np.repeat(list("abc"), n), (0, 1)) for n in (1, 50))
    assert tuple(many) == pytest.approx(tuple(few))


def test_intervals_cover_and_the_test_keeps_its_level():
    found = coverage.simulate(studies=300, tasks=(3, 20), seeds=(1, 5))
    for name in ("solve rate", "pass@k", "cost per solve", "solve rate, one task", "difference, one task"):
        assert min(found[name]) > 0.93, name
    assert min(found["difference"]) > 0.93
    assert np.quantile(found["mean cost"], 0.1) > 0.94 > np.median(found["mean cost, by Student's interval"])
    assert max(found["false positives"] + found["false positives, one task"]) < 0.075
    assert max(found["power"]) > 0.9
    assert min(found["solve rate, if runs were taken as independent"]) < 0.75


@settings(max_examples=40)
@given(st.lists(st.integers(-5, 5), min_size=1, max_size=9))
def test_the_p_value_counts_every_assignment_of_signs(fifths):
    sums = [abs(np.dot(signs, fifths)) for signs in product((1, -1), repeat=len(fifths))]
    assert sign_flip(np.array(fifths) / 5) == pytest.approx(np.mean(np.array(sums) >= abs(sum(fifths))))


def test_holms_correction_steps_down_and_skips_what_was_not_tested():
    frame = corrected([{"p": 0.04}, {"p": 0.01}, {}, {"p": 0.03}])
    assert frame["p_holm"].tolist() == pytest.approx([0.06, 0.03, math.nan, 0.06], nan_ok=True)
    assert frame["significant"].tolist() == [False, True, False, False]


def test_pass_at_k_is_the_mean_over_all_choices_of_k_runs():
    outcomes = {"a": "10000", "b": "110000", "c": "00000"}
    found = statistics.pass_at_k(evo.load(make_study("runs", outcomes)))
    assert found["k"].tolist() == [1, 2, 3, 5]
    for row in found.itertuples():
        chances = [np.mean(["1" in some for some in combinations(runs, row.k)]) for runs in outcomes.values()]
        assert row.rate == pytest.approx(np.mean(chances))
    assert any_of_k(1, 5000, 2500) == pytest.approx(0.5)


def test_tasks_weigh_the_same_and_failures_cost():
    make_study("runs", {"a": "111", "b": "0"})
    group = groups().loc["evolve"]
    assert (group["accepted"], group["runs"], group["solve_rate"]) == (3, 4, 0.5)
    assert (group["usd"], group["usd_per_solve"]) == pytest.approx((0.03, 0.06))


def test_the_gap_is_over_the_tasks_that_have_hidden_tests():
    make_run("runs/0", "a", hidden=True)
    make_run("runs/1", "a", seed=1, hidden=False)
    make_run("runs/2", "b")
    group = groups().loc["evolve"]
    assert group[["solve_rate", "visible_rate", "hidden_rate", "gap_rate"]].tolist() == [0.75, 1, 0.5, 0.5]


def test_the_frontier_leaves_out_the_beaten_the_unpriced_and_the_unstarted():
    make_study("runs", {"a": "10"}, "cheap", price=0.001)
    make_study("runs", {"a": "11"}, "good")
    make_study("runs", {"a": "10"}, "beaten", price=0.002)
    make_study("runs", {"a": "11"}, "unpriced", price=None)
    make_run("runs/killed", strategy="killed", steps="", stop="killed")
    frame = groups(cost="usd")
    assert frame.index[frame["frontier"]].tolist() == ["cheap", "good"]
    assert frame.loc["unpriced", ["usd", "usd_per_solve", "cost_per_solve_low"]].isna().all()
    study = evo.load("runs")
    assert statistics.cost_unit(study) == "tokens"
    assert "unpriced, small" not in set(statistics.solve_curve(study, "usd")["label"])
    assert statistics.by_model(study).set_index("label")["usd"].isna().sum() == 1


def test_the_curve_rises_where_accepted_runs_first_had_their_solution():
    for seed, (steps, hidden) in enumerate([("pf", True), ("ffp", True), ("fp", False), ("fffff", False)]):
        make_run(f"runs/{seed}", seed=seed, steps=steps, hidden=hidden)
    curve = statistics.solve_curve(evo.load("runs"), "model_calls")
    assert curve[["x", "rate"]].to_numpy().tolist() == [[0, 0], [1, 0.25], [3, 0.5], [5, 0.5]]


def test_settings_are_paired_by_the_names_of_their_shared_tasks():
    make_study("runs", dict.fromkeys("abcdefg", "1") | {"only here": "0"})
    make_study("runs", dict.fromkeys("gfedcb", "0") | {"a": "1", "0": "1"}, "rex")
    make_study("runs", {"z": "1"}, "solo")
    study = evo.load("runs")
    first, *others = statistics.comparisons(study).itertuples()
    assert (first.tasks, first.wins, first.ties, first.losses) == (7, 6, 1, 0)
    assert (first.difference, first.p, first.p_holm) == pytest.approx((6 / 7, 2 / 64, 2 / 64))
    assert [each.tasks for each in others] == [0, 0]
    assert statistics.comparisons(study, "rex")["b"].tolist() == ["rex, small"] * 2
    with pytest.raises(InputError, match="Did you mean 'rex'"):
        statistics.comparisons(study, "rexx")


def test_a_single_task_is_compared_over_its_seeds():
    make_study("runs", {"a": "11111"})
    (row,) = statistics.comparisons(evo.load(make_study("runs", {"a": "00000"}, "rex"))).itertuples()
    assert row.p == pytest.approx(2 / math.comb(10, 5))
    assert 0 < row.low < row.high == 1


def test_scored_tasks_have_their_own_table_and_a_rate_without_them():
    for seed, score in enumerate([2.0, 4.0]):
        make_run(f"runs/{seed}", "circles", seed=seed, score=score)
    make_run("runs/cheat", "circles", seed=2, score=99.0, hidden=False)
    make_run("runs/bug", "bug", steps="f")
    (row,) = statistics.scores(evo.load("runs")).itertuples()
    assert (row.task, row.accepted, row.runs, row.start, row.mean, row.best) == ("circles", 2, 3, 1, 3, 4)
    assert groups().loc["evolve", ["solve_rate", "unscored_rate"]].tolist() == pytest.approx([1 / 3, 0])


@pytest.mark.parametrize(
    ("odd", "kinds"),
    [
        ({}, set()),
        ({"stop": "error"}, {"incomplete"}),
        ({"budget": {"usd": 2}}, {"unequal_budgets", "unequal_tasks", "few_tasks"}),
        ({"keys": {"task.repo": "edited"}}, {"changed_tasks"}),
        ({"seed": 0}, {"duplicates"}),
        ({"task": "c"}, {"unequal_runs"}),
        ({"models": "offline engine (not an LLM)"}, {"offline", "unequal_tasks", "few_tasks"}),
        ({"tags": ("injected",)}, {"injected"}),
        ({"score": 2.0}, {"scored"}),
        ({"price": None}, {"unknown_cost"}),
    ],
)
def test_what_qualifies_the_numbers_is_flagged(odd, kinds):
    make_study("runs", {"a": "1", "b": "10"})
    make_run("runs/odd", **{"seed": 1} | odd)
    found = {each.kind for each in cautions(evo.load("runs").runs)}
    assert found - {"unequal_runs"} == kinds if "few_tasks" in kinds else found == kinds
